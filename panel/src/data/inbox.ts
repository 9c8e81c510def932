import type { Api } from './api.ts';
import { type Body, call, itemsOf } from './client.ts';

export const fetchApprovals = (api: Api) => itemsOf(call(api, 'GET approvals'));
export const decideApproval = (api: Api, id: string, body: Body<'POST approvals/:id'>) =>
  call(api, 'POST approvals/:id', { id, body });
export const fetchQuestions = (api: Api) => itemsOf(call(api, 'GET questions'));
export const answerQuestion = (api: Api, id: string, body: Body<'POST questions/:id'>) =>
  call(api, 'POST questions/:id', { id, body });
