import type { Audit } from '../audit/audit.ts';
import { RestoreReview, RestoreState } from '../contract/restore.ts';
import { actorOf } from '../server/access.ts';
import type { Server } from '../server/server.ts';
import type { Restore } from '../store/restore.ts';

interface Needs {
  restore: Restore;
  audit: Audit;
}

export function restoreRoutes(server: Server, { restore, audit }: Needs): void {
  const response = { 200: RestoreState };
  server.get('/v1/restore', { schema: { response } }, () => restore.current);
  server.post('/v1/restore/review', { schema: { body: RestoreReview, response } }, (request) => {
    const state = restore.review(request.body);
    audit.note({ actor: actorOf(request), action: 'restore.review', subject: JSON.stringify(request.body.decisions) });
    return state;
  });
}
