import type { LitElement } from 'lit';
import type { Session } from '../data/session.ts';

/** The rest after a look is at least this many times as long as the look, so a slow machine is asked less often. */
const REST_FACTOR = 4;
const LONGEST_REST_MS = 60_000;

/**
 * Keeps `host` true to something that changes unannounced, as a file does. `look` runs again and again, but only while
 * `host` is on a page that is in view. The Bridge itself watches nothing, so it is idle as soon as nobody looks.
 */
export function whileShown(host: LitElement & { session: Session }, everyMs: number, look: () => unknown): void {
  let timer: ReturnType<typeof setTimeout> | undefined;
  let isLooking = false;

  function lookIn(ms: number): void {
    clearTimeout(timer);
    if (host.isConnected && !document.hidden && !isLooking) timer = setTimeout(lookNow, ms);
  }

  async function lookNow(): Promise<void> {
    const start = performance.now();
    isLooking = true;
    try {
      if (host.session.feed.status === 'online') await look();
    } finally {
      isLooking = false;
      lookIn(Math.max(everyMs, Math.min((performance.now() - start) * REST_FACTOR, LONGEST_REST_MS)));
    }
  }

  let focused: Element | null | undefined;
  const viewChanged = () => lookIn(0);
  host.addController({
    hostConnected() {
      document.addEventListener('visibilitychange', viewChanged);
      lookIn(everyMs);
    },
    hostDisconnected() {
      document.removeEventListener('visibilitychange', viewChanged);
      clearTimeout(timer);
    },
    hostUpdate() {
      focused = host.shadowRoot?.activeElement;
    },
    // A row that is moved within its list loses the keyboard's focus.
    hostUpdated() {
      if (focused instanceof HTMLElement && !host.shadowRoot?.activeElement) focused.focus({ preventScroll: true });
    },
  });
}
