import { isDiskFull } from '../contract/refusal.ts';

const RETRY_MS = 2000;

/** For work that nobody waits on, and so nobody would ask for again. */
export function retryIfDiskFull(error: unknown, again: () => void): void {
  if (isDiskFull(error)) setTimeout(again, RETRY_MS).unref();
}
