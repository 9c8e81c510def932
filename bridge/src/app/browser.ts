import type { BrowserParts } from '../browser/provider.ts';
import type { CodexRuntime } from '../codex/runtime.ts';
import { switchedOff } from '../settings/installation.ts';
import type { Workers } from '../workers/workers.ts';

type Parts = BrowserParts & { runtime: CodexRuntime };

/** Loads the browser only when it is on. Gives a way to ask why it cannot be used. */
export async function wireBrowser(parts: Parts, enabled: boolean, workers: Workers | undefined) {
  if (!enabled || !workers) return async () => switchedOff('browser', parts.runtime.health.installation);
  (await import('../browser/provider.ts')).offerBrowser(parts, workers);
  return () => workers.unavailable('browser');
}
