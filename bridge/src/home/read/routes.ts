import { EntityParams, EntityView } from '../../contract/home-privacy.ts';
import type { Home } from '../../link/home.ts';
import type { Server } from '../../server/server.ts';
import { entityView } from './entity-view.ts';

export function homeEntityRoutes(server: Server, home: Home): void {
  server.get(
    '/v1/home/entities/:entity_id',
    { schema: { params: EntityParams, response: { 200: EntityView } } },
    ({ params }) => entityView(home, params.entity_id),
  );
}
