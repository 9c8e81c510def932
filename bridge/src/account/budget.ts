import { isUnreachable } from '../codex/account-api.ts';
import type { Usage } from '../contract/account.ts';
import { problemOf, Refusal } from '../contract/refusal.ts';
import type { BudgetReport, SourceKind, SourceUsage } from '../contract/unattended.ts';
import type { SettingsStore } from '../settings/settings.ts';
import type { Database } from '../store/database.ts';
import type { Schema } from '../store/migrate.ts';
import type { ChatGptAccount } from './account.ts';
import { lastReset, momentOf } from './usage-limit.ts';

const DAYS = 7;
const DAY_MS = 86_400_000;

export const budgetSchema: Schema = {
  feature: 'budget',
  migrations: [
    `CREATE TABLE usage_by_source (
       day INTEGER NOT NULL,
       kind TEXT NOT NULL,
       id TEXT NOT NULL,
       name TEXT,
       turns INTEGER NOT NULL,
       tokens INTEGER NOT NULL,
       PRIMARY KEY (day, kind, id)
     ) STRICT, WITHOUT ROWID;`,
  ],
};

export interface Source {
  kind: SourceKind;
  id?: string | undefined;
  name?: string | null;
}

const today = () => Math.floor(Date.now() / DAY_MS);

/** The one limit on all unattended work, which keeps a share of the ChatGPT plan for people. */
export class Budget {
  readonly #db: Database;
  readonly #account: ChatGptAccount;
  readonly #settings: SettingsStore;
  #reading: Promise<Usage> | undefined;

  constructor(db: Database, account: ChatGptAccount, settings: SettingsStore) {
    this.#db = db;
    this.#account = account;
    this.#settings = settings;
  }

  /**
   * Refuses with `budget_spent`, `usage_unknown` or `signed_out` unless unattended work may start now.
   * With `online`, it refuses while OpenAI is out of reach even if the budget is off.
   */
  async require({ online = false } = {}): Promise<void> {
    await this.#account.require();
    if (this.#reserve === 0) {
      if (!online) return;
      await this.#read().catch((refusal: Refusal) => {
        if (isUnreachable(refusal.cause)) throw refusal;
      });
      return;
    }
    const { refusal } = this.#judge(await this.#read());
    if (refusal) throw refusal;
  }

  /** Counts one finished turn, or with no `turns` what was spent on a turn's behalf. */
  record({ kind, id = '', name = null }: Source, tokens: number, turns = 1): void {
    const row = { day: today(), kind, id, name, turns, tokens };
    this.#db.transaction(() => {
      this.#db.run(`DELETE FROM usage_by_source WHERE day <= :day - ${DAYS}`, row);
      this.#db.run(
        `INSERT INTO usage_by_source VALUES (:day, :kind, :id, :name, :turns, :tokens)
         ON CONFLICT DO UPDATE SET name = :name, turns = turns + :turns, tokens = tokens + :tokens`,
        row,
      );
    });
  }

  async report(): Promise<BudgetReport> {
    const known = { reserve_percent: this.#reserve, days: DAYS, sources: this.#sources() };
    try {
      const usage = await this.#read();
      const { refusal, resumes_at = null } = this.#judge(usage);
      return { ...known, ...usage, stopped: refusal?.problem ?? null, resumes_at };
    } catch (error) {
      return { ...known, windows: [], stopped: this.#reserve === 0 ? null : problemOf(error), resumes_at: null };
    }
  }

  get #reserve(): number {
    return this.#settings.current.unattended_reserve_percent;
  }

  /** Asks afresh, because the plan is also used elsewhere. Those who ask at the same time share one answer. */
  #read(): Promise<Usage> {
    this.#reading ??= this.#account
      .usage()
      .catch((cause: unknown) => {
        if (cause instanceof Refusal && cause.code === 'signed_out') throw cause;
        const message = "The ChatGPT plan's usage cannot be read, so unattended work is held back. Try again later.";
        throw new Refusal(503, 'usage_unknown', message, { cause });
      })
      .finally(() => {
        this.#reading = undefined;
      });
    return this.#reading;
  }

  #judge({ windows }: Usage) {
    const now = new Date().toISOString();
    const low = windows.filter(
      ({ used_percent, resets_at }) => used_percent >= 100 - this.#reserve && (resets_at === null || resets_at > now),
    );
    if (low.length === 0) return {};
    const resumes_at = lastReset(low);
    const until = resumes_at ? `on ${momentOf(resumes_at)}` : 'when the usage resets';
    const message = `Unattended work has stopped, to keep the last ${this.#reserve}% of the ChatGPT plan for you. It resumes ${until}.`;
    return { refusal: new Refusal(429, 'budget_spent', message), resumes_at };
  }

  #sources(): SourceUsage[] {
    // Beside max(), SQLite takes `name` from the newest row.
    const sql = `SELECT kind, nullif(id, '') AS id, name, sum(turns) AS turns, sum(tokens) AS tokens, max(day)
      FROM usage_by_source WHERE day > :day - ${DAYS} GROUP BY kind, id ORDER BY sum(tokens) DESC LIMIT 100`;
    return this.#db.all<SourceUsage>(sql, { day: today() });
  }
}
