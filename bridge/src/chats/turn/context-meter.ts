import type { ContextUse } from '../../contract/compose.ts';
import type { Feed } from '../../events/feed.ts';
import type { Database } from '../../store/database.ts';
import type { Schema } from '../../store/migrate.ts';

export const contextSchema: Schema = {
  feature: 'context',
  migrations: [
    `CREATE TABLE context_use (
       chat_id TEXT PRIMARY KEY REFERENCES chats (id) ON DELETE CASCADE,
       used_tokens INTEGER,
       window_tokens INTEGER
     ) STRICT, WITHOUT ROWID;`,
  ],
};

/** How full each chat's context is. Codex reports after every model request; only a turn's last report is stored. */
export class ContextMeter {
  readonly #db: Database;
  readonly #feed: Feed;
  readonly #unsaved = new Map<string, ContextUse>();

  constructor(db: Database, feed: Feed) {
    this.#db = db;
    this.#feed = feed;
  }

  get(chat_id: string): ContextUse {
    const sql = 'SELECT used_tokens, window_tokens FROM context_use WHERE chat_id = :chat_id';
    const use = this.#unsaved.get(chat_id) ?? this.#db.get<ContextUse>(sql, { chat_id });
    return use ?? { used_tokens: null, window_tokens: null };
  }

  note(chat_id: string, context: ContextUse): void {
    this.#unsaved.set(chat_id, context);
    this.#feed.publish({ type: 'context.updated', chat_id, context });
  }

  save(chat_id: string): void {
    const use = this.#unsaved.get(chat_id);
    if (!use) return;
    this.#unsaved.delete(chat_id);
    this.#db.run('REPLACE INTO context_use VALUES (:chat_id, :used_tokens, :window_tokens)', { chat_id, ...use });
  }
}
