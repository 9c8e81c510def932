import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Approvals } from './approvals.ts';
import { Questions } from './questions.ts';

const MINUTE = 60_000;
const feed: never = { on() {}, publish() {} } as never;
const PARTS = [{ id: 'room', text: 'Which room?', options: [{ label: 'Hall' }] }] as never;

const turnOf = (attended: boolean) =>
  ({
    chatId: 'chat',
    turnId: 'turn',
    actor: { id: null, name: null, attended },
    origin: { kind: 'chat' },
    signal: new AbortController().signal,
    waitFor: (person: unknown) => person,
  }) as never;

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

test.each([
  [true, 60],
  [false, 10],
])('an approval (attended: %s) becomes a denial after %i minutes', async (attended, minutes) => {
  const audit = { record: vi.fn(), note: vi.fn() };
  const approvals = new Approvals(feed, audit, { unmet: () => [], isFlagged: () => false } as never, () => {});
  const ending = approvals
    .obtain(
      { kind: 'command', title: 'Run', reasons: [], detail: { format: 'command', text: 'ls' } },
      'ls',
      turnOf(attended),
    )
    .catch((error) => error.code);
  await vi.advanceTimersByTimeAsync(minutes * MINUTE - 1);
  const [id = ''] = approvals.list().map((approval) => approval.id);
  expect(id).not.toBe('');
  await vi.advanceTimersByTimeAsync(1);
  expect(await ending).toBe('approval_expired');
  expect(approvals.list()).toEqual([]);
  expect(audit.note).toHaveBeenCalledWith(expect.objectContaining({ verdict: 'deny', outcome: 'expired' }));
  expect(() => approvals.decide(id, { decision: 'approve' }, { id: null, name: null, attended: true })).toThrow(
    'has lapsed',
  );
});

test('a question lapses unanswered after an hour', async () => {
  const questions = new Questions(feed, vi.fn());
  const answers = questions.ask(PARTS, turnOf(true));
  await vi.advanceTimersByTimeAsync(60 * MINUTE - 1);
  expect(questions.list()).toHaveLength(1);
  await vi.advanceTimersByTimeAsync(1);
  expect(await answers).toEqual({});
  expect(questions.list()).toEqual([]);
});

test.each([
  ['Hall', 0],
  ['The attic', 1],
])('the answer %s costs %i checks', async (room, checks) => {
  const check = vi.fn();
  const questions = new Questions(feed, check);
  const answers = questions.ask(PARTS, turnOf(true));
  for (const { id } of questions.list()) questions.answer(id, { answers: { room } }, vi.fn());
  expect(await answers).toEqual({ room });
  expect(check).toHaveBeenCalledTimes(checks);
});
