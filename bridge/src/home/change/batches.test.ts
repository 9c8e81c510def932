import { afterEach, expect, test, vi } from 'vitest';
import type { ChangedItem } from '../../contract/home-changes.ts';
import { Refusal } from '../../contract/refusal.ts';
import { Feed } from '../../events/feed.ts';
import type { Home } from '../../link/home.ts';
import { Database } from '../../store/database.ts';
import { Batches } from './batches.ts';
import { Proposals } from './proposals.ts';
import { homeChangesSchema, Records } from './records.ts';
import type { Move, Step, StoredStep } from './steps.ts';

const PERSON = { id: null, name: 'Ann', attended: true };
const NAMES = ['a', 'b', 'c'];
const nameOf = (step: Step) => String((step as StoredStep).target.id);

afterEach(() => vi.useRealTimers());

/** A proposal of three steps, in a home that only remembers on which side each stands. */
function proposed() {
  const db = new Database(':memory:');
  db.exec(homeChangesSchema.migrations.join(';'));
  const records = new Records(db, new Feed());
  const sides: Record<string, 'before' | 'after' | 'changed'> = { a: 'before', b: 'before', c: 'before' };

  /** A Bridge that has just started. `onMove` may throw, or hang as if the process had died. */
  function start(onMove: (name: string, to: string) => unknown = () => {}) {
    const mover = {
      stateOf: async (step: Step) => sides[nameOf(step)] ?? 'changed',
      reload: async () => {},
      async move({ step, to }: Move) {
        await onMove(nameOf(step), to);
        if (sides[nameOf(step)] === 'changed') throw new Refusal(409, 'stale', 'It has changed.');
        sides[nameOf(step)] = to;
      },
    };
    const quiet = () => {};
    const parts = { records, mover, audit: { record: quiet, note: quiet } };
    const batches = new Batches({ ...parts, log: { debug: quiet, info: quiet, warn: quiet, error: quiet } });
    const home = { status: { connected: true, access: 'change' } } as Home;
    return { batches, proposals: new Proposals({ ...parts, batches, home }) };
  }

  const planned = NAMES.map((id) => ({
    step: { store: 'helper', target: { id }, before: null, after: {} } satisfies Step,
    item: { title: id, sensitive: [], warnings: [] } as unknown as ChangedItem,
  }));
  const { id } = start().proposals.add('Three things', planned, { chatId: 'chat', turnId: 'turn' });
  const approve = (bridge = start(), actor = PERSON) => bridge.proposals.decide(id, { decision: 'approve' }, actor);
  const crashBefore = (last: string) =>
    new Promise<void>((crashed) => approve(start((name) => name === last && new Promise(() => crashed()))));
  return { id, sides, start, approve, crashBefore, status: () => records.get(id).status };
}

test.each(NAMES)('a batch that crashed before step %s is completed', async (name) => {
  const { sides, start, crashBefore, status } = proposed();
  await crashBefore(name);
  expect(status()).toBe('applying');
  await start().batches.recover();
  expect([status(), sides]).toEqual(['applied', { a: 'after', b: 'after', c: 'after' }]);
});

test('one that cannot be completed is rolled back, around what was edited meanwhile', async () => {
  const { sides, start, crashBefore, status } = proposed();
  await crashBefore('b');
  sides.c = 'changed';
  await start().batches.recover();
  expect([status(), sides]).toEqual(['failed', { a: 'before', b: 'before', c: 'changed' }]);
});

test('a lost link postpones the roll-back until it is back', async () => {
  const { sides, start, approve, status } = proposed();
  const offline = start(() => {
    if (sides.a === 'after') throw new Refusal(503, 'home_disconnected', 'The link dropped.');
  });
  await expect(approve(offline)).rejects.toMatchObject({ code: 'change_interrupted' });
  expect([status(), sides.a]).toEqual(['applying', 'after']);
  await start().batches.recover();
  expect([status(), sides]).toEqual(['failed', { a: 'before', b: 'before', c: 'before' }]);
});

test("a restored backup's journal is never played", async () => {
  const { sides, start, crashBefore } = proposed();
  await crashBefore('b');
  const { batches } = start();
  batches.hold.suspend();
  await batches.recover();
  expect(sides).toEqual({ a: 'after', b: 'before', c: 'before' });
});

test('two screens that approve at once apply it once', async () => {
  const { start, approve } = proposed();
  const moved = vi.fn();
  const bridge = start(moved);
  const results = await Promise.allSettled([approve(bridge), approve(bridge)]);
  expect(results).toMatchObject([{ status: 'fulfilled' }, { reason: { code: 'already_decided' } }]);
  expect(moved).toHaveBeenCalledTimes(3);
});

test('only a person approves, and only for a week', async () => {
  vi.useFakeTimers();
  const { start, approve, status } = proposed();
  await expect(approve(start(), { ...PERSON, attended: false })).rejects.toMatchObject({ code: 'person_needed' });
  vi.advanceTimersByTime(7 * 24 * 3_600_000 - 1);
  expect(start().proposals.entries()).toHaveLength(1);
  vi.advanceTimersByTime(1);
  await expect(approve()).rejects.toMatchObject({ code: 'already_decided' });
  expect(status()).toBe('expired');
});
