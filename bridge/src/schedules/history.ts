import { randomUUID } from 'node:crypto';
import type { InboxEntry } from '../contract/approvals.ts';
import type { Page, PageQuery, Problem } from '../contract/common.ts';
import { notFound } from '../contract/refusal.ts';
import type { ScheduleRun } from '../contract/schedules.ts';
import type { Feed } from '../events/feed.ts';
import type { InboxSource } from '../gate/inbox.ts';
import type { Database } from '../store/database.ts';
import { pageOf } from '../store/paging.ts';

/** For each schedule. */
const KEPT = { runs: 100, unread: 10, lacked: 50 };

export type RunEnd = Pick<ScheduleRun, 'status'> & Partial<Pick<ScheduleRun, 'problem' | 'headline' | 'missed_until'>>;
export type StoredRun = ScheduleRun & { position: number; started_at: string };
/** Occurrences that were missed together. */
export type Stretch = { due_at: string; missed_until: string };

/** It has not begun, and its problem says what it waits for. */
export const isWaiting = ({ status, problem }: StoredRun) => status === 'starting' && problem !== null;

interface Row extends Omit<StoredRun, 'problem' | 'lacked' | 'unread'> {
  problem: string | null;
  lacked: string;
  notice: string | null;
}

const parsed = ({ problem, lacked, notice, ...run }: Row): StoredRun => ({
  ...run,
  problem: JSON.parse(problem ?? 'null'),
  lacked: JSON.parse(lacked),
  unread: notice !== null,
});

/** What became of each occurrence. */
export class History implements InboxSource {
  readonly #db: Database;
  readonly #feed: Feed;

  constructor(db: Database, feed: Feed) {
    this.#db = db;
    this.#feed = feed;
  }

  /** Gives nothing if the occurrence is in the history already, as it can be after the clock was set back. */
  add(schedule_id: string, trigger: ScheduleRun['trigger'], due_at: string): string | undefined {
    const id = randomUUID();
    const added = this.#db.run(
      `INSERT INTO schedule_runs (id, schedule_id, trigger, due_at, started_at)
       VALUES (:id, :schedule_id, :trigger, :due_at, :now) ON CONFLICT DO NOTHING`,
      { id, schedule_id, trigger, due_at, now: new Date().toISOString() },
    );
    this.#db.run(
      `DELETE FROM schedule_runs WHERE ended_at IS NOT NULL AND notice IS NULL AND position IN
         (SELECT position FROM schedule_runs WHERE schedule_id = :schedule_id ORDER BY position DESC LIMIT -1 OFFSET ${KEPT.runs})`,
      { schedule_id },
    );
    this.#feed.publish({ type: 'schedules.changed' });
    return added ? id : undefined;
  }

  /** Gives what was forgotten, and the later times that stay in the history. */
  forgetMissedAfter(schedule: string, now: string): { forgotten: Stretch[]; taken: number[] } {
    const missed = 'schedule_id = :schedule AND missed_until > :now';
    const forgotten = this.#db.all<Stretch>(`SELECT due_at, missed_until FROM schedule_runs WHERE ${missed}`, {
      schedule,
      now,
    });
    this.#db.run(`DELETE FROM schedule_runs WHERE ${missed} AND due_at > :now`, { schedule, now });
    this.#db.run(`UPDATE schedule_runs SET missed_until = :now WHERE ${missed}`, { schedule, now });
    this.#feed.publish({ type: 'inbox.changed' });
    const sql =
      "SELECT due_at FROM schedule_runs WHERE schedule_id = :schedule AND trigger != 'manual' AND due_at > :now";
    const taken = this.#db.all<{ due_at: string }>(sql, { schedule, now }).map(({ due_at }) => Date.parse(due_at));
    return { forgotten, taken };
  }

  markWaiting(id: string, problem: Problem): void {
    const sql =
      'UPDATE schedule_runs SET problem = :problem WHERE id = :id AND ended_at IS NULL AND problem IS NOT :problem';
    if (this.#db.run(sql, { id, problem: JSON.stringify(problem) })) this.#feed.publish({ type: 'schedules.changed' });
  }

  /** It keeps its chat, for the next try. */
  waitAgain(id: string, problem: Problem): void {
    const sql = "UPDATE schedule_runs SET status = 'starting', problem = :problem, turn_id = NULL WHERE id = :id";
    this.#db.run(sql, { id, problem: JSON.stringify(problem) });
    this.#feed.publish({ type: 'schedules.changed' });
  }

  bindTurn(id: string, chat_id: string, turn_id: string): void {
    const sql =
      "UPDATE schedule_runs SET status = 'running', problem = NULL, chat_id = :chat_id, turn_id = :turn_id WHERE id = :id";
    this.#db.run(sql, { id, chat_id, turn_id });
    this.#feed.publish({ type: 'schedules.changed' });
  }

  noteLacked({ id, lacked }: ScheduleRun, more: ScheduleRun['lacked']): void {
    const all = [...new Map([...lacked, ...more].map((grant) => [grant.key, grant])).values()].slice(0, KEPT.lacked);
    this.#db.run('UPDATE schedule_runs SET lacked = :lacked WHERE id = :id', { id, lacked: JSON.stringify(all) });
    this.#feed.publish({ type: 'schedules.changed' });
  }

  /** With a `notice`, the run goes to the inbox under that title. */
  end(id: string, { status, problem, headline = null, missed_until = null }: RunEnd, notice: string | null): void {
    this.#db.run(
      `UPDATE schedule_runs SET status = :status, problem = :problem, headline = :headline,
         missed_until = :missed_until, notice = :notice, ended_at = :now WHERE id = :id`,
      {
        id,
        status,
        problem: problem ? JSON.stringify(problem) : null,
        headline,
        missed_until,
        notice,
        now: new Date().toISOString(),
      },
    );
    if (notice) this.#trimInbox(this.get(id).schedule_id);
    this.#feed.publish({ type: 'schedules.changed' });
  }

  dismiss(id: string): StoredRun {
    this.#db.run('UPDATE schedule_runs SET notice = NULL WHERE id = :id', { id });
    const run = this.get(id);
    this.#feed.publish({ type: 'inbox.changed' });
    this.#feed.publish({ type: 'schedules.changed' });
    return run;
  }

  get(id: string): StoredRun {
    const row = this.#db.get<Row>('SELECT * FROM schedule_runs WHERE id = :id', { id });
    if (!row) throw notFound('run');
    return parsed(row);
  }

  /** The runs that have not ended, oldest first. */
  open(): StoredRun[] {
    return this.#db.all<Row>('SELECT * FROM schedule_runs WHERE ended_at IS NULL ORDER BY position').map(parsed);
  }

  page(schedule: string, query: PageQuery): Page<StoredRun> {
    const sql = `SELECT * FROM schedule_runs WHERE schedule_id = :schedule AND position < :before
      ORDER BY position DESC LIMIT :limit`;
    const select = (range: object) => this.#db.all<Row>(sql, { ...range, schedule }).map(parsed);
    return pageOf(query, select, (run) => run.position);
  }

  entries(): InboxEntry[] {
    return this.#db.all<InboxEntry>(
      `SELECT id, 'schedule_result' AS kind, notice AS title, chat_id, ended_at AS created_at
       FROM schedule_runs INDEXED BY unread_runs WHERE notice IS NOT NULL`,
    );
  }

  #trimInbox(schedule: string): void {
    this.#db.run(
      `UPDATE schedule_runs SET notice = NULL WHERE position IN
         (SELECT position FROM schedule_runs WHERE schedule_id = :schedule AND notice IS NOT NULL
          ORDER BY position DESC LIMIT -1 OFFSET ${KEPT.unread})`,
      { schedule },
    );
    this.#feed.publish({ type: 'inbox.changed' });
  }
}
