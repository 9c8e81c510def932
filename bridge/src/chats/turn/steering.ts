import type { Audit } from '../../audit/audit.ts';
import type { Thread } from '../../codex/thread.ts';
import type { Actor } from '../../contract/actor.ts';
import type { Steer } from '../../contract/compose.ts';
import { Refusal } from '../../contract/refusal.ts';
import type { MessageCheck } from '../../gate/guardian/message-check.ts';
import type { TurnContext } from '../../gate/turn-context.ts';
import type { Database } from '../../store/database.ts';
import type { Transcript } from '../transcript/transcript.ts';
import type { Skills } from './skills.ts';
import { keyConflict, type Turns } from './turns.ts';

interface Parts {
  db: Database;
  audit: Audit;
  turns: Turns;
  transcript: Transcript;
  skills: Skills;
  checkMessage: MessageCheck;
}

interface Target {
  thread: Thread;
  context: TurnContext;
}

export const notRunning = () =>
  new Refusal(409, 'turn_not_running', 'Codex is not working on that any more. Send this as a new message.');

/** Adds a message to a turn that is running. */
export class Steering {
  readonly #parts: Parts;
  readonly #targets = new Map<string, PromiseWithResolvers<Target | undefined>>();
  readonly #lastByTurn = new Map<string, Promise<unknown>>();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Call the result once Codex has started the turn. Messages that come sooner wait for that. */
  expect(turnId: string, ended: AbortSignal): (target: Target) => void {
    const target = Promise.withResolvers<Target | undefined>();
    this.#targets.set(turnId, target);
    ended.addEventListener('abort', () => {
      target.resolve(undefined);
      this.#targets.delete(turnId);
    });
    return target.resolve;
  }

  /** One at a time, so messages keep their order and a repeat finds its first copy. `confirm` may still refuse. */
  steer(turnId: string, request: Steer, actor: Actor, confirm?: () => void): Promise<void> {
    const delivery = Promise.resolve(this.#lastByTurn.get(turnId)).then(() =>
      this.#deliver(turnId, request, actor, confirm),
    );
    const settled = delivery.catch(() => {});
    this.#lastByTurn.set(turnId, settled);
    settled.then(() => this.#lastByTurn.get(turnId) === settled && this.#lastByTurn.delete(turnId));
    return delivery;
  }

  /** Gives a thread the messages that earlier turns ended without reading. Another account's are not passed on. */
  async catchUp({ thread, context }: Target, account: string): Promise<void> {
    const { db, transcript, skills } = this.#parts;
    const sql = `SELECT items.id, text, account FROM items INDEXED BY unread_items JOIN turns ON turns.id = turn_id
      WHERE items.chat_id = :chat AND details ->> 'unread' ORDER BY items.position`;
    for (const item of db.all<Record<'id' | 'text' | 'account', string>>(sql, { chat: context.chatId })) {
      if (item.account === account) {
        const { message } = await skills.resolve(item.text, context);
        await thread.recall([{ role: 'user', text: message.text }]);
      }
      transcript.revise(item.id, { unread: undefined });
    }
  }

  async #deliver(turnId: string, { text, idempotency_key }: Steer, actor: Actor, confirm?: () => void) {
    const { db, audit, turns, transcript, skills, checkMessage } = this.#parts;
    const turn = turns.row(turnId);
    const source = idempotency_key ? `steer:${idempotency_key}` : null;
    const sql = 'SELECT text FROM items WHERE turn_id = :turnId AND codex_item_id = :source';
    const earlier = db.get<{ text: string }>(sql, { turnId, source });
    if (earlier && earlier.text !== text) throw keyConflict();
    if (earlier) return;

    const target = await this.#targets.get(turnId)?.promise;
    if (!target) throw notRunning();
    const context = { ...target.context, actor };
    let item: string | undefined;
    let unread = true;
    // Codex may read it before it answers the request.
    const onRead = () => {
      unread = false;
      if (item) transcript.revise(item, { unread: undefined });
    };
    try {
      await checkMessage(text, context);
      const { message } = await skills.resolve(text, context);
      confirm?.();
      if (context.signal.aborted || !(await target.thread.steer(message, onRead))) throw notRunning();
    } catch (error) {
      throw context.signal.aborted ? notRunning() : error;
    }
    item = transcript.add(turn, { kind: 'user', text, ...(unread && { unread }) }, 'completed', source);
    audit.note({ actor, chat_id: turn.chat_id, action: 'turn.steer', subject: turnId });
  }
}
