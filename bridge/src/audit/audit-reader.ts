import type { Page } from '../contract/common.ts';
import type { AuditEntry, AuditFilter, AuditQuery, AuditRow } from '../contract/security.ts';
import { keyBefore } from '../store/paging.ts';
import { type Segments, unseal } from './chain.ts';
import { inWords, type Names } from './wording.ts';

/** A filter that matches little gives a short page and a cursor, so no request reads the whole log. */
const SEGMENTS_PER_PAGE = 8;

function matches(entry: AuditEntry, { chat_id, action = '', kind, verdict, q }: AuditFilter, names: Names): boolean {
  const words = () =>
    [entry.actor, entry.action, entry.subject, entry.outcome, ...Object.values(inWords(entry, names))].join('\n');
  return (
    entry.action.startsWith(action) &&
    (!kind || names.titles.actions.get(entry.action)?.kind === kind) &&
    (!chat_id || entry.chat_id === chat_id) &&
    (!verdict || entry.verdict === verdict) &&
    (!q || words().toLowerCase().includes(q.toLowerCase()))
  );
}

/** Newest first. An edited line is left out here, and stays in the whole export. */
export async function listEntries(segments: Segments, query: AuditQuery, names: Names): Promise<Page<AuditRow>> {
  const before = keyBefore(query.cursor);
  const earlier = segments.list().filter((first) => first < before);
  const searched = earlier.splice(-SEGMENTS_PER_PAGE);
  const items: AuditRow[] = [];
  for (const segment of searched.toReversed()) {
    for (const line of (await segments.lines(segment)).reverse()) {
      const entry = unseal(line);
      if (!entry || entry.seq >= before) continue;
      if (entry.seq <= (query.after ?? 0)) return { items, next_cursor: null };
      if (!matches(entry, query, names)) continue;
      if (items.length === query.limit) return { items, next_cursor: String(entry.seq + 1) };
      items.push({ ...entry, words: inWords(entry, names) });
    }
  }
  return { items, next_cursor: earlier.length > 0 ? String(searched[0]) : null };
}

/** The lines as they are stored, oldest first. Without a filter, that includes damaged ones. */
export async function* exportLines(segments: Segments, filter: AuditFilter, names: Names): AsyncGenerator<string> {
  const isWhole = !Object.values(filter).some(Boolean);
  const isWanted = (line: string) => {
    const entry = unseal(line);
    return entry && matches(entry, filter, names);
  };
  for (const segment of segments.list()) {
    const lines = await segments.lines(segment);
    yield (isWhole ? lines : lines.filter(isWanted)).map((line) => `${line}\n`).join('');
  }
}
