import type { Api } from './api.ts';
import { type Body, call, itemsOf } from './client.ts';

export const fetchHealth = (api: Api) => call(api, 'GET health');
export const fetchCapabilities = (api: Api) => call(api, 'GET capabilities');
export const fetchSettings = (api: Api) => call(api, 'GET settings');
export const updateSettings = (api: Api, body: Body<'PATCH settings'>) => call(api, 'PATCH settings', { body });
export const fetchTools = (api: Api) => itemsOf(call(api, 'GET tools'));
export const fetchBudget = (api: Api) => call(api, 'GET budget');
export const fetchWorkers = (api: Api) => call(api, 'GET workers');
export const recoverWorkers = (api: Api) => call(api, 'POST workers/recover');
