import type { Audit } from '../audit/audit.ts';
import { WorkersStatus } from '../contract/workers.ts';
import { actorOf } from '../server/access.ts';
import type { Server } from '../server/server.ts';
import type { Workers } from './workers.ts';

interface Needs {
  workers: Workers | undefined;
  audit: Audit;
}

export function workerRoutes(server: Server, { workers, audit }: Needs): void {
  const schema = { response: { 200: WorkersStatus } };
  const status = async () => workers?.status() ?? { kinds: [], label_checked: false, blocked: null };
  server.get('/v1/workers', { schema }, status);
  server.post('/v1/workers/recover', { schema }, async (request) => {
    audit.note({ actor: actorOf(request), action: 'workers.recover', subject: '' });
    await workers?.recover();
    return status();
  });
}
