import { RestoreReview, RestoreState } from '../../contract/restore.ts';
import type { Server, Services } from '../services.ts';

export function restoreRoutes(server: Server, { restore }: Services): void {
  const response = { 200: RestoreState };
  server.get('/v1/restore', { schema: { response } }, () => restore.current);
  server.post('/v1/restore/review', { schema: { body: RestoreReview, response } }, ({ body }) => restore.review(body));
}
