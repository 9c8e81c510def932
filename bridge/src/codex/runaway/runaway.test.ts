import { EventEmitter } from 'node:events';
import { tmpdir } from 'node:os';
import { expect, onTestFinished, test, vi } from 'vitest';
import { MIB, WATCH_MS } from '../../sandbox/limits.ts';
import { DiskGauge, MemoryGauge } from './gauges.ts';
import { CommandLimits } from './limits.ts';
import { Watchdog } from './watchdog.ts';

const job = (mib, more = {}) => ({ kind: 'command', memoryBytes: mib * MIB, sharedBytes: 0, busy: true, ...more });
const limitsOf = (mib) => new CommandLimits({}, tmpdir(), mib * MIB);

function gaugeOf(limit) {
  const mib = { free: 500, shared: 700 };
  return { mib, gauge: new MemoryGauge(limit * MIB, { free: () => mib.free * MIB, shared: () => mib.shared * MIB }) };
}

test('the number of processes follows the memory, within bounds', () => {
  expect([64, 512, 8192].map((mib) => limitsOf(mib).tasks)).toEqual([256, 512, 1024]);
});

test('all chats share the memory, and the largest job goes', () => {
  const { gauge } = gaugeOf(256);
  const jobs = [job(90), job(100, { kind: 'script' }), job(60)];
  expect(gauge.check(jobs)).toBeUndefined();
  expect(gauge.check([...jobs, job(10)])).toEqual({ job: jobs[1], breach: 'memory' });
});

test('on a machine that is short of memory, only small jobs run', () => {
  const { gauge, mib } = gaugeOf(256);
  mib.free = 100;
  expect(gauge.check([job(12)])).toBeUndefined();
  expect(gauge.check([job(12), job(40)])).toEqual({ job: job(40), breach: 'machine_memory' });
});

test('files in memory count once, against a command that ran, and not after it has gone', () => {
  const { gauge, mib } = gaugeOf(256);
  const sleeper = job(50, { busy: false });
  mib.shared += 200;
  expect(gauge.check([sleeper, job(205, { sharedBytes: 200 * MIB })])).toBeUndefined();
  expect(gauge.check([sleeper, job(10)])).toEqual({ job: job(10), breach: 'memory' });
  mib.shared += 10;
  expect(gauge.check([sleeper])).toBeUndefined();
});

test.each([
  ['above the reserve', [9000, 600, 520], [false, false]],
  ['into the reserve', [600, 500, 480, 480], [true, false, false]],
  ['a little, inside the reserve', [300, 290, 285], [false, false]],
  ['in small steps, inside the reserve', [300, 290, 280], [false, true]],
])('a disk that fills %s', (_, free, alarms) => {
  const gauge = new DiskGauge({ diskReserve: 512 * MIB, freeDisk: () => free.shift() * MIB });
  expect(alarms.map(() => gauge.isFilling())).toEqual(alarms);
});

test('the watchdog has a timer only while a turn runs', () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const runtime = Object.assign(new EventEmitter(), { connection: { pid: process.pid } });
  new Watchdog({ runtime, limits: limitsOf(256) });
  const timersAfter = (method, threadId) => {
    runtime.emit('notification', { method, params: { threadId } });
    vi.advanceTimersByTime(WATCH_MS);
    return vi.getTimerCount();
  };
  expect(timersAfter('thread/started', 'a')).toBe(0);
  expect([timersAfter('turn/started', 'a'), timersAfter('turn/started', 'b')]).toEqual([1, 1]);
  expect([timersAfter('turn/completed', 'a'), timersAfter('turn/completed', 'b')]).toEqual([1, 0]);
  expect(timersAfter('turn/started', 'a')).toBe(1);
  runtime.emit('gone');
  expect(vi.getTimerCount()).toBe(0);
});
