import { WorkersStatus } from '../contract/workers.ts';
import { actorOf } from '../server/access.ts';
import type { Server, Services } from '../server/services.ts';

export function workerRoutes(server: Server, { workers, audit }: Services): void {
  const schema = { response: { 200: WorkersStatus } };
  const status = async () => workers?.status() ?? { kinds: [], label_checked: false, blocked: null };
  server.get('/v1/workers', { schema }, status);
  server.post('/v1/workers/recover', { schema }, async (request) => {
    audit.note({ actor: actorOf(request), action: 'workers.recover', subject: '' });
    await workers?.recover();
    return status();
  });
}
