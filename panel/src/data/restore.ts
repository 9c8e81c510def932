import type { Api } from './api.ts';
import { type Body, call } from './client.ts';

export const reviewRestore = (api: Api, body: Body<'POST restore/review'>) =>
  call(api, 'POST restore/review', { body });
