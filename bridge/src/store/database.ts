import { DatabaseSync, type SQLInputValue, type StatementSync } from 'node:sqlite';

type Parameters = Record<string, SQLInputValue>;

interface Options {
  readOnly?: boolean;
  /** Called before each statement outside a transaction that may write. */
  beforeWrite?: (() => void) | undefined;
}

/** SQLite with cached statements and named parameters. */
export class Database {
  readonly #beforeWrite: Options['beforeWrite'];
  readonly #sqlite: DatabaseSync;
  readonly #statements = new Map<string, StatementSync>();
  #uponCommit: (() => void)[] | undefined;

  constructor(path: string, { readOnly = false, beforeWrite }: Options = {}) {
    this.#sqlite = new DatabaseSync(path, { timeout: 5000, readOnly });
    this.#beforeWrite = beforeWrite;
  }

  exec(sql: string): void {
    this.#announce(sql);
    this.#sqlite.exec(sql);
  }

  /** Returns how many rows changed. */
  run(sql: string, parameters: Parameters = {}): number {
    return Number(this.#prepare(sql).run(parameters).changes);
  }

  get<Row>(sql: string, parameters: Parameters = {}): Row | undefined {
    return this.#prepare(sql).get(parameters) as Row | undefined;
  }

  all<Row>(sql: string, parameters: Parameters = {}): Row[] {
    return this.#prepare(sql).all(parameters) as Row[];
  }

  /** Joins the transaction that is already open, if there is one. */
  transaction<T>(work: () => T): T {
    if (this.#sqlite.isTransaction) return work();
    this.exec('BEGIN IMMEDIATE');
    const effects: (() => void)[] = [];
    this.#uponCommit = effects;
    let result: T;
    try {
      result = work();
      this.exec('COMMIT');
    } finally {
      this.#uponCommit = undefined;
      if (this.#sqlite.isTransaction) this.exec('ROLLBACK');
    }
    for (const effect of effects) effect();
    return result;
  }

  /** Runs `effect` now, or once the open transaction is stored. On a full disk, it is the commit that fails. */
  afterCommit(effect: () => void): void {
    if (this.#uponCommit) this.#uponCommit.push(effect);
    else effect();
  }

  close(): void {
    this.#sqlite.close();
  }

  [Symbol.dispose](): void {
    this.close();
  }

  #announce(sql: string): void {
    if (!this.#sqlite.isTransaction && !sql.startsWith('SELECT')) this.#beforeWrite?.();
  }

  #prepare(sql: string): StatementSync {
    this.#announce(sql);
    let statement = this.#statements.get(sql);
    if (!statement) {
      statement = this.#sqlite.prepare(sql);
      statement.setAllowUnknownNamedParameters(true);
      this.#statements.set(sql, statement);
    }
    return statement;
  }
}
