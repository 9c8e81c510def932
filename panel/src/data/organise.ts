import type { Api } from './api.ts';
import { type Body, call, hex, type Query } from './client.ts';
import { download } from './download.ts';
import type { Hass } from './hass.ts';

export const forkChat = (api: Api, id: string) => call(api, 'POST chats/:id/fork', { id });
export const deleteChat = (api: Api, id: string) => call(api, 'DELETE chats/:id', { id });
export const exportChat = (hass: Hass, id: string) => download(hass, 'GET chats/:id/export', { id });
export const searchChats = (api: Api, words: string, limit: number, cursor?: string) =>
  call(api, 'GET search', { query: { q_hex: hex(words), limit, cursor } });

export const fetchProjects = (api: Api, query?: Query<'GET projects'>) => call(api, 'GET projects', { query });
export const fetchProject = (api: Api, id: string) => call(api, 'GET projects/:id', { id });
export const createProject = (api: Api, body: Body<'POST projects'>) => call(api, 'POST projects', { body });
export const updateProject = (api: Api, id: string, body: Body<'PATCH projects/:id'>) =>
  call(api, 'PATCH projects/:id', { id, body });
export const deleteProjectAndChats = (api: Api, id: string) =>
  call(api, 'DELETE projects/:id', { id, query: { chats: 'delete' } });
