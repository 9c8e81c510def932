import { Refusal } from '../contract/refusal.ts';
import type { RestoreReview, RestoreState } from '../contract/restore.ts';
import type { Database } from './database.ts';
import type { Schema } from './migrate.ts';
import type { StateFiles } from './state-files.ts';

export const restoreSchema: Schema = {
  feature: 'restore',
  migrations: ['CREATE TABLE restore (restored_at TEXT, sign_in_unchecked INTEGER NOT NULL DEFAULT 0) STRICT'],
};

/**
 * Consent that a backup would bring back although it may have been withdrawn since. The feature keeps what is
 * suspended in its own tables. Each method runs inside the restore's transaction.
 */
export interface Hold {
  kind: string;
  /** Names it on the review card, such as "Schedules". */
  title: string;
  /** How many are suspended now. */
  count(): number;
  suspend(): void;
  resume(): void;
  discard(): void;
}

interface Row {
  restored_at: string | null;
  sign_in_unchecked: number;
}

/** Notices a start from a backup, and holds consent back until an administrator has reviewed it. */
export class Restore {
  readonly #db: Database;
  readonly #changed: () => void;
  readonly #holds: () => Hold[];

  constructor(db: Database, changed: () => void, holds: () => Hold[]) {
    this.#db = db;
    this.#changed = changed;
    this.#holds = holds;
  }

  /**
   * Call before anything acts on stored consent. The row is written only after the marker, so a row without a marker
   * came from a backup. The marker returns only after the suspension is on disk, so a crash in between repeats it.
   */
  start(files: StateFiles, dropStaleWork: () => void): void {
    const known = this.#row() !== undefined;
    if (known && !files.marked) {
      this.#db.transaction(() => {
        this.#db.run('UPDATE restore SET restored_at = :now, sign_in_unchecked = 1', { now: new Date().toISOString() });
        for (const hold of this.#holds()) hold.suspend();
        dropStaleWork();
      });
      this.#db.exec('PRAGMA wal_checkpoint(FULL)');
    }
    files.mark();
    if (!known) this.#db.run('INSERT INTO restore DEFAULT VALUES');
  }

  get current(): RestoreState {
    const held = this.#holds().map((hold) => ({ kind: hold.kind, title: hold.title, count: hold.count() }));
    return { restored_at: this.#row()?.restored_at ?? null, held: held.filter(({ count }) => count > 0) };
  }

  review({ decisions }: RestoreReview): RestoreState {
    const { restored_at, held } = this.current;
    if (!restored_at) throw new Refusal(409, 'no_restore_pending', 'No restore is waiting for a review.');
    const undecided = held.filter(({ kind }) => !Object.hasOwn(decisions, kind)).map(({ kind }) => kind);
    if (undecided.length > 0) {
      throw new Refusal(400, 'invalid_request', `decisions: choose resume or discard for ${undecided.join(', ')}.`);
    }
    this.#db.transaction(() => {
      for (const hold of this.#holds()) {
        const decision = decisions[hold.kind];
        if (decision) hold[decision]();
      }
      this.#db.run('UPDATE restore SET restored_at = NULL');
    });
    this.#changed();
    return this.current;
  }

  /** True until OpenAI has been asked about the sign-in that the backup held. */
  get signInUnchecked(): boolean {
    return this.#row()?.sign_in_unchecked === 1;
  }

  signInChecked(): void {
    this.#db.run('UPDATE restore SET sign_in_unchecked = 0');
  }

  #row(): Row | undefined {
    return this.#db.get<Row>('SELECT * FROM restore');
  }
}
