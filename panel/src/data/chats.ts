import type { Api } from './api.ts';
import type { Chat, ChatPatch, NewChat, NewTurn, SequencedEvent, Steer } from './contract.ts';
import { LiveList } from './live-list.ts';

/** Most recently updated first. */
export class ChatList extends LiveList<Chat> {
  constructor(api: Api) {
    super(api, 'chats');
  }

  protected compare(a: Chat, b: Chat): number {
    return Date.parse(b.updated_at) - Date.parse(a.updated_at);
  }

  protected apply(event: SequencedEvent): void {
    if (event.type === 'chat.updated') this.upsert(event.chat);
  }
}

export const fetchChat = (api: Api, id: string) => api.get<Chat>(`chats/${id}`);
export const createChat = (api: Api, chat: NewChat) => api.send<Chat>('POST', 'chats', chat);
export const updateChat = (api: Api, id: string, patch: ChatPatch) => api.send<Chat>('PATCH', `chats/${id}`, patch);
export const startTurn = (api: Api, chatId: string, turn: NewTurn) => api.send('POST', `chats/${chatId}/turns`, turn);
export const steerTurn = (api: Api, id: string, message: Steer) => api.send('POST', `turns/${id}/steer`, message);
export const stopTurn = (api: Api, id: string) => api.send('POST', `turns/${id}/stop`);
