import type { AuditLog } from '../audit/audit-log.ts';
import { IdParams, listOf } from '../contract/common.ts';
import { CheckupReport } from '../contract/security.ts';
import type { Feed } from '../events/feed.ts';
import { actorOf } from '../server/access.ts';
import type { Server } from '../server/server.ts';
import type { Checkup } from './checkup.ts';

interface Needs {
  feed: Feed;
  auditLog: AuditLog;
  checkup: Checkup;
}

export function checkupRoutes(server: Server, { feed, auditLog, checkup }: Needs): void {
  const response = { 200: CheckupReport };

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
