import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Feed } from '../events/feed.ts';
import { TimeLimits } from './time-limits.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function limitsWith() {
  const feed = new Feed();
  const end = (id: string) => feed.publish({ type: 'turn.updated', turn: { id, ended_at: 'now' } } as never);
  const stop = vi.fn(async (id: string) => end(id));
  return { feed, end, stop, limits: new TimeLimits({ feed, log: console, queue: { stop } } as never) };
}

test('a turn is stopped at its first limit, and whoever hears of its end can tell why', async () => {
  const { feed, stop, limits } = limitsWith();
  const heard: unknown[] = [];
  feed.on('turn.updated', ({ turn }) => heard.push(limits.isReached(turn.id)));
  limits.set('turn', 1000, () => heard.push('reached'));
  await vi.advanceTimersByTimeAsync(999);
  limits.set('turn', 1000);
  expect(stop).not.toHaveBeenCalled();
  await vi.advanceTimersByTimeAsync(1);
  expect(heard).toEqual(['reached', true]);
  expect([limits.isReached('turn'), vi.getTimerCount()]).toEqual([false, 0]);
});

test('a turn that ends in time leaves no timer', () => {
  const { end, limits } = limitsWith();
  limits.set('turn', 1000);
  end('turn');
  expect([limits.isReached('turn'), vi.getTimerCount()]).toEqual([false, 0]);
});
