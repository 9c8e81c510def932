import * as fc from 'fast-check';
import { afterEach, expect, test } from 'vitest';
import type { Due, Schedule } from '../../bridge/src/contract/schedules.ts';
import { hold, say } from '../../dev/service/model.ts';
import { until } from '../../dev/stack/wait.ts';
import { bridgeWithClock, MINUTE, openClockLink, timingFrom } from '../stack/schedules.ts';

const { model, bridge, clock, create, fresh, runsOf, ended, start } = await bridgeWithClock();
const HOUR = 60 * MINUTE;
let link = await openClockLink(bridge);

async function relink() {
  link.close();
  link = await openClockLink(bridge);
}

const dueOf = ({ id, revision, next_at }: Schedule): Due => ({ schedule_id: id, revision, due_at: next_at ?? '' });
const hourly = (more = {}) => create({ timing: timingFrom(clock.now() + HOUR, { every_minutes: 60 }), ...more });
const firstOf = (schedule: Schedule) => Date.parse(schedule.next_at ?? '');
const settled = async (schedule: Schedule) => (await Promise.all((await runsOf(schedule)).map(ended))).reverse();

afterEach(() => bridge.post('/v1/schedules/pause-all'));

test('a claim counts only on time, at the present revision, and once; a new name keeps the run', async () => {
  const schedule = await hourly();
  await link.claim(dueOf(schedule));
  expect(link.next).toEqual(dueOf(schedule));
  clock.set(firstOf(schedule) + MINUTE);
  const renamed = await bridge.patch(`/v1/schedules/${schedule.id}`, { revision: 1, name: 'Renamed' });
  await link.claim(dueOf(schedule), { ...dueOf(renamed), schedule_id: 'gone' });
  expect(await runsOf(schedule)).toEqual([]);

  expect(link.next).toEqual({ ...dueOf(schedule), revision: 2 });
  await link.claim(dueOf(renamed), dueOf(renamed));
  expect(await settled(schedule)).toMatchObject([{ trigger: 'clock', status: 'completed', due_at: schedule.next_at }]);
  expect(model.requestsFor(schedule.prompt)).toHaveLength(1);
  expect(link.next?.due_at).toBe(new Date(firstOf(schedule) + HOUR).toISOString());

  // Resuming works out the next time afresh, and the clock has been set back.
  clock.set(firstOf(schedule) - MINUTE);
  await bridge.post(`/v1/schedules/${schedule.id}/pause`);
  const resumed = await bridge.post(`/v1/schedules/${schedule.id}/resume`);
  clock.set(firstOf(schedule));
  await link.claim(dueOf(resumed));
  expect(await runsOf(schedule)).toHaveLength(1);
});

test('after a month of downtime there is one catch-up if chosen, and one record of the rest', async () => {
  const [plain, eager] = [await hourly(), await hourly({ catch_up: true })];
  clock.set(firstOf(eager) + 30 * 24 * HOUR + 30 * MINUTE);
  await link.claim(dueOf(plain), dueOf(eager));
  const misfire = { status: 'skipped', problem: { code: 'misfire' }, missed_until: expect.any(String) };
  expect(await settled(plain)).toMatchObject([{ ...misfire, due_at: plain.next_at }]);
  expect(await settled(eager)).toMatchObject([misfire, { trigger: 'catch_up', status: 'completed' }]);
  expect([plain, eager].map(({ prompt }) => model.requestsFor(prompt).length)).toEqual([0, 1]);
  expect(firstOf(await fresh(plain))).toBeGreaterThan(clock.now());
});

test('a one-off that was missed says so in the inbox', async () => {
  const once = await create({ name: 'Bins', timing: timingFrom(clock.now() + HOUR) });
  clock.set(firstOf(once) + HOUR);
  await link.claim(dueOf(once));
  expect((await fresh(once)).next_at).toBeNull();
  expect((await bridge.get('/v1/inbox')).items[0].title).toMatch(/^Bins: Skipped/);
});

test.each(['while it runs', 'while it is down'])('a clock that was a year ahead is corrected %s', async (when) => {
  const right = clock.now();
  const [often, eager] = [await hourly(), await hourly({ catch_up: true })];
  const once = await create({ name: when, timing: timingFrom(right + 48 * HOUR) });
  clock.set(firstOf(eager) + 365 * 24 * HOUR + 30 * MINUTE);
  await link.claim(dueOf(often), dueOf(eager), dueOf(once));
  await settled(eager);
  expect((await fresh(once)).next_at).toBeNull();

  if (when === 'while it runs') {
    clock.hurry(MINUTE);
    await relink();
    clock.set(right);
  } else {
    await bridge.kill();
    clock.set(right);
    await bridge.restart();
    await relink();
  }
  await expect.poll(() => link.next).toEqual(dueOf(often));
  clock.hurry();
  expect(await fresh(once)).toEqual(once);
  expect(JSON.stringify(await bridge.get('/v1/inbox'))).not.toContain(`${when}: Skipped`);
  // Its catch-up stood for the first time, which must not run again.
  expect(firstOf(await fresh(eager))).toBe(firstOf(eager) + HOUR);
  clock.set(firstOf(often));
  await link.claim(dueOf(often));
  expect(await settled(often)).toMatchObject([{ status: 'completed', due_at: often.next_at }]);
});

test('a clock that is briefly far behind makes nothing run twice', async () => {
  const schedule = await hourly({ catch_up: true });
  clock.set(firstOf(schedule));
  await link.claim(dueOf(schedule));
  const runs = await settled(schedule);
  clock.set(firstOf(schedule) - 24 * HOUR);
  await relink();
  expect(firstOf(await fresh(schedule))).toBe(firstOf(schedule) + HOUR);
  clock.set(firstOf(schedule) + MINUTE);
  await link.claim(dueOf(schedule));
  expect(await runsOf(schedule)).toEqual(runs);
});

test('a run that waited in the queue through a long outage does not run late', async () => {
  const chat = await bridge.newChat();
  const gap = hold();
  model.when('Take your time', [gap, say('Done')]);
  await bridge.send(chat, 'Take your time');
  const schedule = await hourly({ target: { kind: 'chat', chat_id: chat.id } });
  const run = await start(schedule);
  await bridge.kill();
  clock.set(clock.now() + 30 * MINUTE);
  await bridge.restart();
  await relink();
  expect(await ended(run)).toMatchObject({ status: 'skipped', problem: { code: 'misfire' } });
  expect((await bridge.get(`/v1/turns/${run.turn_id}`)).status).toBe('stopped');
});

test('through duplicate claims, clock jumps and restarts, each occurrence runs once or is recorded as skipped', async () => {
  const begin = Math.ceil(clock.now() / HOUR) * HOUR + HOUR;
  clock.set(begin - MINUTE);
  const plans = [
    { step: 10, count: Number.POSITIVE_INFINITY, timing: { every_minutes: 10 } },
    { step: 15, count: 17, timing: { rrule: 'FREQ=MINUTELY;INTERVAL=15;COUNT=17' } },
    { step: 60, count: Number.POSITIVE_INFINITY, timing: { rrule: 'FREQ=HOURLY' }, catch_up: true },
  ];
  const schedules: Schedule[] = [];
  for (const { timing, catch_up } of plans) {
    const target = { kind: 'chat', chat_id: (await bridge.newChat()).id };
    schedules.push(await create({ timing: timingFrom(begin, timing), target, catch_up }));
  }

  const sent: Due[] = [];
  async function claimWhatIsDue() {
    await link.claim();
    while (link.next && Date.parse(link.next.due_at) <= clock.now()) {
      sent.push(link.next);
      await link.claim(link.next, link.next);
    }
  }
  const moves = {
    async tick() {
      await Promise.all(schedules.map(settled));
      clock.set(Math.max(clock.now(), Date.parse(link.next?.due_at ?? '')));
    },
    forward: (minutes: number) => clock.set(clock.now() + minutes * MINUTE),
    back: (minutes: number) => clock.set(clock.now() - minutes * MINUTE),
    replay: () => link.claim(...sent),
    // As if only Home Assistant's clock had jumped.
    early: () => link.claim(link.next as Due),
    relink,
    async crash() {
      await bridge.kill();
      await bridge.restart();
      await relink();
      await until('something to be due', () => link.next);
    },
  };
  // A third crash could be a third failure in a row, which pauses a schedule.
  const weights = { tick: 14, forward: 5, back: 3, replay: 4, early: 3, relink: 3, crash: 2 };
  const deck = Object.entries(weights).flatMap(([name, times]) =>
    Array<keyof typeof moves>(times).fill(name as 'tick'),
  );
  const shuffled = fc.shuffledSubarray(deck, { minLength: deck.length });
  const amounts = fc.array(fc.integer({ min: 1, max: 150 }), { minLength: deck.length });
  const play = fc.asyncProperty(shuffled, fc.noBias(amounts), async (order, minutes) => {
    for (const [at, name] of order.entries()) {
      await moves[name](minutes[at] ?? 0);
      await claimWhatIsDue();
    }
  });
  await fc.assert(play, { seed: 7, numRuns: 1, endOnFailure: true });

  const seen = new Set<string>();
  for (const [at, { step, count }] of plans.entries()) {
    const schedule = schedules[at] as Schedule;
    const runs = await settled(schedule);
    const { next_at, paused } = await fresh(schedule);
    expect(paused).toBeNull();
    const passed = next_at ? (Date.parse(next_at) - begin) / (step * MINUTE) : count;
    const times = Array.from({ length: passed }, (_, nth) => new Date(begin + nth * step * MINUTE).toISOString());
    const records = (time: string) =>
      runs.filter((run) => run.due_at <= time && time <= (run.missed_until ?? run.due_at));
    expect(times.map((time) => records(time).length)).toEqual(times.map(() => 1));
    expect(runs.filter(({ due_at }) => !times.includes(due_at))).toEqual([]);

    const started = runs.filter(({ status }) => status !== 'skipped');
    const prompts = (await bridge.items({ id: started[0]?.chat_id ?? '' })).filter(({ kind }) => kind === 'user');
    expect(prompts.map(({ turn_id }) => turn_id)).toEqual(started.map(({ turn_id }) => turn_id));
    const requests = model.requestsFor(schedule.prompt).length;
    expect(requests).toBeLessThanOrEqual(started.length);
    expect(requests).toBeGreaterThanOrEqual(started.filter(({ status }) => status === 'completed').length);
    for (const run of runs) seen.add(run.problem?.code ?? run.trigger);
  }
  expect([...seen]).toEqual(expect.arrayContaining(['clock', 'catch_up', 'misfire']));
});
