import { overrideBlock } from '../../chats/override.ts';
import { Turn } from '../../contract/chats.ts';
import { IdParams } from '../../contract/common.ts';
import { GuardianCost } from '../../contract/security.ts';
import { actorOf } from '../access.ts';
import type { Server, Services } from '../services.ts';

export function guardianRoutes(server: Server, services: Services): void {
  server.get('/v1/guardian', { schema: { response: { 200: GuardianCost } } }, () => services.guardian.cost());

  server.post('/v1/turns/:id/override', { schema: { params: IdParams, response: { 200: Turn } } }, (request) =>
    overrideBlock(services, request.params.id, actorOf(request)),
  );
}
