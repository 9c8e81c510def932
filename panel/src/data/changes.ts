import type { Api } from './api.ts';
import { type Body, call, hex, itemsOf } from './client.ts';
import type { Direction } from './contract.ts';

export const fetchChangedTurns = (api: Api, id: string) => itemsOf(call(api, 'GET chats/:id/changes', { id }));
export const fetchUncommitted = (api: Api, id: string) => call(api, 'GET chats/:id/uncommitted', { id });
export const fetchTurnChanges = (api: Api, id: string) => call(api, 'GET turns/:id/changes', { id });
export const fetchDiff = (api: Api, id: string, path: string, direction: Direction = 'redo') =>
  call(api, 'GET turns/:id/diff', { id, query: { path_hex: hex(path), direction } });
export const fetchReversal = (api: Api, id: string, direction: Direction) =>
  call(api, `GET turns/:id/${direction}`, { id });
export const reverseTurn = (api: Api, id: string, direction: Direction, body: Body<'POST turns/:id/undo'>) =>
  call(api, `POST turns/:id/${direction}`, { id, body });
