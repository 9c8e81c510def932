import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Page, PageQuery, Problem } from '../../contract/common.ts';
import type { Item, ItemContent, ItemList, ItemStatus, ItemsQuery, TurnCost } from '../../contract/items.ts';
import { notFound } from '../../contract/refusal.ts';
import type { Feed } from '../../events/feed.ts';
import type { Database } from '../../store/database.ts';
import { pageOf } from '../../store/paging.ts';
import { TextStream } from './text-stream.ts';

export interface TurnRef {
  id: string;
  chat_id: string;
}

type ItemRow = Pick<Item, 'id' | 'chat_id' | 'turn_id' | 'position' | 'status' | 'kind' | 'text' | 'created_at'> & {
  codex_item_id: string | null;
  details: string;
};

const columnsOf = ({ kind, text, ...details }: ItemContent) => ({ kind, text, details: JSON.stringify(details) });

/** The items of every chat. The database holds whole items; text that is still arriving lives in the spool. */
export class Transcript {
  readonly #db: Database;
  readonly #feed: Feed;
  readonly #spool: string;
  readonly #streams = new Map<string, TextStream>();

  constructor(db: Database, feed: Feed, spoolFolder: string) {
    this.#db = db;
    this.#feed = feed;
    this.#spool = spoolFolder;
  }

  add(turn: TurnRef, content: ItemContent, status: ItemStatus = 'completed', source: string | null = null): string {
    const id = randomUUID();
    this.#db.run(
      `INSERT INTO items (id, chat_id, turn_id, codex_item_id, status, kind, text, details, created_at)
       VALUES (:id, :chat, :turn, :source, :status, :kind, :text, :details, :now)`,
      { id, chat: turn.chat_id, turn: turn.id, source, status, ...columnsOf(content), now: new Date().toISOString() },
    );
    this.#announce(id);
    return id;
  }

  notice(turn: TurnRef, level: 'info' | 'warning' | 'error', { code, message }: Problem): void {
    this.add(turn, { kind: 'notice', level, code, text: message });
  }

  /** For what stays true from turn to turn, and would otherwise be repeated in each. */
  warnOnce(turn: TurnRef, problem: Problem): void {
    const sql = "SELECT 1 FROM items WHERE chat_id = :chat AND kind = 'notice' AND text = :text";
    if (!this.#db.get(sql, { chat: turn.chat_id, text: problem.message })) this.notice(turn, 'warning', problem);
  }

  /** Adds to a running item's text. `fail` hears of text that could not be saved, and so was not published. */
  append(id: string, text: string, fail: (error: unknown) => void): void {
    let stream = this.#streams.get(id);
    if (!stream) {
      const { chat_id, text: start } = this.row(id);
      stream = new TextStream(join(this.#spool, id), start, {
        publish: (offset, text) => this.#feed.publish({ type: 'item.delta', chat_id, item_id: id, offset, text }),
        fail,
      });
      this.#streams.set(id, stream);
    }
    stream.append(text);
  }

  /** Stores an item's last state. Without `content`, or with no text in it, the item keeps what was streamed. */
  finish(id: string, status: ItemStatus, content?: ItemContent): void {
    const spoolFile = join(this.#spool, id);
    const row = this.row(id);
    const stream = this.#streams.get(id);
    const streamed = stream?.close() ?? row.text + (existsSync(spoolFile) ? readFileSync(spoolFile, 'utf8') : '');
    this.#streams.delete(id);
    const { text, details } = content ? columnsOf(content) : { ...row, text: '' };
    const sql = 'UPDATE items SET status = :status, text = :text, details = :details WHERE id = :id';
    this.#db.run(sql, { id, status, text: text || streamed, details });
    rmSync(spoolFile, { force: true });
    this.#announce(id);
  }

  /** Ends whatever the turn left running, also after a crash, and says whether there was anything. */
  closeTurn(turn: string): boolean {
    const sql = "SELECT id FROM items WHERE turn_id = :turn AND status = 'running'";
    const running = this.#db.all<{ id: string }>(sql, { turn });
    for (const { id } of running) this.finish(id, 'interrupted');
    return running.length > 0;
  }

  /** Changes a message that Codex has not had yet. */
  revise(id: string, change: { text?: string; attachments?: string[]; queued?: boolean; unread?: undefined }): void {
    const row = this.row(id);
    const { text = row.text, ...details } = { ...JSON.parse(row.details), ...change };
    const sql = 'UPDATE items SET text = :text, details = :details WHERE id = :id';
    this.#db.run(sql, { id, text, details: JSON.stringify(details) });
    this.#announce(id);
  }

  noteCost(turn: string, cost: TurnCost): void {
    const { id } = this.#ofKind(turn, 'assistant').at(-1) ?? this.promptOf(turn);
    const sql = "UPDATE items SET details = json_set(details, '$.cost', json(:cost)) WHERE id = :id";
    this.#db.run(sql, { id, cost: JSON.stringify(cost) });
    this.#announce(id);
  }

  /** Shows a turn's prompt in the transcript, if it was waiting in the queue. */
  dequeue(turn: string): void {
    const [prompt] = this.#ofKind(turn, 'user');
    if (prompt?.queued) this.revise(prompt.id, { queued: false });
  }

  /** Keeps a prompt that waited in the queue next to its answer. */
  moveToEnd({ id, chat_id, position }: Item): void {
    if (!this.#db.get('SELECT 1 FROM items WHERE chat_id = :chat_id AND position > :position', { chat_id, position })) {
      return;
    }
    this.#db.run('UPDATE items SET position = (SELECT max(position) + 1 FROM items) WHERE id = :id', { id });
    this.#announce(id);
  }

  row(id: string): ItemRow {
    const row = this.#db.get<ItemRow>('SELECT * FROM items WHERE id = :id', { id });
    if (!row) throw notFound('item');
    return row;
  }

  /** In a turn that the Bridge began, it is the notice that says so, and any message only steers. */
  promptOf(turn: string): Item {
    const notice = this.#ofKind(turn, 'notice').find((item) => item.kind === 'notice' && item.code === 'carried_on');
    const prompt = notice ?? this.#ofKind(turn, 'user')[0];
    if (!prompt) throw notFound('prompt');
    return prompt;
  }

  /** An unfinished message with another after it broke off and was retried, so it would read as a repeat. */
  answerOf(turn: string): string {
    const spoken = [...this.#ofKind(turn, 'assistant'), ...this.#ofKind(turn, 'proposed_plan')];
    const said = spoken.filter(({ text }) => text).sort((a, b) => a.position - b.position);
    const kept = said.filter((item) => item.status === 'completed' || item === said.at(-1));
    return kept.map(({ text }) => text).join('\n\n');
  }

  /** Codex's last message, without what it said along the way. */
  lastAnswerOf(turn: string): string {
    return this.#ofKind(turn, 'proposed_plan').at(-1)?.text || (this.#ofKind(turn, 'assistant').at(-1)?.text ?? '');
  }

  /** Whether the turn got further than words, so that running it again could do something twice. */
  hasActed(turn: string): boolean {
    const sql =
      "SELECT 1 FROM items WHERE turn_id = :turn AND kind NOT IN ('user', 'notice', 'reasoning', 'assistant')";
    return !!this.#db.get(sql, { turn });
  }

  unfinishedOf(turn: string): string | undefined {
    const last = this.#ofKind(turn, 'assistant').at(-1);
    return last?.status === 'interrupted' ? last.text : undefined;
  }

  /** The newest page, in reading order. Its cursor leads to older ones. */
  list(chat: string, query: PageQuery): Page<Item> {
    const sql = 'SELECT * FROM items WHERE chat_id = :chat AND position < :before ORDER BY position DESC LIMIT :limit';
    const page = pageOf(
      query,
      (range) => this.#db.all<ItemRow>(sql, { chat, ...range }),
      (row) => row.position,
    );
    return { ...page, items: page.items.reverse().map((row) => this.#present(row)) };
  }

  /** A page anywhere in the chat, with the way to older and to newer items. */
  window(chat: string, { after, around, ...query }: ItemsQuery): Omit<ItemList, 'seq'> {
    let page: Page<Item>;
    if (around === undefined && after === undefined) page = this.list(chat, query);
    else {
      const middle = around === undefined ? undefined : this.row(around);
      if (middle && middle.chat_id !== chat) throw notFound('item');
      const start = middle ? middle.position - 1 : (after ?? 0);
      const later = this.#positionsAfter(chat, start, middle ? Math.ceil(query.limit / 2) : query.limit);
      const cursor = String((later.at(-1) ?? start) + 1);
      page = this.list(chat, { cursor, limit: middle ? query.limit : later.length });
    }
    const last = page.items.at(-1);
    return { ...page, has_newer: last !== undefined && this.#positionsAfter(chat, last.position, 1).length > 0 };
  }

  #positionsAfter(chat: string, start: number, limit: number): number[] {
    const sql = 'SELECT position FROM items WHERE chat_id = :chat AND position > :start ORDER BY position LIMIT :limit';
    return this.#db.all<{ position: number }>(sql, { chat, start, limit }).map(({ position }) => position);
  }

  #ofKind(turn: string, kind: Item['kind']): Item[] {
    const sql = 'SELECT * FROM items WHERE turn_id = :turn AND kind = :kind ORDER BY position';
    return this.#db.all<ItemRow>(sql, { turn, kind }).map((row) => this.#present(row));
  }

  #announce(id: string): void {
    this.#feed.publish({ type: 'item.updated', item: this.#present(this.row(id)) });
  }

  #present({ codex_item_id, details, ...item }: ItemRow): Item {
    return { ...JSON.parse(details), ...item, text: this.#streams.get(item.id)?.published ?? item.text };
  }
}
