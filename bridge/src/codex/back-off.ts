import type { Health } from '../contract/system.ts';

const FIRST_MS = 100;
/** Most causes pass by themselves, such as a full disk, and queued turns wait all this time. */
const LONGEST_MS = 30_000;
/** A sandbox that fails seldom mends without a person, and each proof is costly on a small machine. */
const LONGEST_WITHOUT_SANDBOX_MS = 300_000;
/** A Codex that ran for this long was healthy, so its end starts the back-off afresh. */
const STABLE_MS = 10_000;

/** How long to wait before starting Codex again, after a run that left this health. */
export function nextDelay(ranMs: number, status: Health['status'], lastMs = FIRST_MS): number {
  if (ranMs > STABLE_MS) return FIRST_MS;
  return Math.min(lastMs * 2, status === 'sandbox_unavailable' ? LONGEST_WITHOUT_SANDBOX_MS : LONGEST_MS);
}
