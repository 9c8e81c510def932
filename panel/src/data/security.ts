import type { Api } from './api.ts';
import { type Body, call, itemsOf } from './client.ts';

export const fetchGrants = (api: Api) => itemsOf(call(api, 'GET grants'));
export const addGrant = (api: Api, body: Body<'POST grants'>) => call(api, 'POST grants', { body });
export const revokeGrant = (api: Api, id: string) => call(api, 'DELETE grants/:id', { id });

export const fetchCheckup = (api: Api) => call(api, 'GET checkup');
export const fixCheck = (api: Api, id: string) => call(api, 'POST checkup/:id/fix', { id });
export const acknowledgeAudit = (api: Api) => call(api, 'POST audit/acknowledge');
export const fetchGuardianCost = (api: Api) => call(api, 'GET guardian');
