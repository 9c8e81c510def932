import { NewProject, Project } from '../../contract/chats.ts';
import { listOf, PageQuery } from '../../contract/common.ts';
import type { Server, Services } from '../services.ts';

export function projectRoutes(server: Server, { projects, feed }: Services): void {
  server.get('/v1/projects', { schema: { querystring: PageQuery, response: { 200: listOf(Project) } } }, ({ query }) =>
    feed.stamp(projects.list(query)),
  );

  server.post('/v1/projects', { schema: { body: NewProject, response: { 200: Project } } }, ({ body }) =>
    projects.create(body),
  );
}
