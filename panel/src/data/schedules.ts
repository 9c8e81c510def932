import type { Api } from './api.ts';
import { type Body, call, itemsOf } from './client.ts';

export const fetchSchedules = (api: Api) => itemsOf(call(api, 'GET schedules'));
export const fetchSchedule = (api: Api, id: string) => call(api, 'GET schedules/:id', { id });
export const createSchedule = (api: Api, body: Body<'POST schedules'>) => call(api, 'POST schedules', { body });
export const updateSchedule = (api: Api, id: string, body: Body<'PATCH schedules/:id'>) =>
  call(api, 'PATCH schedules/:id', { id, body });
export const deleteSchedule = (api: Api, id: string) => call(api, 'DELETE schedules/:id', { id });
export const previewTiming = (api: Api, body: Body<'POST schedules/preview'>) =>
  call(api, 'POST schedules/preview', { body });
export const pauseSchedule = (api: Api, id: string) => call(api, 'POST schedules/:id/pause', { id });
export const resumeSchedule = (api: Api, id: string) => call(api, 'POST schedules/:id/resume', { id });
export const runSchedule = (api: Api, id: string) => call(api, 'POST schedules/:id/run', { id });
export const pauseAllSchedules = (api: Api) => call(api, 'POST schedules/pause-all');
export const resumeAllSchedules = (api: Api) => call(api, 'POST schedules/resume-all');

export const fetchRuns = (api: Api, id: string, limit: number) =>
  call(api, 'GET schedules/:id/runs', { id, query: { limit } });
export const fetchRun = (api: Api, id: string) => call(api, 'GET schedule-runs/:id', { id });
export const dismissRun = (api: Api, id: string) => call(api, 'POST schedule-runs/:id/dismiss', { id });
