import type { Api } from './api.ts';
import { call, itemsOf } from './client.ts';

export const fetchHome = (api: Api) => call(api, 'GET home');
export const fetchEntityView = (api: Api, entity_id: string) =>
  call(api, 'GET home/entities/:entity_id', { entity_id });
export const fetchFindings = (api: Api) => itemsOf(call(api, 'GET home/findings'));
export const ignoreFinding = (api: Api, id: string) => call(api, 'POST home/findings/:id/ignore', { id });

export const fetchHomeChange = (api: Api, id: string) => call(api, 'GET home/changes/:id', { id });
export const fetchOutcome = (api: Api, id: string) => call(api, 'GET home/changes/:id/outcome', { id });
export const dismissFailure = (api: Api, id: string) => call(api, 'DELETE home/changes/:id/notice', { id });
