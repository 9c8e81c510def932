import { Readable } from 'node:stream';
import { Refusal } from '../contract/refusal.ts';
import { AuditFilter, AuditPage, AuditQuery } from '../contract/security.ts';
import type { Feed } from '../events/feed.ts';
import type { Server } from '../server/server.ts';
import type { AuditLog } from './audit-log.ts';
import { exportLines, listEntries } from './audit-reader.ts';
import type { Names } from './wording.ts';

interface Needs {
  feed: Feed;
  auditLog: AuditLog;
  /** Each may throw a `Refusal` for a thing that is gone. */
  find: Names;
}

/** Looks each name up once, however many entries hold it. */
function remembered(find: (id: string) => string | undefined) {
  const known = new Map<string, string | undefined>();
  return (id: string) => {
    try {
      if (!known.has(id)) known.set(id, find(id));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      known.set(id, undefined);
    }
    return known.get(id);
  };
}

export function auditRoutes(server: Server, { feed, auditLog, find }: Needs): void {
  const names = (): Names => ({
    titles: find.titles,
    chat: remembered(find.chat),
    project: remembered(find.project),
    grant: remembered(find.grant),
  });

  server.get('/v1/audit', { schema: { querystring: AuditQuery, response: { 200: AuditPage } } }, async ({ query }) => {
    const { newest } = auditLog;
    return feed.stamp({ ...(await listEntries(auditLog.segments, query, names())), newest });
  });

  server.get('/v1/audit/export', { schema: { querystring: AuditFilter } }, ({ query }, reply) =>
    reply
      .type('application/x-ndjson')
      .header('content-disposition', 'attachment; filename="codex-bridge-audit.jsonl"')
      .send(Readable.from(exportLines(auditLog.segments, query, names()), { objectMode: false })),
  );
}
