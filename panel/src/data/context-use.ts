import type { Api } from './api.ts';
import { call } from './client.ts';

export const fetchContextUse = (api: Api, id: string) => call(api, 'GET chats/:id/context', { id });
