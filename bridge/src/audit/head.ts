import type { Database } from '../store/database.ts';
import type { Schema } from '../store/migrate.ts';

export const auditSchema: Schema = {
  feature: 'audit',
  migrations: [
    'CREATE TABLE audit_head (id INTEGER PRIMARY KEY, head TEXT NOT NULL) STRICT',
    'CREATE TABLE audit_last_seen (name TEXT PRIMARY KEY, state TEXT NOT NULL) STRICT',
  ],
};

/** The end of the chain. It is kept in the database, where cutting the log short does not reach it. */
export interface Head {
  seq: number;
  hash: string;
  /** The file that is being written, and its length after the last entry. */
  segment: number;
  size: number;
  /** The first entry that must be there. Earlier ones were rotated out, or their damage was acknowledged. */
  start: number;
}

export const EMPTY_HEAD: Head = { seq: 0, hash: '', segment: 1, size: 0, start: 1 };

export function readHead(db: Database): Head {
  const row = db.get<{ head: string }>('SELECT head FROM audit_head');
  return row ? JSON.parse(row.head) : EMPTY_HEAD;
}

export function writeHead(db: Database, head: Head): void {
  db.run('REPLACE INTO audit_head VALUES (1, :head)', { head: JSON.stringify(head) });
}
