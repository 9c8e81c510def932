import type { Reason, Request } from './wire.ts';

const FRESH_MS = 30_000;
/** Far more than can arrive while one stays fresh. */
const REMEMBERED = 10_000;

const seen = new Set<string>();

/** Lets each request through once, and only if it was sent just now. */
export function spend({ id, sent_at }: Request): Reason | undefined {
  if (seen.has(id)) return 'replayed';
  seen.add(id);
  const [oldest = ''] = seen;
  if (seen.size > REMEMBERED) seen.delete(oldest);

  // What was sent before this start may have been seen by the last one.
  const age = Date.now() - sent_at;
  return age > -FRESH_MS && age < Math.min(FRESH_MS, performance.now()) ? undefined : 'stale';
}
