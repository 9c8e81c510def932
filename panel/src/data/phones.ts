import type { Api } from './api.ts';
import { call, itemsOf } from './client.ts';

export const fetchPhones = (api: Api) => itemsOf(call(api, 'GET phones'));
export const testPhone = (api: Api, id: string) => call(api, 'POST phones/:id/test', { id });
