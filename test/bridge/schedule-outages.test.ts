// Schedules after a power cut: no internet, a clock that is not set, and a token that has run out.
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import type { Due, Schedule } from '../../bridge/src/contract/schedules.ts';
import { exec } from '../../dev/service/model.ts';
import { until } from '../../dev/stack/wait.ts';
import { bridgeWithClock, MINUTE, openClockLink, timingFrom } from '../stack/schedules.ts';

const { model, bridge, clock, create, fresh, runsOf, ended, runNow } = await bridgeWithClock();
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;
const RETRY = 15_000;
let link = await openClockLink(bridge);

async function restart(meanwhile = () => {}) {
  link.close();
  await bridge.kill();
  meanwhile();
  await bridge.restart();
  link = await openClockLink(bridge);
}

const dueOf = ({ id, revision, next_at }: Schedule): Due => ({ schedule_id: id, revision, due_at: next_at ?? '' });
const daily = (more = {}) => create({ timing: timingFrom(clock.now() + HOUR, { rrule: 'FREQ=DAILY' }), ...more });
const inbox = async () => (await bridge.get('/v1/inbox')).items.map(({ title }: { title: string }) => title);

async function claimOnTime(schedule: Schedule) {
  const due = dueOf(await fresh(schedule));
  clock.set(Math.max(clock.now(), Date.parse(due.due_at)));
  await link.claim(due);
}

afterEach(async () => {
  clock.hurry();
  for (const { id } of (await bridge.get('/v1/schedules')).items) await bridge.delete(`/v1/schedules/${id}`);
});

describe('while OpenAI is unreachable', () => {
  /** Gives the function that ends the outage. */
  function cutOff() {
    const cut = vi.spyOn(model.account, 'answer').mockImplementation(() => {
      throw Object.assign(new Error('Cut off'), { code: 'ECONNRESET' });
    });
    onTestFinished(() => cut.mockRestore());
    return () => cut.mockRestore();
  }

  const waitingRun = (schedule: Schedule) =>
    until('the run to wait', async () => {
      const [run] = await runsOf(schedule);
      return run?.status === 'starting' && run.problem?.code === 'provider_unreachable' && run;
    });

  async function retryAtOnce() {
    clock.hurry(RETRY);
    link.close();
    link = await openClockLink(bridge);
  }

  test('a run waits, also through a restart, and then runs once', async () => {
    const schedule = await daily();
    const reconnect = cutOff();
    await restart();
    await claimOnTime(schedule);
    const run = await waitingRun(schedule);
    await restart(() => clock.set(clock.now() + 20 * MINUTE));
    expect(await runsOf(schedule)).toEqual([run]);

    reconnect();
    await retryAtOnce();
    expect(await ended(run)).toMatchObject({ status: 'completed', problem: null, due_at: schedule.next_at });
    expect(model.requestsFor(schedule.prompt)).toHaveLength(1);
  });

  test('a run waits with the budget off too, and Run now answers at once', async () => {
    const { unattended_reserve_percent } = await bridge.get('/v1/settings');
    await bridge.patch('/v1/settings', { unattended_reserve_percent: 0 });
    onTestFinished(() => bridge.patch('/v1/settings', { unattended_reserve_percent }));
    const schedule = await daily();
    const reconnect = cutOff();
    expect(await runNow(schedule)).toMatchObject({ status: 'skipped', problem: { code: 'provider_unreachable' } });
    await claimOnTime(schedule);
    const run = await waitingRun(schedule);
    reconnect();
    await retryAtOnce();
    expect((await ended(run)).status).toBe('completed');
  });

  test('a run that is cut off is tried again in its chat, unless it has done something', async () => {
    const [idle, busy] = [await daily(), await daily()];
    const hangUp = () => Promise.reject(Object.assign(new Error('Cut off'), { code: 'ECONNRESET' }));
    const reconnect = model.always(idle.prompt, hangUp);
    model.always(busy.prompt, hangUp);
    model.when(busy.prompt, [exec('echo once')]);
    for (const schedule of [idle, busy]) await claimOnTime(schedule);
    // Without Home Assistant nothing is tried again.
    link.close();
    const [begun] = await runsOf(busy);
    expect(await ended(begun)).toMatchObject({ status: 'failed', problem: { code: 'provider_unreachable' } });
    const run = await waitingRun(idle);
    reconnect();
    await retryAtOnce();
    expect(await ended(run)).toMatchObject({ status: 'completed', problem: null, chat_id: run.chat_id });
  });

  test('after a long outage, only a schedule that makes up for missed runs does, and once', async () => {
    const [plain, eager, paused] = [await daily({ name: 'Plain' }), await daily({ catch_up: true }), await daily()];
    const reconnect = cutOff();
    for (const schedule of [plain, eager, paused]) await claimOnTime(schedule);
    const [lost, replaced, stopped] = [await waitingRun(plain), await waitingRun(eager), await waitingRun(paused)];
    await bridge.post(`/v1/schedules/${paused.id}/pause`);
    await claimOnTime(eager);
    const latest = await waitingRun(eager);
    clock.set(clock.now() + 5 * HOUR);
    reconnect();
    await retryAtOnce();

    const skipped = { status: 'skipped', problem: { code: 'provider_unreachable' } };
    expect(await Promise.all([lost, replaced, stopped, latest].map(ended))).toMatchObject([
      skipped,
      skipped,
      { status: 'stopped' },
      { status: 'completed' },
    ]);
    expect([plain, eager, paused].map(({ prompt }) => model.requestsFor(prompt).length)).toEqual([0, 1, 0]);
    expect(await inbox()).toContainEqual(expect.stringMatching(/^Plain: Skipped. OpenAI could not be reached/));
  });
});

describe('a clock that starts far behind', () => {
  /** One whose first 30 days were missed, and one that was made a month after its start. */
  async function withPast() {
    const missed = await daily();
    clock.set(clock.now() + 30 * DAY + 5 * HOUR);
    await link.claim(dueOf(missed));
    const made = await create({ timing: missed.timing, catch_up: true });
    return [await fresh(missed), made];
  }

  test('at 1970 changes nothing', async () => {
    const schedules = await withPast();
    const right = clock.now();
    await restart(() => clock.set(1000));
    expect(await Promise.all(schedules.map(fresh))).toEqual(schedules);
    clock.set(right);
    await link.claim(link.next as Due);
    expect(await Promise.all(schedules.map(fresh))).toEqual(schedules);
  });

  test.each(['a claim', 'the next start'])('at 1970, what is resumed or made has missed nothing by %s', async (by) => {
    const resumed = await daily({ catch_up: true });
    await bridge.post(`/v1/schedules/${resumed.id}/pause`);
    const right = clock.now() + 30 * DAY + 5 * HOUR;
    await restart(() => clock.set(1000));
    await bridge.post(`/v1/schedules/${resumed.id}/resume`);
    const schedules = [resumed, await create({ timing: resumed.timing })];
    if (by === 'a claim') {
      clock.set(right);
      for (const schedule of schedules) await link.claim(dueOf(await fresh(schedule)));
    } else await restart(() => clock.set(right));

    const next_at = new Date(Date.parse(resumed.next_at) + 31 * DAY).toISOString();
    for (const schedule of schedules) expect(await fresh(schedule)).toMatchObject({ next_at, last_run: null });
  });

  test.each([10, 90])('by %i days leaves nothing due or falsely missed once it is right', async (days) => {
    const schedules = await withPast();
    const right = clock.now();
    await restart(() => clock.set(right - days * DAY));
    await restart(() => clock.set(right));
    for (const schedule of schedules) await link.claim(dueOf(await fresh(schedule)));

    const [missed, made] = schedules as [Schedule, Schedule];
    expect(await fresh(made)).toEqual(made);
    expect((await fresh(missed)).next_at).toBe(missed.next_at);
    const runs = await runsOf(missed);
    expect([runs.at(-1)?.due_at, runs[0]?.missed_until]).toEqual([
      missed.last_run?.due_at,
      missed.last_run?.missed_until,
    ]);
    expect(await inbox()).toEqual([]);
  });
});

describe('a token that OpenAI no longer takes', () => {
  const renewals = () => model.accountRequests.filter((route) => route === 'POST /oauth/token').length;

  test.each(['while the Bridge runs', 'while it is down'])('is renewed for a run, if it ends %s', async (when) => {
    const schedule = await daily();
    const before = renewals();
    if (when === 'while it is down') await restart(() => model.tokens.expire());
    else model.tokens.expire();
    expect(await runNow(schedule)).toMatchObject({ status: 'completed' });
    expect(renewals()).toBe(before + 1);
  });

  test('and that cannot be renewed is a lapsed sign-in', async () => {
    const schedule = await daily();
    model.tokens.expire();
    model.account.expired = true;
    expect(await runNow(schedule)).toMatchObject({ status: 'skipped', problem: { code: 'signed_out' } });
    expect(await bridge.get('/v1/account')).toMatchObject({ problem: { code: 'sign_in_lapsed' } });
  });
});
