import type { Api } from './api.ts';
import { type Body, call, itemsOf } from './client.ts';

export const fetchNotes = (api: Api) => itemsOf(call(api, 'GET notes'));
export const addNote = (api: Api, body: Body<'POST notes'>) => call(api, 'POST notes', { body });
export const editNote = (api: Api, id: string, body: Body<'PATCH notes/:id'>) =>
  call(api, 'PATCH notes/:id', { id, body });
export const deleteNote = (api: Api, id: string) => call(api, 'DELETE notes/:id', { id });
