import { IdParams, listOf } from '../contract/common.ts';
import {
  CataloguePlugin,
  CatalogueQuery,
  DeletedSkill,
  InstalledPlugin,
  Instructions,
  InstructionsEdit,
  InstructionsQuery,
  InstructionsRollback,
  ManagedSkill,
  Marketplace,
  NewMarketplace,
  NewSkill,
  PluginInstall,
  PluginParams,
  PluginReview,
  SkillDetail,
  SkillEdit,
  SkillParams,
  SkillRollback,
  SkillSwitch,
} from '../contract/extensions.ts';
import type { Feed } from '../events/feed.ts';
import { actorOf } from '../server/access.ts';
import type { Server } from '../server/server.ts';
import type { InstructionFiles } from './instructions.ts';
import type { Marketplaces } from './plugins/marketplaces.ts';
import type { Plugins } from './plugins/plugins.ts';
import { reviewOf } from './plugins/stage.ts';
import type { ProjectSkills } from './skills.ts';

export function skillRoutes(server: Server, feed: Feed, skills: ProjectSkills): void {
  const [all, one] = ['/v1/projects/:id/skills', '/v1/projects/:id/skills/:skill'];
  const detail = { params: SkillParams, response: { 200: SkillDetail } };
  const brief = { params: SkillParams, response: { 200: ManagedSkill } };

  server.get(all, { schema: { params: IdParams, response: { 200: listOf(ManagedSkill) } } }, async ({ params }) => ({
    ...feed.whole([]),
    items: await skills.list(params.id),
  }));

  server.post(all, { schema: { ...detail, params: IdParams, body: NewSkill } }, (request) =>
    skills.create(request.params.id, request.body, actorOf(request)),
  );

  server.get(one, { schema: detail }, ({ params }) => skills.get(params.id, params.skill));

  server.put(one, { schema: { ...detail, body: SkillEdit } }, (request) =>
    skills.edit(request.params.id, request.params.skill, request.body, actorOf(request)),
  );

  server.post(`${one}/rollback`, { schema: { ...detail, body: SkillRollback } }, (request) =>
    skills.rollBack(request.params.id, request.params.skill, request.body, actorOf(request)),
  );

  server.get(
    '/v1/projects/:id/deleted-skills',
    { schema: { params: IdParams, response: { 200: listOf(DeletedSkill) } } },
    async ({ params }) => ({ ...feed.whole([]), items: await skills.deleted(params.id) }),
  );

  server.patch(one, { schema: { ...brief, body: SkillSwitch } }, (request) =>
    skills.switch(request.params.id, request.params.skill, request.body.enabled, actorOf(request)),
  );

  server.delete(one, { schema: brief }, (request) =>
    skills.delete(request.params.id, request.params.skill, actorOf(request)),
  );
}

export function instructionRoutes(server: Server, files: InstructionFiles): void {
  const schema = { querystring: InstructionsQuery, response: { 200: Instructions } };

  server.get('/v1/instructions', { schema }, ({ query }) => files.read(query.project_id ?? null));

  server.put('/v1/instructions', { schema: { ...schema, body: InstructionsEdit } }, (request) =>
    files.save(request.query.project_id ?? null, request.body, actorOf(request)),
  );

  server.post('/v1/instructions/rollback', { schema: { ...schema, body: InstructionsRollback } }, (request) =>
    files.rollBack(request.query.project_id ?? null, request.body, actorOf(request)),
  );
}

export function pluginRoutes(server: Server, feed: Feed, marketplaces: Marketplaces, plugins: Plugins): void {
  const marketplace = { params: IdParams, response: { 200: Marketplace } };
  const installed = { 200: InstalledPlugin };

  server.get('/v1/marketplaces', { schema: { response: { 200: listOf(Marketplace) } } }, () =>
    feed.whole(marketplaces.list()),
  );

  server.post('/v1/marketplaces', { schema: { body: NewMarketplace, response: marketplace.response } }, (request) =>
    marketplaces.add(request.body.url, actorOf(request)),
  );

  server.post('/v1/marketplaces/:id/upgrade', { schema: marketplace }, (request) =>
    marketplaces.upgrade(request.params.id, actorOf(request)),
  );

  server.delete('/v1/marketplaces/:id', { schema: marketplace }, (request) =>
    marketplaces.remove(request.params.id, actorOf(request)),
  );

  server.get(
    '/v1/plugins',
    { schema: { querystring: CatalogueQuery, response: { 200: listOf(CataloguePlugin) } } },
    ({ query }) => ({ ...feed.whole([]), ...marketplaces.search(query) }),
  );

  server.get(
    '/v1/marketplaces/:id/plugins/:name',
    { schema: { params: PluginParams, response: { 200: PluginReview } } },
    async ({ params }) => reviewOf(await marketplaces.stage(params.id, params.name)),
  );

  server.get(
    '/v1/projects/:id/plugins',
    { schema: { params: IdParams, response: { 200: listOf(InstalledPlugin) } } },
    async ({ params }) => ({ ...feed.whole([]), items: await plugins.list(params.id) }),
  );

  server.post(
    '/v1/projects/:id/plugins',
    { schema: { params: IdParams, body: PluginInstall, response: installed } },
    (request) => plugins.install(request.params.id, request.body, actorOf(request)),
  );

  server.delete(
    '/v1/projects/:id/plugins/:name',
    { schema: { params: PluginParams, response: installed } },
    (request) => plugins.remove(request.params.id, request.params.name, actorOf(request)),
  );
}
