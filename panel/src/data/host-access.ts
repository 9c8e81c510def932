import type { Api } from './api.ts';
import { type Body, call } from './client.ts';
import type { HostSelection } from './contract.ts';

export const fetchHostStatus = (api: Api) => call(api, 'GET host');
export const pairHost = (api: Api, slug: string) => call(api, 'POST host/pairing', { body: { slug } });
export const unpairHost = (api: Api) => call(api, 'DELETE host/pairing');
export const allowHost = (api: Api, warning_id: string) => call(api, 'POST host/grant', { body: { warning_id } });
export const revokeHost = (api: Api) => call(api, 'DELETE host/grant');
export const addHostSelection = (api: Api, body: Body<'POST host/selections'>) =>
  call(api, 'POST host/selections', { body });
export const removeHostSelection = (api: Api, kind: HostSelection['kind'], id: string) =>
  call(api, 'DELETE host/selections/:kind/:id', { kind, id });
