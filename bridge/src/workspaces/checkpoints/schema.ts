import type { Schema } from '../../store/migrate.ts';

export const checkpointsSchema: Schema = {
  feature: 'checkpoints',
  migrations: [
    `-- Each workspace as it was last scanned. Entries are JSON.
     CREATE TABLE scanned_files (
       folder TEXT NOT NULL,
       path TEXT NOT NULL,
       entry TEXT NOT NULL,
       hash TEXT,
       PRIMARY KEY (folder, path)
     ) STRICT, WITHOUT ROWID;

     CREATE TABLE checkpoints (
       position INTEGER PRIMARY KEY,
       turn_id TEXT NOT NULL UNIQUE REFERENCES turns (id) ON DELETE CASCADE,
       chat_id TEXT NOT NULL,
       folder TEXT NOT NULL,
       -- An open checkpoint collects every difference that a scan of its workspace finds.
       open INTEGER NOT NULL DEFAULT 1,
       shared INTEGER NOT NULL DEFAULT 0,
       item_id TEXT,
       created_at TEXT NOT NULL
     ) STRICT;

     CREATE TABLE checkpoint_changes (
       turn_id TEXT NOT NULL REFERENCES checkpoints (turn_id) ON DELETE CASCADE,
       path TEXT NOT NULL,
       old TEXT NOT NULL,
       new TEXT NOT NULL,
       old_hash TEXT,
       new_hash TEXT,
       undone INTEGER NOT NULL DEFAULT 0,
       PRIMARY KEY (turn_id, path)
     ) STRICT, WITHOUT ROWID;

     CREATE TABLE checkpoint_blobs (hash TEXT PRIMARY KEY, size INTEGER NOT NULL) STRICT, WITHOUT ROWID;

     -- What a chat's Codex has yet to hear.
     CREATE TABLE undo_news (
       id INTEGER PRIMARY KEY,
       chat_id TEXT NOT NULL REFERENCES chats (id) ON DELETE CASCADE,
       text TEXT NOT NULL
     ) STRICT;`,
    `ALTER TABLE checkpoints ADD COLUMN unattended INTEGER NOT NULL DEFAULT 0;
     UPDATE checkpoints SET unattended = 1
       WHERE (SELECT terms ->> '$.origin.kind' FROM turns WHERE id = turn_id) != 'chat';
     UPDATE items SET details = json_set(details, '$.not_kept', json('true'))
       WHERE kind = 'changes' AND turn_id NOT IN (SELECT turn_id FROM checkpoints);`,
    'ALTER TABLE checkpoint_changes ADD COLUMN begun INTEGER NOT NULL DEFAULT 0',
  ],
};
