import { randomUUID } from 'node:crypto';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Caps } from './caps.ts';

let caps: Caps;
beforeEach(() => {
  vi.useFakeTimers();
  caps = new Caps();
});
afterEach(() => vi.useRealTimers());

/** Asks `times` times, `seconds` apart, and returns how many got in. */
function ask(times: number, seconds: number, { id = 'one', attended = false, context = '' } = {}): number {
  let admitted = 0;
  for (let asked = 0; asked < times; asked++) {
    vi.advanceTimersByTime(seconds * 1000);
    try {
      caps.admit({ attended, caller: { id, context_id: context || randomUUID(), rounds: 0 } });
      admitted++;
    } catch (error) {
      expect(error).toMatchObject({ code: 'too_many_runs' });
    }
  }
  return admitted;
}

test('a loop that ignores its refusals gets no more until it rests', () => {
  expect(ask(3600, 2)).toBe(20);
  expect(ask(1, 121)).toBe(1);
});

test('a script can make ten tasks three times over', () => {
  expect(['a', 'b', 'c', 'd'].map((context) => ask(10, 1, { context }))).toEqual([10, 10, 10, 0]);
});

test('an automation can ask every minute all day, but not much faster', () => {
  expect(ask(1440, 60)).toBe(1440);
  expect(ask(1000, 31, { id: 'faster' })).toBe(100);
});

test('automations together are capped, and keep no speaker out', () => {
  expect(Array.from({ length: 12 }, (_, id) => ask(20, 1, { id: `${id}` })).reduce((a, b) => a + b)).toBe(200);
  expect(ask(1, 1, { attended: true })).toBe(1);
});

test('half an hour of brisk talk goes on, and a satellite that answers itself does not', () => {
  expect(ask(180, 10, { attended: true })).toBe(180);
  expect(ask(2000, 3, { id: 'echo', attended: true })).toBe(60);
});
