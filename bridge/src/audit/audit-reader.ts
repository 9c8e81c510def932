import type { Page } from '../contract/common.ts';
import type { AuditEntry, AuditQuery } from '../contract/security.ts';
import { keyBefore } from '../store/paging.ts';
import { type Segments, unseal } from './chain.ts';

/** A filter that matches little gives a short page and a cursor, so no request reads the whole log. */
const SEGMENTS_PER_PAGE = 8;

function matches(entry: AuditEntry, { chat_id, action = '', verdict, q }: AuditQuery): boolean {
  const words = () => [entry.actor, entry.action, entry.subject, entry.outcome].join('\n').toLowerCase();
  return (
    entry.action.startsWith(action) &&
    (!chat_id || entry.chat_id === chat_id) &&
    (!verdict || entry.verdict === verdict) &&
    (!q || words().includes(q.toLowerCase()))
  );
}

/** Newest first. An edited line is left out here, and stays in the export. */
export async function listEntries(segments: Segments, query: AuditQuery): Promise<Page<AuditEntry>> {
  const before = keyBefore(query.cursor);
  const earlier = segments.list().filter((first) => first < before);
  const searched = earlier.splice(-SEGMENTS_PER_PAGE);
  const items: AuditEntry[] = [];
  for (const segment of searched.toReversed()) {
    for (const line of (await segments.lines(segment)).reverse()) {
      const entry = unseal(line);
      if (!entry || entry.seq >= before || !matches(entry, query)) continue;
      if (items.length === query.limit) return { items, next_cursor: String(entry.seq + 1) };
      items.push(entry);
    }
  }
  return { items, next_cursor: earlier.length > 0 ? String(searched[0]) : null };
}

export async function* exportLines(segments: Segments): AsyncGenerator<string> {
  for (const segment of segments.list()) yield (await segments.lines(segment)).map((line) => `${line}\n`).join('');
}
