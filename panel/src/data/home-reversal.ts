import type { Api } from './api.ts';
import { call } from './client.ts';
import type { HomeUndo } from './contract.ts';

export type Way = 'undo' | 'redo';
export type LaterEdits = NonNullable<HomeUndo['later_edits']>;

export const fetchReversal = (api: Api, way: Way, id: string, later_edits: LaterEdits) =>
  call(api, `GET home/changes/:id/${way}`, { id, query: { later_edits } });
export const reverseChange = (api: Api, way: Way, id: string, body: HomeUndo) =>
  call(api, `POST home/changes/:id/${way}`, { id, body });
