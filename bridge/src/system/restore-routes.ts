import { RestoreReview, RestoreState } from '../contract/restore.ts';
import { actorOf } from '../server/access.ts';
import type { Server, Services } from '../server/services.ts';

export function restoreRoutes(server: Server, { restore, audit }: Services): void {
  const response = { 200: RestoreState };
  server.get('/v1/restore', { schema: { response } }, () => restore.current);
  server.post('/v1/restore/review', { schema: { body: RestoreReview, response } }, (request) => {
    const state = restore.review(request.body);
    audit.note({ actor: actorOf(request), action: 'restore.review', subject: JSON.stringify(request.body.decisions) });
    return state;
  });
}
