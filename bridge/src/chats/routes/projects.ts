import type { Models } from '../../account/models.ts';
import type { Audit } from '../../audit/audit.ts';
import { NewProject, Project, ProjectDeletion, ProjectPatch } from '../../contract/chats.ts';
import { IdParams, listOf, PageQuery } from '../../contract/common.ts';
import type { Feed } from '../../events/feed.ts';
import type { Catalogue } from '../../gate/catalogue.ts';
import { actorOf } from '../../server/access.ts';
import type { Server } from '../../server/server.ts';
import type { Projects } from '../../workspaces/projects.ts';
import type { Removal } from '../removal.ts';

interface Needs {
  feed: Feed;
  audit: Audit;
  catalogue: Catalogue;
  models: Models;
  projects: Projects;
  removal: Removal;
}

export function projectRoutes(server: Server, { projects, feed, catalogue, audit, models, removal }: Needs): void {
  const response = { 200: Project };

  server.get('/v1/projects', { schema: { querystring: PageQuery, response: { 200: listOf(Project) } } }, ({ query }) =>
    feed.stamp(projects.list(query)),
  );

  server.post('/v1/projects', { schema: { body: NewProject, response } }, async ({ body }) => {
    await models.check({ model: body.model ?? null, effort: body.effort ?? null });
    return projects.create(body);
  });

  server.get('/v1/projects/:id', { schema: { params: IdParams, response } }, ({ params }) => projects.get(params.id));

  server.patch('/v1/projects/:id', { schema: { params: IdParams, body: ProjectPatch, response } }, async (request) => {
    const { body } = request;
    const project = projects.get(request.params.id);
    catalogue.checkNames(body.tool_policy, project.tool_policy);
    if (body.model || body.effort) await models.check({ ...project, effort: null, ...body });
    if (body.mode || body.tool_policy !== undefined) {
      const subject = `project ${project.name}: ${JSON.stringify(body)}`;
      audit.record({ actor: actorOf(request), action: 'policy.change', subject });
    }
    if (body.open_to_automations === !project.open_to_automations) {
      const event = { actor: actorOf(request), subject: project.name };
      if (body.open_to_automations) audit.record({ ...event, action: 'project.open' });
      else audit.note({ ...event, action: 'project.close' });
    }
    return projects.update(project.id, body);
  });

  server.delete(
    '/v1/projects/:id',
    { schema: { params: IdParams, querystring: ProjectDeletion } },
    async (request, reply) => {
      await removal.deleteProject(request.params.id, request.query.chats === 'delete', actorOf(request));
      return reply.code(204).send();
    },
  );
}
