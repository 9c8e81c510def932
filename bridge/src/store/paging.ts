import type { Page, PageQuery } from '../contract/common.ts';
import { Refusal } from '../contract/refusal.ts';

/** The key below which a page starts. */
export function keyBefore(cursor: string | undefined): number {
  if (cursor !== undefined && !/^\d{1,15}$/.test(cursor)) {
    throw new Refusal(400, 'invalid_request', 'cursor: use the next_cursor of an earlier page.');
  }
  return cursor ? Number(cursor) : Number.MAX_SAFE_INTEGER;
}

/**
 * One page of rows in falling order of an integer key. `select` returns up to `limit` rows whose key is below
 * `before`, so a page costs the same however long the history is.
 */
export function pageOf<Row>(
  { cursor, limit }: PageQuery,
  select: (range: { before: number; limit: number }) => Row[],
  keyOf: (row: Row) => number,
): Page<Row> {
  const rows = select({ before: keyBefore(cursor), limit: limit + 1 });
  const items = rows.slice(0, limit);
  const last = items.at(-1);
  return { items, next_cursor: last && rows.length > limit ? String(keyOf(last)) : null };
}
