import { NewProject, Project, ProjectPatch } from '../../contract/chats.ts';
import { IdParams, listOf, PageQuery } from '../../contract/common.ts';
import { actorOf } from '../access.ts';
import type { Server, Services } from '../services.ts';

export function projectRoutes(server: Server, { projects, feed, catalogue, audit }: Services): void {
  server.get('/v1/projects', { schema: { querystring: PageQuery, response: { 200: listOf(Project) } } }, ({ query }) =>
    feed.stamp(projects.list(query)),
  );

  server.post('/v1/projects', { schema: { body: NewProject, response: { 200: Project } } }, ({ body }) =>
    projects.create(body),
  );

  server.patch(
    '/v1/projects/:id',
    { schema: { params: IdParams, body: ProjectPatch, response: { 200: Project } } },
    (request) => {
      const { id, name, tool_policy } = projects.get(request.params.id);
      catalogue.checkNames(request.body.tool_policy, tool_policy);
      const subject = `project ${name}: ${JSON.stringify(request.body)}`;
      audit.record({ actor: actorOf(request), action: 'policy.change', subject });
      return projects.update(id, request.body);
    },
  );
}
