import { Readable } from 'node:stream';
import { exportLines, listEntries } from './audit-reader.ts';
import type { Names } from './wording.ts';
import { IdParams, listOf } from '../contract/common.ts';
import { Refusal } from '../contract/refusal.ts';
import { AuditFilter, AuditPage, AuditQuery, CheckupReport } from '../contract/security.ts';
import { actorOf } from '../server/access.ts';
import type { Server, Services } from '../server/services.ts';

/** Looks each name up once, however many entries hold it. */
function remembered(find: (id: string) => string | null | undefined) {
  const known = new Map<string, string | undefined>();
  return (id: string) => {
    try {
      if (!known.has(id)) known.set(id, find(id) ?? undefined);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      known.set(id, undefined);
    }
    return known.get(id);
  };
}

export function auditRoutes(server: Server, { feed, auditLog, checkup, chats, projects, grants }: Services): void {
  const names = (): Names => ({
    chat: remembered((id) => chats.row(id).title),
    project: remembered((id) => projects.get(id).name),
    grant: remembered((key) => grants.describe(key)),
  });
  const response = { 200: CheckupReport };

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

  server.post('/v1/audit/acknowledge', { schema: { response } }, async (request) => {
    await auditLog.acknowledge(actorOf(request));
    return checkup.run();
  });

  server.get('/v1/checkup', { schema: { response } }, () => checkup.run());

  server.post('/v1/checkup/:id/fix', { schema: { params: IdParams, response } }, (request) =>
    checkup.fix(request.params.id, actorOf(request)),
  );

  server.get('/v1/checkup/reports', { schema: { response: { 200: listOf(CheckupReport) } } }, () =>
    feed.whole(checkup.reports()),
  );
}
