import { once } from 'node:events';
import type { TurnCheck } from '../chats/turn/turn-context.ts';
import type { Home } from '../link/home.ts';

/** The integration dials at least every 10 s. */
const FIRST_LINK_MS = 15_000;

/**
 * A turn keeps the tools that it began with, and after a start the queue is ready before the link. So if the home was
 * open to Codex when last seen, turns wait for it then. One that has to go without it says so.
 */
export function awaitHome(home: Home, wasOpen: () => boolean): TurnCheck {
  const first = Promise.withResolvers<void>();
  setTimeout(first.resolve, FIRST_LINK_MS).unref();
  home.onStatus(() => first.resolve());
  return async ({ signal, report }) => {
    if (home.status.connected || !wasOpen()) return;
    signal.throwIfAborted();
    await Promise.race([first.promise, once(signal, 'abort')]);
    signal.throwIfAborted();
    if (home.status.connected) return;
    report({
      code: 'home_offline',
      message: 'Home Assistant is not connected, so Codex cannot see the home in this turn.',
    });
  };
}
