import type { Api } from './api.ts';
import { call } from './client.ts';

export const startSignIn = (api: Api) => call(api, 'POST account/login');
export const cancelSignIn = (api: Api) => call(api, 'DELETE account/login');
export const signOut = (api: Api) => call(api, 'POST account/logout');
