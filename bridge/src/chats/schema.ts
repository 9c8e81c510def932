import type { Schema } from '../store/migrate.ts';

export const chatsSchema: Schema = {
  feature: 'chats',
  migrations: [
    `CREATE TABLE chats (
       id TEXT PRIMARY KEY,
       project_id TEXT REFERENCES projects (id),
       title TEXT NOT NULL DEFAULT '',
       folder TEXT NOT NULL,
       -- Where it works when it is in no project. Its forks share this.
       own_folder TEXT,
       pinned INTEGER NOT NULL DEFAULT 0,
       archived INTEGER NOT NULL DEFAULT 0,
       mode TEXT NOT NULL,
       model TEXT,
       effort TEXT,
       tool_policy TEXT,
       -- Codex's thread, the ChatGPT account that it belongs to, and a hash of the instructions that it has heard.
       thread_id TEXT,
       thread_account TEXT,
       thread_instructions TEXT,
       -- Highest for the chat that was used last.
       recency INTEGER NOT NULL UNIQUE,
       created_at TEXT NOT NULL,
       updated_at TEXT NOT NULL
     ) STRICT;
     CREATE INDEX chats_by_shelf ON chats (archived, recency);
     CREATE INDEX chats_by_project ON chats (project_id, archived, recency) WHERE project_id IS NOT NULL;
     CREATE INDEX pinned_chats ON chats (archived, pinned, recency) WHERE pinned = 1;
     CREATE INDEX chats_by_own_folder ON chats (own_folder);
     -- Threads of deleted chats that Codex has yet to delete.
     CREATE TABLE discarded_threads (id TEXT PRIMARY KEY) STRICT;

     CREATE TABLE turns (
       position INTEGER PRIMARY KEY,
       id TEXT NOT NULL UNIQUE,
       chat_id TEXT NOT NULL REFERENCES chats (id) ON DELETE CASCADE,
       status TEXT NOT NULL,
       error TEXT,
       actor TEXT NOT NULL,
       terms TEXT NOT NULL,
       account TEXT,
       idempotency_key TEXT,
       thread_id TEXT,
       codex_turn_id TEXT,
       created_at TEXT NOT NULL,
       ended_at TEXT,
       UNIQUE (chat_id, idempotency_key)
     ) STRICT;
     CREATE INDEX open_turns ON turns (chat_id, position) WHERE ended_at IS NULL;

     CREATE TABLE items (
       position INTEGER PRIMARY KEY AUTOINCREMENT,
       id TEXT NOT NULL UNIQUE,
       chat_id TEXT NOT NULL REFERENCES chats (id) ON DELETE CASCADE,
       turn_id TEXT NOT NULL REFERENCES turns (id) ON DELETE CASCADE,
       codex_item_id TEXT,
       status TEXT NOT NULL,
       kind TEXT NOT NULL,
       text TEXT NOT NULL,
       -- The other fields of the item's kind, as JSON.
       details TEXT NOT NULL,
       created_at TEXT NOT NULL
     ) STRICT;
     CREATE INDEX items_by_chat ON items (chat_id, position);
     CREATE INDEX items_by_turn ON items (turn_id, position);`,
    `CREATE INDEX unread_items ON items (chat_id, position) WHERE details ->> 'unread';
     -- Where the turn worked, once its chat has moved on. Empty if the chat moved before this was recorded.
     ALTER TABLE turns ADD COLUMN folder TEXT;
     UPDATE turns SET folder = '' WHERE chat_id IN (SELECT id FROM chats WHERE own_folder != folder);`,
    'ALTER TABLE turns ADD COLUMN held INTEGER NOT NULL DEFAULT 0;',
    `-- Deleted chats whose files have yet to be removed.
     CREATE TABLE discarded_chats (id TEXT PRIMARY KEY, folder TEXT NOT NULL, own_folder TEXT) STRICT;`,
  ],
};
