import type { Api } from './api.ts';
import { type Body, call, itemsOf } from './client.ts';

export const fetchQueue = (api: Api, id: string) => itemsOf(call(api, 'GET chats/:id/queue', { id }));
export const resumeQueue = (api: Api, id: string) => call(api, 'POST chats/:id/queue/resume', { id });
export const editQueued = (api: Api, id: string, body: Body<'PATCH queue/:id'>) =>
  call(api, 'PATCH queue/:id', { id, body });
export const steerQueued = (api: Api, id: string) => call(api, 'POST queue/:id/steer', { id });
export const removeQueued = (api: Api, id: string) => call(api, 'DELETE queue/:id', { id });
