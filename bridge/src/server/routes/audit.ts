import { Readable } from 'node:stream';
import { exportLines, listEntries } from '../../audit/audit-reader.ts';
import { IdParams, listOf } from '../../contract/common.ts';
import { AuditEntry, AuditQuery, CheckupReport } from '../../contract/security.ts';
import { actorOf } from '../access.ts';
import type { Server, Services } from '../services.ts';

export function auditRoutes(server: Server, { feed, auditLog, checkup }: Services): void {
  const response = { 200: CheckupReport };

  server.get(
    '/v1/audit',
    { schema: { querystring: AuditQuery, response: { 200: listOf(AuditEntry) } } },
    async ({ query }) => feed.stamp(await listEntries(auditLog.segments, query)),
  );

  server.get('/v1/audit/export', (_request, reply) =>
    reply
      .type('application/x-ndjson')
      .header('content-disposition', 'attachment; filename="codex-bridge-audit.jsonl"')
      .send(Readable.from(exportLines(auditLog.segments), { objectMode: false })),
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
