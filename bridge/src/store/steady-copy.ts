// A snapshot that a crash left behind gets into a later cold backup, beside a database that is newer. Nothing in a
// backup says whether it was hot or cold, so the database has to be usable from both.
import { existsSync, statSync } from 'node:fs';
import { Database } from './database.ts';
import type { StateFiles } from './state-files.ts';

const backupsBegunIn = (db: Database) => db.get<{ user_version: number }>('PRAGMA user_version')?.user_version ?? 0;

/**
 * While there is a snapshot, an open read keeps SQLite from starting its log afresh. The log then only grows, so the
 * database and its log fit together whenever each is copied.
 */
export class SteadyCopy {
  readonly #files: StateFiles;
  #reader: Database | undefined;

  constructor(files: StateFiles) {
    this.#files = files;
  }

  beforeWrite(): void {
    if (!existsSync(this.#files.snapshot)) this.release();
    else if (!this.#reader) {
      this.#reader = new Database(this.#files.database, { readOnly: true });
      this.#reader.exec('BEGIN; SELECT count(*) FROM sqlite_schema');
    }
  }

  release(): void {
    this.#reader?.close();
    this.#reader = undefined;
  }
}

/** Call once the snapshot is in place. Any copy that holds this write is both steady and newer than the snapshot. */
export function markPastSnapshot(files: StateFiles): void {
  using live = new Database(files.database);
  live.exec(`PRAGMA wal_autocheckpoint = 0; PRAGMA user_version = ${backupsBegunIn(live) + 1}`);
}

export function isPastSnapshot(files: StateFiles): boolean {
  if (!statSync(`${files.database}-wal`, { throwIfNoEntry: false })?.size) return false;
  using live = new Database(files.database, { readOnly: true });
  using snapshot = new Database(files.snapshot, { readOnly: true });
  return backupsBegunIn(live) > backupsBegunIn(snapshot);
}
