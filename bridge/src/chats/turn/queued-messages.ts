import type { ChatGptAccount } from '../../account/account.ts';
import type { Actor } from '../../contract/actor.ts';
import type { QueuedMessage, QueuedPatch } from '../../contract/compose.ts';
import { Refusal } from '../../contract/refusal.ts';
import type { Feed } from '../../events/feed.ts';
import type { Database } from '../../store/database.ts';
import type { Chats } from '../chats.ts';
import type { Transcript } from '../transcript/transcript.ts';
import { notRunning, type Steering } from './steering.ts';
import type { Terms, TurnRow, Turns } from './turns.ts';

interface Parts {
  db: Database;
  feed: Feed;
  account: ChatGptAccount;
  chats: Chats;
  turns: Turns;
  transcript: Transcript;
  steering: Steering;
}

const notQueued = () => new Refusal(409, 'turn_not_queued', 'This message is no longer waiting as it was.');

/** Messages that wait behind another turn of their chat, and can still be changed. */
export class QueuedMessages {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  list(chatId: string): QueuedMessage[] {
    const { chats, turns } = this.#parts;
    chats.row(chatId);
    return [...turns.open(), ...turns.held()].flatMap((turn) => (turn.chat_id === chatId && this.#present(turn)) || []);
  }

  /** The new text is the editor's, and is checked when its turn starts, even if the old text was sent anyway. */
  edit(id: string, { text, base_text }: QueuedPatch, actor: Actor): QueuedMessage {
    const { db, turns, transcript } = this.#parts;
    const message = this.#require(id);
    if (base_text !== undefined && base_text !== message.text) {
      throw new Refusal(409, 'stale', 'This message was changed meanwhile, so it was left as it is. Read it again.');
    }
    const sql = "UPDATE turns SET actor = :actor, terms = json_remove(terms, '$.overridden') WHERE id = :id";
    db.transaction(() => {
      db.run(sql, { id, actor: JSON.stringify(actor) });
      transcript.revise(transcript.promptOf(id).id, { text });
    });
    this.#announce(turns.row(id).chat_id);
    return { ...message, text };
  }

  remove(id: string): QueuedMessage {
    const message = this.#require(id);
    const { chat_id } = this.#parts.turns.row(id);
    this.#parts.db.run('DELETE FROM turns WHERE id = :id', { id });
    this.#announce(chat_id);
    return message;
  }

  /** It leaves the queue only once Codex has it, so a refusal loses nothing. */
  async steerNow(id: string, actor: Actor): Promise<QueuedMessage> {
    const { db, chats, turns, steering } = this.#parts;
    const message = this.#require(id);
    if (!message.can_steer) throw new Refusal(409, 'cannot_steer', 'This message has to wait for a turn of its own.');
    const { chat_id } = turns.row(id);
    const running = chats.get(chat_id).active_turn_id;
    if (!running) throw notRunning();
    await steering.steer(running, { text: message.text, idempotency_key: id }, actor, () => {
      if (this.#require(id).text !== message.text) throw notQueued();
    });
    db.run("DELETE FROM turns WHERE id = :id AND status = 'queued'", { id });
    this.#announce(chat_id);
    return message;
  }

  #require(id: string): QueuedMessage {
    const message = this.#present(this.#parts.turns.row(id));
    if (!message) throw notQueued();
    return message;
  }

  #present(turn: TurnRow): QueuedMessage | undefined {
    if (turn.status !== 'queued') return undefined;
    const prompt = this.#parts.transcript.promptOf(turn.id);
    if (prompt.kind !== 'user' || !prompt.queued) return undefined;
    const { account } = this.#parts;
    // Steering would put the text under the running turn's terms and account, and leave its files behind.
    const { origin, mode, policy }: Terms = JSON.parse(turn.terms);
    const hasFiles = Boolean(prompt.attachments?.length);
    const sameAccount = account.current.status === 'signed_in' && turn.account === account.acceptWork();
    const held = Boolean(turn.held);
    const can_steer = !held && origin.kind === 'chat' && !mode && !policy && !hasFiles && sameAccount;
    return { id: turn.id, text: prompt.text, can_steer, held };
  }

  #announce(chat_id: string): void {
    this.#parts.feed.publish({ type: 'queue.changed', chat_id });
    this.#parts.chats.announce(chat_id);
  }
}
