import { expect, test } from 'vitest';
import { nextDelay } from './back-off.ts';

function delays(status, count) {
  const all = [];
  while (all.length < count) all.push(nextDelay(500, status, all.at(-1)));
  return all;
}

test.each(['starting', 'codex_unavailable'])('a Codex that keeps ending (%s) is tried every half minute', (status) => {
  expect(delays(status, 10)).toEqual([200, 400, 800, 1600, 3200, 6400, 12_800, 25_600, 30_000, 30_000]);
});

test('a failed sandbox is tried every five minutes, until the cause is another', () => {
  expect(delays('sandbox_unavailable', 20).at(-1)).toBe(300_000);
  expect(nextDelay(500, 'codex_unavailable', 300_000)).toBe(30_000);
});

test('a Codex that ran for a while restarts at once', () => {
  expect(nextDelay(11_000, 'starting', 30_000)).toBe(100);
});
