import type { Api } from './api.ts';
import { type Body, call } from './client.ts';
import type { Chat, SequencedEvent } from './contract.ts';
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
    const wanted = { archived: false, ...filter };
    super((range) => call(api, 'GET chats', { query: { ...wanted, ...range } }));
    this.#filter = Object.entries(wanted);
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

export const fetchChat = (api: Api, id: string) => call(api, 'GET chats/:id', { id });
export const createChat = (api: Api, body: Body<'POST chats'>) => call(api, 'POST chats', { body });
export const updateChat = (api: Api, id: string, body: Body<'PATCH chats/:id'>) =>
  call(api, 'PATCH chats/:id', { id, body });
export const startTurn = (api: Api, id: string, body: Body<'POST chats/:id/turns'>) =>
  call(api, 'POST chats/:id/turns', { id, body });
export const steerTurn = (api: Api, id: string, body: Body<'POST turns/:id/steer'>) =>
  call(api, 'POST turns/:id/steer', { id, body });
export const stopTurn = (api: Api, id: string) => call(api, 'POST turns/:id/stop', { id });
