// What the tests of schedules share.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll } from 'vitest';
import { WebSocket } from 'ws';
import type { Due, Schedule, ScheduleRun } from '../../bridge/src/contract/schedules.ts';
import type { BridgeClient } from '../../dev/stack/bridge-client.ts';
import { until } from '../../dev/stack/wait.ts';
import { bridgeForFile } from './fixture.ts';
import type { ClockSetting } from './set-clock.ts';

export const MINUTE = 60_000;

type Ref = { id: string };

export const timingFrom = (time: number, more: object = {}) => ({
  start: new Date(time).toISOString().slice(0, 19),
  time_zone: 'UTC',
  ...more,
});

export function scheduleCalls(bridge: BridgeClient) {
  /** Newest first. */
  const runsOf = async ({ id }: Ref): Promise<ScheduleRun[]> => (await bridge.get(`/v1/schedules/${id}/runs`)).items;
  const ended = ({ id }: Ref) =>
    until('the run to end', async () => {
      const run = await bridge.get<ScheduleRun>(`/v1/schedule-runs/${id}`);
      return run.ended_at && run;
    });
  const start = ({ id }: Ref) => bridge.post<ScheduleRun>(`/v1/schedules/${id}/run`);
  return {
    runsOf,
    ended,
    start,
    runNow: async (schedule: Ref) => ended(await start(schedule)),
    fresh: ({ id }: Ref) => bridge.get<Schedule>(`/v1/schedules/${id}`),
    /** Its prompt is unique. Unless `choices` has a timing, it is not due for decades. */
    create: (choices: object = {}) =>
      bridge.post<Schedule>('/v1/schedules', {
        name: 'Rounds',
        prompt: `Task ${randomUUID()}`,
        timing: { start: '2100-01-01T07:00', rrule: 'FREQ=DAILY' },
        ...choices,
      }),
  };
}

/** The integration's side of the link, as far as the clock goes. */
export async function openClockLink({ url, token }: BridgeClient) {
  const socket = new WebSocket(`${url}/link/socket`, { headers: { authorization: `Bearer ${token}` } });
  const link = {
    next: null as Due | null,
    /** Resolves once the Bridge has judged them. */
    async claim(...dues: Due[]) {
      for (const due of dues) socket.send(JSON.stringify({ type: 'claim', ...due }));
      socket.ping();
      await once(socket, 'pong');
    },
    close: () => socket.terminate(),
  };
  socket.on('message', (data) => {
    const message = JSON.parse(String(data));
    if (message.type === 'clock') link.next = message.next;
  });
  await once(socket, 'open');
  await link.claim();
  return link;
}

/** A Bridge whose wall clock the test sets. */
export async function bridgeWithClock() {
  const dir = mkdtempSync(join(tmpdir(), 'clock-'));
  afterAll(() => rmSync(dir, { recursive: true }));
  const CLOCK_FILE = join(dir, 'clock.json');
  let setting: ClockSetting = { offset: 0 };
  function change(changes: Partial<ClockSetting>) {
    setting = { ...setting, ...changes };
    writeFileSync(`${CLOCK_FILE}.new`, JSON.stringify(setting));
    renameSync(`${CLOCK_FILE}.new`, CLOCK_FILE);
  }
  change({});
  const NODE_OPTIONS = `--import=${import.meta.resolve('./set-clock.ts')}`;
  const { model, bridge } = await bridgeForFile({ env: { CLOCK_FILE, NODE_OPTIONS } });
  const clock = {
    now: () => Date.now() + setting.offset,
    set: (time: number) => change({ offset: time - Date.now() }),
    hurry: (hurried?: number) => change({ hurried }),
  };
  return { model, bridge, clock, ...scheduleCalls(bridge) };
}
