import type { Chats } from '../chats/chats.ts';
import type { Organiser } from '../chats/organiser.ts';
import type { Removal } from '../chats/removal.ts';
import { isTakenUp } from '../chats/taken-up.ts';
import type { Actor } from '../contract/actor.ts';
import type { NewChat } from '../contract/chats.ts';
import type { Database } from '../store/database.ts';

/** A chat to make for one run. */
export interface OwnChat {
  settings: NewChat;
  title?: string;
  /** Told at once, so that the chat can be discarded whatever fails next. */
  made(chatId: string): void;
}

interface Parts {
  db: Database;
  chats: Chats;
  organiser: Organiser;
  removal: Removal;
}

/** The chats that are made for runs, and go with them. */
export class OwnChats {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  async make({ settings, title, made }: OwnChat, actor: Actor): Promise<string> {
    const { id } = await this.#parts.chats.create(settings, actor);
    made(id);
    if (title !== undefined) await this.#parts.organiser.update(id, { title }, actor);
    return id;
  }

  /** Deletes the chat, unless someone has taken it up. */
  async discard(chatId: string): Promise<'gone' | 'kept'> {
    const { db, chats, removal } = this.#parts;
    if (isTakenUp(db, chatId)) return 'kept';
    if (chats.lastUsed(chatId)) await removal.deleteChat(chatId, 'bridge');
    return 'gone';
  }
}
