import { Rehearsal, RehearsalRequest } from '../../contract/home-scenarios.ts';
import type { Home } from '../../link/home.ts';
import type { Server } from '../../server/server.ts';

export function rehearsalRoutes(server: Server, home: Home): void {
  server.post(
    '/v1/home/rehearsals',
    { schema: { body: RehearsalRequest, response: { 200: Rehearsal } } },
    async ({ body }) => {
      const { whatIf } = await import('./what-if.ts');
      return whatIf(home, body);
    },
  );
}
