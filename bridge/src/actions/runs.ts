import type { Database } from '../store/database.ts';
import type { Schema } from '../store/migrate.ts';

export const actionsSchema: Schema = {
  feature: 'actions',
  migrations: [
    `CREATE TABLE action_runs (
       position INTEGER PRIMARY KEY,
       id TEXT NOT NULL UNIQUE,
       -- Null until the queue has taken it, and for a schedule's run. The turn and the chat may have been deleted since.
       turn_id TEXT UNIQUE,
       caller TEXT NOT NULL,
       caused_by_codex INTEGER NOT NULL,
       -- The chat that was made for it, and the workspace that holds its attachments.
       own_chat_id TEXT,
       attached_in TEXT,
       response_schema TEXT,
       created_at INTEGER NOT NULL,
       deadline INTEGER NOT NULL,
       timed_out INTEGER NOT NULL DEFAULT 0
     ) STRICT;
     CREATE TABLE default_project (id TEXT NOT NULL REFERENCES projects (id) ON DELETE CASCADE) STRICT;`,
    `-- Schedules go by this too; see chats/taken-up.ts.
     CREATE TABLE touched_chats (chat_id TEXT PRIMARY KEY REFERENCES chats (id) ON DELETE CASCADE) STRICT, WITHOUT ROWID;
     -- Nothing recorded which of these a person has touched.
     INSERT INTO touched_chats SELECT id FROM chats;`,
  ],
};

export interface Run {
  id: string;
  turn_id: string | null;
  caller: string;
  caused_by_codex: number;
  own_chat_id: string | null;
  attached_in: string | null;
  /** JSON. */
  response_schema: string | null;
  created_at: number;
  deadline: number;
  timed_out: number;
}

/** The record of recent calls that started Codex. */
export class Runs {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  save(run: Run): void {
    this.#db.run(
      `INSERT INTO action_runs (id, caller, caused_by_codex, response_schema, created_at, deadline)
       VALUES (:id, :caller, :caused_by_codex, :response_schema, :created_at, :deadline)
       ON CONFLICT (id) DO UPDATE SET
         turn_id = :turn_id, own_chat_id = :own_chat_id, attached_in = :attached_in, timed_out = :timed_out`,
      { ...run },
    );
  }

  forget({ id }: Run): void {
    this.#db.run('DELETE FROM action_runs WHERE id = :id', { id });
  }

  ofTurn(turn_id: string): Run | undefined {
    return this.#db.get<Run>('SELECT * FROM action_runs WHERE turn_id = :turn_id', { turn_id });
  }

  since(time: number): Run[] {
    return this.#db.all<Run>('SELECT * FROM action_runs WHERE created_at > :time AND created_at <= :now', {
      time,
      now: Date.now(),
    });
  }

  /** Those whose turn has not ended. */
  open(): Run[] {
    return this.#db.all<Run>(
      'SELECT action_runs.* FROM action_runs JOIN turns ON turns.id = turn_id WHERE ended_at IS NULL',
    );
  }

  beyondNewest(count: number): Run[] {
    return this.#db.all<Run>('SELECT * FROM action_runs ORDER BY position DESC LIMIT -1 OFFSET :count', { count });
  }
}
