// The id of a new item says when it was made, as those from Home Assistant's editor do.
import { randomBytes } from 'node:crypto';

export const newItemId = () => Date.now().toString(16).padStart(12, '0') + randomBytes(10).toString('hex');

/** Milliseconds since 1970. An id of another origin gives NaN, or a time that is far off. */
export function madeAt(id: unknown): number {
  const [, time] = /^([\da-f]{12})[\da-f]{20}$/.exec(String(id)) ?? [];
  return time ? Number.parseInt(time, 16) : Number(id);
}
