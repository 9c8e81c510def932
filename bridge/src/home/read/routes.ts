import { EntityParams, EntityView } from '../../contract/home-privacy.ts';
import { entityView } from './entity-view.ts';
import type { Server, Services } from '../../server/services.ts';

export function homeEntityRoutes(server: Server, { home }: Services): void {
  server.get(
    '/v1/home/entities/:entity_id',
    { schema: { params: EntityParams, response: { 200: EntityView } } },
    ({ params }) => entityView(home, params.entity_id),
  );
}
