import type { Api } from './api.ts';
import { type Body, call, hex, itemsOf } from './client.ts';

/** Without a project, the instructions are the global ones. */
const scopeOf = (project_id: string) => (project_id ? { project_id } : undefined);

export const fetchInstructions = (api: Api, projectId: string) =>
  call(api, 'GET instructions', { query: scopeOf(projectId) });
export const saveInstructions = (api: Api, projectId: string, body: Body<'PUT instructions'>) =>
  call(api, 'PUT instructions', { query: scopeOf(projectId), body });
export const restoreInstructions = (api: Api, projectId: string, body: Body<'POST instructions/rollback'>) =>
  call(api, 'POST instructions/rollback', { query: scopeOf(projectId), body });

// The `id` of a skill's or a plugin's route is the project's.
export const fetchSkills = (api: Api, id: string) => itemsOf(call(api, 'GET projects/:id/skills', { id }));
export const fetchDeletedSkills = (api: Api, id: string) =>
  itemsOf(call(api, 'GET projects/:id/deleted-skills', { id }));
export const fetchSkill = (api: Api, id: string, skill: string) =>
  call(api, 'GET projects/:id/skills/:skill', { id, skill });
export const createSkill = (api: Api, id: string, body: Body<'POST projects/:id/skills'>) =>
  call(api, 'POST projects/:id/skills', { id, body });
export const saveSkill = (api: Api, id: string, skill: string, body: Body<'PUT projects/:id/skills/:skill'>) =>
  call(api, 'PUT projects/:id/skills/:skill', { id, skill, body });
export const switchSkill = (api: Api, id: string, skill: string, enabled: boolean) =>
  call(api, 'PATCH projects/:id/skills/:skill', { id, skill, body: { enabled } });
export const restoreSkill = (
  api: Api,
  id: string,
  skill: string,
  body: Body<'POST projects/:id/skills/:skill/rollback'>,
) => call(api, 'POST projects/:id/skills/:skill/rollback', { id, skill, body });
export const deleteSkill = (api: Api, id: string, skill: string) =>
  call(api, 'DELETE projects/:id/skills/:skill', { id, skill });

export const fetchPlugins = (api: Api, id: string) => itemsOf(call(api, 'GET projects/:id/plugins', { id }));
export const installPlugin = (api: Api, id: string, body: Body<'POST projects/:id/plugins'>) =>
  call(api, 'POST projects/:id/plugins', { id, body });
export const removePlugin = (api: Api, id: string, name: string) =>
  call(api, 'DELETE projects/:id/plugins/:name', { id, name });

export const fetchMarketplaces = (api: Api) => itemsOf(call(api, 'GET marketplaces'));
export const addMarketplace = (api: Api, url: string) => call(api, 'POST marketplaces', { body: { url } });
export const upgradeMarketplace = (api: Api, id: string) => call(api, 'POST marketplaces/:id/upgrade', { id });
export const removeMarketplace = (api: Api, id: string) => call(api, 'DELETE marketplaces/:id', { id });
export const searchCatalogue = (api: Api, words: string, limit: number, cursor: string) =>
  call(api, 'GET plugins', { query: { q_hex: hex(words), limit, cursor } });
export const fetchPluginReview = (api: Api, id: string, name: string) =>
  call(api, 'GET marketplaces/:id/plugins/:name', { id, name });
