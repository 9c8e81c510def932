import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type { Actor } from '../../contract/actor.ts';
import type { Mode, NewTurn, Turn, TurnStatus, TurnSummary } from '../../contract/chats.ts';
import type { Problem } from '../../contract/common.ts';
import type { Item } from '../../contract/items.ts';
import type { ToolPolicy } from '../../contract/policy.ts';
import { notFound, Refusal } from '../../contract/refusal.ts';
import type { Feed } from '../../events/feed.ts';
import type { Origin } from '../../gate/turn-context.ts';
import type { Database } from '../../store/database.ts';
import type { Chats } from '../chats.ts';
import type { Transcript } from '../transcript/transcript.ts';

const STOPPED: Problem = { code: 'stopped', message: 'This turn was stopped.' };

export interface TurnRow extends Omit<TurnSummary, 'error'> {
  position: number;
  /** JSON. */
  error: string | null;
  /** JSON. */
  actor: string;
  /** JSON. */
  terms: string;
  account: string | null;
  thread_id: string | null;
  codex_turn_id: string | null;
  /** 1 while it waits for a person to resume it. */
  held: number;
  /** Where its files lie, if its chat has moved since. */
  folder: string | null;
}

/** Where a turn came from, and how far that narrows what its chat allows. */
export interface Terms {
  origin: Origin;
  mode?: Mode;
  policy?: ToolPolicy;
  /** A JSON Schema that the model is to answer in. */
  outputSchema?: object;
  /** Its sender has seen why the message was blocked, and sent it anyway. */
  overridden?: boolean;
  /**
   * Nobody wrote its prompt: the Bridge goes on with an earlier turn, whose `policies` still hold, for the `round`th time
   * in a row. It tells the model `note`.
   */
  resumed?: { round: number; note: string; policies: ToolPolicy[] };
}

export interface Outcome {
  status: Exclude<TurnStatus, 'queued' | 'running' | 'waiting'>;
  problem?: Problem;
}

interface Parts {
  db: Database;
  feed: Feed;
  chats: Chats;
  transcript: Transcript;
}

export const keyConflict = () =>
  new Refusal(409, 'idempotency_conflict', 'This idempotency key was already used for a different message.');

export const attachmentsOf = (prompt: Item) => (prompt.kind === 'user' && prompt.attachments) || [];

/** The record of turns. Each change is stored first and then announced. */
export class Turns {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  add(
    chat_id: string,
    { text, attachments, idempotency_key }: NewTurn,
    actor: Actor,
    terms: Terms,
    account: string | null,
    folder: string | null,
  ): string {
    const { db, chats, transcript } = this.#parts;
    const id = randomUUID();
    const behindAnother = this.open().some((turn) => turn.chat_id === chat_id);
    db.transaction(() => {
      db.run(
        `INSERT INTO turns (id, chat_id, status, actor, terms, account, folder, idempotency_key, created_at)
         VALUES (:id, :chat_id, 'queued', :actor, :terms, :account, :folder, :key, :now)`,
        {
          id,
          chat_id,
          actor: JSON.stringify(actor),
          terms: JSON.stringify(terms),
          account,
          folder,
          key: idempotency_key ?? null,
          now: new Date().toISOString(),
        },
      );
      chats.notePrompt(chat_id, text.trim() || (attachments ?? []).join(', '));
      transcript.add(
        { id, chat_id },
        terms.resumed
          ? { kind: 'notice', level: 'info', code: 'carried_on', text }
          : { ...(behindAnother && { queued: true }), kind: 'user', text, ...(attachments?.length && { attachments }) },
      );
    });
    this.#announce(id);
    return id;
  }

  /** Finds the turn that an earlier copy of this request made. */
  repeatOf(chat_id: string, { text, attachments = [], idempotency_key: key }: NewTurn): string | undefined {
    const earlier = key === undefined ? undefined : this.withKey(chat_id, key);
    const prompt = earlier && this.#parts.transcript.promptOf(earlier);
    if (prompt && !isDeepStrictEqual([prompt.text, attachmentsOf(prompt)], [text, attachments])) {
      throw keyConflict();
    }
    return earlier;
  }

  withKey(chat_id: string, key: string): string | undefined {
    const sql = 'SELECT id FROM turns WHERE chat_id = :chat_id AND idempotency_key = :key';
    return this.#parts.db.get<{ id: string }>(sql, { chat_id, key })?.id;
  }

  /** Notes that it works in its chat's present workspace, where its attachments have these paths. */
  followChat(id: string, attachments: string[]): void {
    const { db, transcript } = this.#parts;
    db.transaction(() => {
      db.run('UPDATE turns SET folder = NULL WHERE id = :id', { id });
      transcript.revise(transcript.promptOf(id).id, attachments.length > 0 ? { attachments } : {});
    });
  }

  row(id: string): TurnRow {
    const row = this.#parts.db.get<TurnRow>('SELECT * FROM turns WHERE id = :id', { id });
    if (!row) throw notFound('turn');
    return row;
  }

  get(id: string): Turn {
    return { ...summaryOf(this.row(id)), text: this.#parts.transcript.answerOf(id) };
  }

  /** Turns that have not ended and are not held, oldest first. */
  open(): TurnRow[] {
    const sql = 'SELECT * FROM turns INDEXED BY open_turns WHERE ended_at IS NULL AND NOT held ORDER BY position';
    return this.#parts.db.all<TurnRow>(sql);
  }

  /** Turns that wait for a person to resume them, oldest first. */
  held(): TurnRow[] {
    const sql = 'SELECT * FROM turns INDEXED BY open_turns WHERE ended_at IS NULL AND held ORDER BY position';
    return this.#parts.db.all<TurnRow>(sql);
  }

  /** Holds back what people have queued behind a failed turn. Unattended work has nobody to resume it. */
  hold(chat_id: string, failed: string): void {
    const { db, feed, transcript } = this.#parts;
    const sql = `UPDATE turns SET held = 1 WHERE chat_id = :chat_id AND ended_at IS NULL AND NOT held AND id != :failed
      AND terms ->> '$.origin.kind' = 'chat' AND terms ->> '$.resumed' IS NULL RETURNING id`;
    db.transaction(() => {
      const held = db.all<{ id: string }>(sql, { chat_id, failed });
      for (const { id } of held) transcript.revise(transcript.promptOf(id).id, { queued: true });
      if (held.length > 0) feed.publish({ type: 'queue.changed', chat_id });
    });
  }

  release(chat_id: string, account: string | null): void {
    const sql = `UPDATE turns SET held = 0, account = coalesce(:account, account)
      WHERE chat_id = :chat_id AND ended_at IS NULL AND held RETURNING id`;
    for (const { id } of this.#parts.db.all<{ id: string }>(sql, { chat_id, account })) this.#announce(id);
  }

  /** The message that a restart cut short, if that is how the chat's last turn in Codex ended. */
  cutShort(chat_id: string): string | undefined {
    const sql = `SELECT turns.id, turns.status FROM items JOIN turns ON turns.id = items.turn_id
      WHERE items.chat_id = :chat_id AND codex_turn_id IS NOT NULL ORDER BY items.position DESC LIMIT 1`;
    const last = this.#parts.db.get<Pick<TurnRow, 'id' | 'status'>>(sql, { chat_id });
    return last?.status === 'interrupted' ? this.#parts.transcript.unfinishedOf(last.id) : undefined;
  }

  /** The latest whole messages that Codex had under this account or in this thread, oldest first. */
  said(chat_id: string, account: string, thread_id: string, limit: number) {
    const sql = `SELECT items.id, codex_turn_id FROM items JOIN turns ON turns.id = items.turn_id
      WHERE items.chat_id = :chat_id AND kind IN ('user', 'assistant', 'proposed_plan') AND items.status = 'completed'
        AND details ->> 'unread' IS NULL AND codex_turn_id IS NOT NULL AND (account = :account OR thread_id = :thread_id)
      ORDER BY items.position DESC LIMIT :limit`;
    const values = { chat_id, account, thread_id, limit };
    return this.#parts.db.all<{ id: string; codex_turn_id: string }>(sql, values).reverse();
  }

  setStatus(id: string, status: 'running' | 'waiting'): void {
    const sql = 'UPDATE turns SET status = :status WHERE id = :id AND ended_at IS NULL';
    if (this.#parts.db.run(sql, { id, status })) this.#announce(id);
  }

  bindCodexTurn(id: string, thread_id: string, codex_turn_id: string, account: string): void {
    this.#parts.db.run(
      'UPDATE turns SET thread_id = :thread_id, codex_turn_id = :codex_turn_id, account = :account WHERE id = :id',
      { id, thread_id, codex_turn_id, account },
    );
  }

  end(id: string, { status, problem }: Outcome): void {
    const { db, transcript } = this.#parts;
    const turn = this.row(id);
    const showsItsEnd = transcript.closeTurn(id);
    transcript.dequeue(id);
    if (problem) transcript.notice(turn, status === 'interrupted' ? 'warning' : 'error', problem);
    else if (status === 'stopped' && turn.status !== 'queued' && !showsItsEnd) transcript.notice(turn, 'info', STOPPED);
    db.run('UPDATE turns SET status = :status, error = :error, ended_at = :now WHERE id = :id', {
      id,
      status,
      error: problem ? JSON.stringify(problem) : null,
      now: new Date().toISOString(),
    });
    this.#announce(id);
  }

  #announce(id: string): void {
    const turn = summaryOf(this.row(id));
    this.#parts.feed.publish({ type: 'turn.updated', turn });
    this.#parts.chats.announce(turn.chat_id);
  }
}

function summaryOf({ id, chat_id, status, error, created_at, ended_at }: TurnRow): TurnSummary {
  return { id, chat_id, status, error: error ? JSON.parse(error) : null, created_at, ended_at };
}
