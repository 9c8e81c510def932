import type { ReactiveController } from 'lit';
import { afterEach, expect, test, vi } from 'vitest';
import { whileShown } from './while-shown.ts';

function shown(lookMs = 0) {
  vi.useFakeTimers();
  const page = Object.assign(new EventTarget(), { hidden: false });
  vi.stubGlobal('document', page);
  const controllers: ReactiveController[] = [];
  const feed = { status: 'online' };
  const host = { isConnected: true, session: { feed }, addController: controllers.push.bind(controllers) };
  const look = vi.fn(() => lookMs && new Promise((resolve) => setTimeout(resolve, lookMs)));
  whileShown(host as never, 1000, look);
  controllers[0]?.hostConnected?.();
  return {
    feed,
    async looksIn(ms: number) {
      look.mockClear();
      await vi.advanceTimersByTimeAsync(ms);
      return look.mock.calls.length;
    },
    hide(hidden: boolean) {
      page.hidden = hidden;
      page.dispatchEvent(new Event('visibilitychange'));
    },
    remove() {
      host.isConnected = false;
      controllers[0]?.hostDisconnected?.();
    },
  };
}

afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllGlobals();
});

test('a hidden page asks nothing, and looks at once when it is back', async () => {
  const { looksIn, hide } = shown();
  expect(await looksIn(3500)).toBe(3);
  hide(true);
  expect([await looksIn(60_000), vi.getTimerCount()]).toEqual([0, 0]);
  hide(false);
  expect(await looksIn(1)).toBe(1);
});

test('an element that is taken away during a look leaves nothing running', async () => {
  const { looksIn, remove } = shown(500);
  expect(await looksIn(1200)).toBe(1);
  remove();
  expect([await looksIn(60_000), vi.getTimerCount()]).toEqual([0, 0]);
});

test('slow looks never overlap, and take a fifth of the time at most', async () => {
  const { looksIn, hide } = shown(2000);
  expect(await looksIn(1500)).toBe(1);
  hide(false);
  expect([await looksIn(9000), await looksIn(1000)]).toEqual([0, 1]);
});

test('nothing is asked of a Bridge that is away', async () => {
  const { looksIn, feed } = shown();
  feed.status = 'offline';
  expect(await looksIn(5500)).toBe(0);
  feed.status = 'online';
  expect(await looksIn(1000)).toBe(1);
});
