import type { Api } from './api.ts';
import { call } from './client.ts';

export const retryTurn = (api: Api, id: string) => call(api, 'POST turns/:id/retry', { id });
export const overrideBlock = (api: Api, id: string) => call(api, 'POST turns/:id/override', { id });
export const clearFlag = (api: Api, id: string) => call(api, 'DELETE chats/:id/flag', { id });
