import type { Api } from './api.ts';
import type { Chat, ChatPatch, NewChat, NewTurn, SequencedEvent, Steer } from './contract.ts';
import { LiveList } from './live-list.ts';

export interface ChatFilter {
  project_id?: string;
  pinned?: boolean;
  archived?: boolean;
}

/** Most recently updated first. */
export class ChatList extends LiveList<Chat> {
  readonly #filter: [string, unknown][];
  #shown: Chat | undefined;

  constructor(api: Api, filter: ChatFilter = {}) {
    const entries = Object.entries({ archived: false, ...filter });
    super(api, `chats?${entries.map((entry) => entry.join('=')).join('&')}`);
    this.#filter = entries;
  }

  /** Remembers the chat on screen, which may be archived or far down the list. */
  show(chat: Chat | undefined): void {
    this.#shown = chat;
    this.notify();
  }

  known(id: string | undefined): Chat | undefined {
    return this.#shown?.id === id ? this.#shown : this.find(id);
  }

  protected compare(a: Chat, b: Chat): number {
    return Date.parse(b.updated_at) - Date.parse(a.updated_at);
  }

  protected apply(event: SequencedEvent): void {
    if (event.type === 'chat.deleted') this.drop(event.chat_id);
    if (event.type !== 'chat.updated') return;
    const { chat } = event;
    if (this.#filter.every(([name, value]) => chat[name as keyof Chat] === value)) this.upsert(chat);
    else this.drop(chat.id);
  }
}

export const fetchChat = (api: Api, id: string) => api.get<Chat>(`chats/${id}`);
export const createChat = (api: Api, chat: NewChat) => api.send<Chat>('POST', 'chats', chat);
export const updateChat = (api: Api, id: string, patch: ChatPatch) => api.send<Chat>('PATCH', `chats/${id}`, patch);
export const startTurn = (api: Api, chatId: string, turn: NewTurn) => api.send('POST', `chats/${chatId}/turns`, turn);
export const steerTurn = (api: Api, id: string, message: Steer) => api.send('POST', `turns/${id}/steer`, message);
export const stopTurn = (api: Api, id: string) => api.send('POST', `turns/${id}/stop`);
