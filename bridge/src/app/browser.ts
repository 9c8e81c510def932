import { Refusal } from '../contract/refusal.ts';
import type { BrowserParts } from '../tools/browser/provider.ts';
import type { Workers } from '../workers/workers.ts';

const OFF = new Refusal(
  403,
  'browser_disabled',
  "Turn on “Allow the browser” in the App's configuration, and restart the App.",
);

/** Loads the browser only when it is on. Gives a way to ask why it cannot be used. */
export async function wireBrowser(parts: BrowserParts, enabled: boolean, workers: Workers | undefined) {
  if (!enabled || !workers) return async () => OFF;
  (await import('../tools/browser/provider.ts')).offerBrowser(parts, workers);
  return () => workers.unavailable('browser');
}
