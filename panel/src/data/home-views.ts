import type { Api } from './api.ts';
import { call } from './client.ts';

export const fetchChangedViews = (api: Api, id: string) => call(api, 'GET home/changes/:id/views', { id });
