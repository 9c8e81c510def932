import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { watchHeartbeat } from './heartbeat.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

test.each([
  [25_000, 0],
  [40_000, 1],
])('a Codex that answers after %i ms is called frozen %i times in 45 s', async (delay, times) => {
  const frozen = vi.fn();
  const request = () => new Promise((answer) => setTimeout(answer, delay));
  watchHeartbeat({ request, closed: new Promise(() => {}) }, frozen);
  await vi.advanceTimersByTimeAsync(45_000);
  expect(frozen).toHaveBeenCalledTimes(times);
});
