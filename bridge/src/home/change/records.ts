import { isDeepStrictEqual } from 'node:util';
import type { Page, PageQuery, Problem } from '../../contract/common.ts';
import type { HomeChange, HomeChangeSummary } from '../../contract/home-changes.ts';
import type { ChangeRehearsal } from '../../contract/home-rehearsal.ts';
import type { ChangedViews } from '../../contract/home-views.ts';
import { notFound } from '../../contract/refusal.ts';
import type { Feed } from '../../events/feed.ts';
import type { Database } from '../../store/database.ts';
import type { Schema } from '../../store/migrate.ts';
import { pageOf } from '../../store/paging.ts';
import { type Keeping, KeptScenarios } from '../rehearse/kept.ts';
import type { PlannedCall } from './calls/run.ts';
import type { Resumption } from './conversations.ts';
import type { Move, Side, Step } from './steps.ts';

export const homeChangesSchema: Schema = {
  feature: 'home_changes',
  migrations: [
    `CREATE TABLE home_changes (
       seq INTEGER PRIMARY KEY,
       id TEXT NOT NULL UNIQUE,
       chat_id TEXT NOT NULL,
       turn_id TEXT NOT NULL,
       summary TEXT NOT NULL,
       status TEXT NOT NULL,
       problem TEXT NOT NULL DEFAULT 'null',
       titles TEXT NOT NULL,
       created_at TEXT NOT NULL,
       expires_at TEXT NOT NULL,
       decided_at TEXT,
       decided_by TEXT,
       notice TEXT,
       hash TEXT NOT NULL,
       items TEXT NOT NULL,
       steps TEXT NOT NULL,
       journal TEXT NOT NULL DEFAULT 'null'
     ) STRICT;
     CREATE INDEX home_changes_by_status ON home_changes (status, decided_at);
     CREATE INDEX home_changes_by_chat ON home_changes (chat_id);
     CREATE INDEX home_changes_noticed ON home_changes (notice) WHERE notice = 'shown'`,
    `ALTER TABLE home_changes ADD COLUMN progress TEXT NOT NULL DEFAULT '[]'`,
    `ALTER TABLE home_changes ADD COLUMN rehearsal TEXT NOT NULL DEFAULT 'null';
     CREATE TABLE home_scenarios (
       seq INTEGER PRIMARY KEY,
       change_id TEXT NOT NULL,
       place INTEGER NOT NULL,
       item TEXT NOT NULL,
       scenarios TEXT NOT NULL
     ) STRICT;
     CREATE INDEX home_scenarios_by_item ON home_scenarios (item)`,
    `ALTER TABLE home_changes ADD COLUMN views TEXT NOT NULL DEFAULT 'null'`,
    `ALTER TABLE home_changes ADD COLUMN sequel TEXT NOT NULL DEFAULT 'null';
     ALTER TABLE home_changes ADD COLUMN sequel_open INTEGER NOT NULL DEFAULT 0;
     ALTER TABLE home_changes ADD COLUMN particulars TEXT NOT NULL DEFAULT '{}';
     CREATE INDEX home_changes_open_sequels ON home_changes (seq) WHERE sequel_open`,
  ],
};

/** What the rehearsal and the review of a proposal leave to be stored with it. */
export interface Proof {
  rehearsal: ChangeRehearsal | null;
  keepings: Keeping[];
  views?: ChangedViews | null;
}

/** What is to follow an approval. */
export interface Sequel {
  calls: PlannedCall[];
  resumption: Resumption | undefined;
}

type Particulars = Pick<HomeChangeSummary, 'calls' | 'left_out' | 'carry_on' | 'answered'>;

export type Way = 'apply' | 'undo' | 'redo';

/** What is under way. With a `failure`, the moves are being taken back. */
export interface Journal {
  moves: Move[];
  failure: Problem | null;
  /** Release 0.1.0 wrote none. */
  way?: Way;
  /** How many moves are known to have been made, and how many can have been. */
  written?: number;
  reached?: number;
}

/** What has become of one item. */
interface Progress {
  /** Where the Bridge last put it. */
  at?: Side | undefined;
  /** What its kind noted as it left the other side. */
  seen?: unknown;
  /** The values of its helpers, as its last move sealed them. */
  valuesSeen?: string | undefined;
  /** In place of the proposed one, once it was moved over somebody's edit. */
  step?: Step | undefined;
}

type Json = 'problem' | 'titles' | 'particulars';
type Status = HomeChangeSummary['status'];
type Row = Omit<HomeChangeSummary, Json> & Record<Json, string> & { seq: number };

const SUMMARY =
  'seq, id, chat_id, turn_id, summary, status, problem, titles, created_at, expires_at, decided_at, decided_by, particulars';

const summaryOf = ({ seq, problem, titles, particulars, ...row }: Row): HomeChangeSummary => ({
  ...row,
  ...JSON.parse(particulars),
  problem: JSON.parse(problem),
  titles: JSON.parse(titles),
});

/** Proposals and changes as they are stored. */
export class Records {
  readonly kept: KeptScenarios;
  readonly #db: Database;
  readonly #feed: Feed;

  constructor(db: Database, feed: Feed) {
    this.kept = new KeptScenarios(db);
    this.#db = db;
    this.#feed = feed;
  }

  add(change: HomeChange, steps: Step[], { rehearsal, keepings, views = null }: Proof, sequel: Sequel | null): void {
    const { titles, items, problem, calls, carry_on, left_out, answered, ...row } = change;
    const particulars: Particulars = { calls, carry_on };
    const texts = Object.entries({ titles, items, steps, rehearsal, views, sequel, particulars }).map(
      ([name, value]) => [name, JSON.stringify(value)],
    );
    this.#db.transaction(() => {
      this.#db.run(
        `INSERT INTO home_changes
           (id, chat_id, turn_id, summary, status, titles, created_at, expires_at, hash, items, steps, rehearsal, views,
            sequel, particulars)
         VALUES
           (:id, :chat_id, :turn_id, :summary, :status, :titles, :created_at, :expires_at, :hash, :items, :steps, :rehearsal,
            :views, :sequel, :particulars)`,
        { ...row, ...Object.fromEntries(texts) },
      );
      this.kept.store(change.id, keepings);
      this.#announce(change.id);
    });
  }

  get(id: string): HomeChange {
    const sql = `SELECT ${SUMMARY}, hash, items FROM home_changes WHERE id = :id`;
    const row = this.#db.get<Row & { hash: string; items: string }>(sql, { id });
    if (!row) throw notFound('change');
    return { ...summaryOf(row), hash: row.hash, items: JSON.parse(row.items) };
  }

  has(id: string): boolean {
    return this.#db.get('SELECT 1 FROM home_changes WHERE id = :id', { id }) !== undefined;
  }

  /** In the order of the change's items. A call has none. */
  stepsOf(id: string): Step[] {
    return JSON.parse(this.#text('steps', id));
  }

  /** Each item that was not left out, with its step as it stands. */
  progressOf(id: string) {
    const { status, titles, left_out: leftOut = [] } = this.get(id);
    const progress = this.#progress(id);
    return this.stepsOf(id).flatMap((proposed, index) => {
      if (leftOut.includes(index)) return [];
      const {
        at = status === 'applied' ? 'after' : 'before',
        seen,
        valuesSeen,
        step = proposed,
      } = progress[index] ?? {};
      return [{ index, title: titles[index] ?? '', step, at, seen, valuesSeen }];
    });
  }

  /** Ends a batch that started `from` one side, and of which `moved` is in effect. */
  settle(id: string, status: Status, problem: Problem | null, from: Side, moved: Move[]): void {
    const [steps, known] = [this.stepsOf(id), this.#progress(id)];
    const progress = steps.map((_, index): Progress => ({ at: from, ...known[index] }));
    for (const { index = -1, step, to, left, values } of moved) {
      progress[index] = {
        at: to,
        seen: left,
        valuesSeen: values,
        step: isDeepStrictEqual(step, steps[index]) ? undefined : step,
      };
    }
    this.#end(id, status, problem, moved.some(({ index }) => index === undefined) ? [] : progress);
  }

  /** Ends a batch of which any part may be in place. */
  settleUnknown(id: string, problem: Problem): void {
    this.#end(
      id,
      'applied',
      problem,
      this.#progress(id).map((each) => ({ ...each, at: undefined })),
    );
  }

  rehearsalOf(id: string): ChangeRehearsal | null {
    return JSON.parse(this.#text('rehearsal', id));
  }

  viewsOf(id: string): ChangedViews {
    return JSON.parse(this.#text('views', id)) ?? { items: [], more: 0 };
  }

  sequelOf(id: string): Sequel | null {
    return JSON.parse(this.#text('sequel', id));
  }

  journalOf(id: string): Journal | null {
    return JSON.parse(this.#text('journal', id));
  }

  page(query: PageQuery, chatId?: string): Page<HomeChangeSummary> {
    const ofChat = chatId ? 'AND chat_id = :chatId' : '';
    const sql = `SELECT ${SUMMARY} FROM home_changes WHERE seq < :before ${ofChat} ORDER BY seq DESC LIMIT :limit`;
    const select = (range: object) => this.#db.all<Row>(sql, { ...range, chatId: chatId ?? null });
    const page = pageOf(query, select, (row) => row.seq);
    return { ...page, items: page.items.map(summaryOf) };
  }

  withStatus(status: Status): HomeChangeSummary[] {
    return this.#where('status = :status', { status });
  }

  /** Newest first. */
  lastDecided(chatId: string, limit: number): HomeChangeSummary[] {
    const sql = `SELECT ${SUMMARY} FROM home_changes WHERE chat_id = :chatId AND status != 'pending'
      ORDER BY coalesce(decided_at, created_at) DESC LIMIT :limit`;
    return this.#db.all<Row>(sql, { chatId, limit }).map(summaryOf);
  }

  /** Approved, with calls or a chat that have yet to be seen to. */
  withOpenSequel(): HomeChangeSummary[] {
    return this.#where('sequel_open', {});
  }

  /** Applied since `since`, and yet to fail. */
  unnoticed(since: string): HomeChangeSummary[] {
    return this.#where("status = 'applied' AND decided_at > :since AND notice IS NULL", { since });
  }

  noticed(): HomeChangeSummary[] {
    return this.#where("notice = 'shown' AND status = 'applied'", {});
  }

  /** False unless the notice moved on: there is only ever one. */
  setNotice(id: string, notice: 'shown' | 'dismissed'): boolean {
    const from = notice === 'shown' ? null : 'shown';
    const sql = 'UPDATE home_changes SET notice = :notice WHERE id = :id AND notice IS :from';
    const moved = this.#db.run(sql, { id, notice, from }) > 0;
    if (moved) this.#announce(id);
    return moved;
  }

  decided(id: string, by: string | null): void {
    const sql = 'UPDATE home_changes SET decided_at = :now, decided_by = :by WHERE id = :id';
    this.#db.run(sql, { id, by, now: new Date().toISOString() });
  }

  approved(id: string, by: string | null, leftOut: number[]): void {
    this.atOnce(() => {
      this.decided(id, by);
      this.#db.run("UPDATE home_changes SET sequel_open = sequel != 'null' WHERE id = :id", { id });
      this.note(id, { left_out: leftOut.length > 0 ? leftOut : undefined });
    });
  }

  note(id: string, changed: Particulars): void {
    const particulars = JSON.stringify({ ...JSON.parse(this.#text('particulars', id)), ...changed });
    this.#db.run('UPDATE home_changes SET particulars = :particulars WHERE id = :id', { id, particulars });
    this.#announce(id);
  }

  closeSequel(id: string, changed: Particulars): void {
    this.atOnce(() => {
      this.#db.run('UPDATE home_changes SET sequel_open = 0 WHERE id = :id', { id });
      this.note(id, changed);
    });
  }

  /** Stores all that `work` writes, here or elsewhere, or none of it. */
  atOnce(work: () => void): void {
    this.#db.transaction(work);
  }

  setStatus(id: string, status: Status, problem: Problem | null = null, journal: Journal | null = null): void {
    const sql = 'UPDATE home_changes SET status = :status, problem = :problem, journal = :journal WHERE id = :id';
    this.#db.run(sql, { id, status, problem: JSON.stringify(problem), journal: JSON.stringify(journal) });
    this.#announce(id);
  }

  /** Commits are not synced one by one, but a journal has to outlive a power cut. */
  sync(): void {
    this.#db.exec('PRAGMA wal_checkpoint(FULL)');
  }

  #progress(id: string): Progress[] {
    return JSON.parse(this.#text('progress', id));
  }

  #end(id: string, status: Status, problem: Problem | null, progress: Progress[]): void {
    this.#db.transaction(() => {
      this.#db.run('UPDATE home_changes SET progress = :progress WHERE id = :id', {
        id,
        progress: JSON.stringify(progress),
      });
      this.setStatus(id, status, problem);
    });
  }

  #where(condition: string, parameters: Record<string, string>): HomeChangeSummary[] {
    const sql = `SELECT ${SUMMARY} FROM home_changes WHERE ${condition} ORDER BY seq`;
    return this.#db.all<Row>(sql, parameters).map(summaryOf);
  }

  #text(
    column: 'steps' | 'journal' | 'progress' | 'rehearsal' | 'views' | 'sequel' | 'particulars' | 'chat_id',
    id: string,
  ): string {
    const row = this.#db.get<{ text: string }>(`SELECT ${column} AS text FROM home_changes WHERE id = :id`, { id });
    if (!row) throw notFound('change');
    return row.text;
  }

  #announce(id: string): void {
    this.#feed.publish({ type: 'home_change.changed', id, chat_id: this.#text('chat_id', id) });
    this.#feed.publish({ type: 'inbox.changed' });
  }
}
