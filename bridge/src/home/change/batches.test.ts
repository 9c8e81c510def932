import { afterEach, expect, test, vi } from 'vitest';
import type { ChangedItem } from '../../contract/home-changes.ts';
import { Refusal } from '../../contract/refusal.ts';
import { Feed } from '../../events/feed.ts';
import type { Home } from '../../link/home.ts';
import { Database } from '../../store/database.ts';
import type { HomeFiles } from '../model/home-files.ts';
import type { StoredStep } from '../model/stored.ts';
import { Batches } from './batches.ts';
import type { Resumption } from './conversations.ts';
import type { Kind, Reach } from './kinds/kind.ts';
import { stored } from './kinds/stored.ts';
import { Mover } from './mover.ts';
import { Proposals } from './proposals.ts';
import { homeChangesSchema, Records } from './records.ts';
import { Sequels } from './sequels.ts';
import type { Step } from './steps.ts';
import { HomeUndoer } from './undo.ts';

const PERSON = { id: null, name: 'Ann', attended: true };
const NAMES = ['a', 'b', 'c'];
const nameOf = (step: Step) => String((step as StoredStep).target.id);

afterEach(() => vi.useRealTimers());

/** A proposal of three steps, in a home that only remembers on which side each stands. */
function proposed(afterwards: Parameters<Proposals['add']>[4] = {}) {
  const db = new Database(':memory:');
  db.exec(homeChangesSchema.migrations.join(';'));
  const records = new Records(db, new Feed());
  const sides: Record<string, 'before' | 'after' | 'changed'> = { a: 'before', b: 'before', c: 'before' };
  /** What Home Assistant has on its disk. */
  const saved = { ...sides };

  const resume = vi.fn(() => null);

  /** A Bridge that has just started. `onMove` may throw, or hang as if the process had died. */
  function start(onMove: (name: string, to: string) => unknown = () => {}) {
    const kind: Kind = {
      ...stored,
      store: 'helper',
      compare: async (steps) => steps.map((step) => sides[nameOf(step)] ?? 'changed'),
      note: async (moves) => moves.map(() => ({})),
      async apply(moves) {
        for (const { step, to } of moves) {
          await onMove(nameOf(step), to);
          if (sides[nameOf(step)] === 'changed')
            throw new Refusal(409, 'stale', 'It has changed. Nothing was written.');
          sides[nameOf(step)] = to;
        }
      },
    };
    const operation = async (name: string) => name === 'stores_flush' && Object.assign(saved, sides);
    const mover = new Mover({ home: { operation } } as unknown as Reach, () => kind);
    const quiet = () => {};
    const parts = { records, mover, audit: { record: quiet, note: quiet } };
    const log = { debug: quiet, info: quiet, warn: quiet, error: quiet };
    const batches = new Batches({ ...parts, log });
    const home = { status: { connected: true, access: 'change' }, snapshot: async () => ({}) } as Home;
    const undoer = new HomeUndoer({ ...parts, batches, home, files: {} as HomeFiles });
    const conversations = { resume, answer: quiet, mayControl: () => true };
    const sequels = new Sequels({ ...parts, conversations, home, log });
    return { batches, undoer, sequels, proposals: new Proposals({ ...parts, batches, sequels, conversations, home }) };
  }

  const planned = NAMES.map((id) => ({
    step: { store: 'helper', target: { id }, before: null, after: {} } satisfies Step,
    item: { title: id, sensitive: [], warnings: [] } as unknown as ChangedItem,
  }));
  const { id } = start().proposals.add(
    'Three things',
    planned,
    { chatId: 'chat', turnId: 'turn' },
    { rehearsal: null, keepings: [] },
    afterwards,
  );
  const approve = (bridge = start(), actor = PERSON) => bridge.proposals.decide(id, { decision: 'approve' }, actor);
  const crashBefore = (last: string) =>
    new Promise<void>((crashed) => approve(start((name) => name === last && new Promise(() => crashed()))));
  return { id, resume, records, sides, saved, start, approve, crashBefore, status: () => records.get(id).status };
}

const AFTERWARDS = {
  calls: [
    {
      planned: { request: { action: 'lock.unlock' }, reach: [], reasons: [], awaits: [] },
      item: { title: 'Unlock', sensitive: [], warnings: [] } as unknown as ChangedItem,
    },
  ],
  carryOn: { next: 'Check', resumption: {} as Resumption },
};

test('a batch that is completed after a crash runs no call, and resumes its chat once', async () => {
  const { id, records, resume, start, crashBefore } = proposed(AFTERWARDS);
  await crashBefore('b');
  const { batches, sequels } = start();
  sequels.settle();
  expect(resume).not.toHaveBeenCalled();
  await batches.recover();
  sequels.settle();
  start().sequels.settle();
  expect(records.get(id)).toMatchObject({ status: 'applied', calls: [{ state: 'not_run' }] });
  expect(resume).toHaveBeenCalledOnce();
});

test('after a restore, a call may have run, and no chat is resumed', async () => {
  const { id, records, resume, start, crashBefore } = proposed(AFTERWARDS);
  await crashBefore('b');
  const { batches, sequels } = start();
  sequels.abandon();
  batches.hold.suspend();
  sequels.settle();
  expect(records.get(id)).toMatchObject({
    calls: [{ state: 'unknown' }],
    carry_on: { hindrance: 'A backup was restored.' },
  });
  expect(resume).not.toHaveBeenCalled();
});

test.each(NAMES)('a batch that crashed before step %s is completed', async (name) => {
  const { sides, start, crashBefore, status } = proposed();
  await crashBefore(name);
  expect(status()).toBe('applying');
  await start().batches.recover();
  expect([status(), sides]).toEqual(['applied', { a: 'after', b: 'after', c: 'after' }]);
});

test.each(NAMES)('so is one whose unsaved steps Home Assistant lost in the same crash, before %s', async (name) => {
  const { sides, saved, start, crashBefore, status } = proposed();
  await crashBefore(name);
  Object.assign(sides, saved);
  await start().batches.recover();
  expect([status(), saved]).toEqual(['applied', { a: 'after', b: 'after', c: 'after' }]);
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

const refuse = () => {
  throw new Refusal(409, 'not_saved', 'The disk is full.');
};

test('a failure says that nothing was written only if nothing was', async () => {
  const [first, last] = [proposed(), proposed()];
  const editing = ({ sides, start }: typeof first, at: string) =>
    start((name) => name === at && Object.assign(sides, { [at]: 'changed' }));
  await expect(first.approve(editing(first, 'a'))).rejects.toThrow(/^It has changed. Nothing was written.$/);
  await expect(last.approve(editing(last, 'c'))).rejects.toThrow(/^It has changed. Everything was put back.$/);
});

test('what cannot be put back is named, and can be undone, and redone whole', async () => {
  const { id, sides, start, approve, status } = proposed();
  await expect(
    approve(start((name, to) => ['c after', 'a before'].includes(`${name} ${to}`) && refuse())),
  ).rejects.toMatchObject({
    code: 'partly_applied',
    message: expect.stringContaining('This could not be put back: a.'),
  });
  expect([status(), sides]).toEqual(['applied', { a: 'after', b: 'before', c: 'before' }]);
  await start().undoer.carryOut('undo', id, {}, PERSON);
  expect([status(), sides]).toEqual(['undone', { a: 'before', b: 'before', c: 'before' }]);
  await start().undoer.carryOut('redo', id, {}, PERSON);
  expect([status(), sides]).toEqual(['applied', { a: 'after', b: 'after', c: 'after' }]);
});

test("an item that somebody edited on top of the batch's own edit is named", async () => {
  const { sides, start, approve, status } = proposed();
  const failing = start((name) => name === 'c' && Object.assign(sides, { a: 'changed' }) && refuse());
  await expect(approve(failing)).rejects.toThrow('This could not be put back: a.');
  expect([status(), sides]).toEqual(['applied', { a: 'changed', b: 'before', c: 'before' }]);
});

test('a redo repeats only what Undo took back, needs a person, and stays undone if it fails', async () => {
  const { id, sides, start, approve, status } = proposed();
  await approve();
  sides.b = 'changed';
  await start().undoer.carryOut('undo', id, { later_edits: 'keep' }, PERSON);
  const redo = (bridge = start(), actor = PERSON) => bridge.undoer.carryOut('redo', id, {}, actor);
  await expect(redo(start(), { ...PERSON, attended: false })).rejects.toMatchObject({ code: 'person_needed' });
  await expect(redo(start((name) => name === 'c' && refuse()))).rejects.toMatchObject({ code: 'not_saved' });
  expect([status(), sides]).toEqual(['undone', { a: 'before', b: 'changed', c: 'before' }]);
  await redo();
  expect([status(), sides]).toEqual(['applied', { a: 'after', b: 'changed', c: 'after' }]);
  await expect(redo()).rejects.toMatchObject({ code: 'not_undone' });
});

test('a journal of release 0.1.0 is completed, and the change can then be undone', async () => {
  const { id, records, sides, start, status } = proposed();
  const moves = records.stepsOf(id).map((step) => ({ step, to: 'after' as const }));
  records.setStatus(id, 'applying', null, { moves, failure: null });
  await start().batches.recover();
  expect([status(), sides]).toEqual(['applied', { a: 'after', b: 'after', c: 'after' }]);
  await start().undoer.carryOut('undo', id, {}, PERSON);
  expect([status(), sides]).toEqual(['undone', { a: 'before', b: 'before', c: 'before' }]);
});
