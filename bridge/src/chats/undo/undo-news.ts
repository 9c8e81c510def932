import type { Direction } from '../../contract/changes.ts';
import type { Database } from '../../store/database.ts';

const MAX_NAMES = 30;
/** The news has the Bridge's authority, so a name that could read as a sentence stays out of it. */
const PLAIN_PATH = /^[\w./-]{1,80}$/;

/** Tells each chat in a workspace, on its next turn, that files were put back, or changed again. */
export class UndoNews {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  add(folder: string, direction: Direction, paths: string[]): void {
    const named = paths.filter((path) => PLAIN_PATH.test(path)).slice(0, MAX_NAMES);
    const changes = `an earlier turn's changes to ${paths.length} path(s) in the workspace, among them ${JSON.stringify(named)}`;
    const text =
      direction === 'undo'
        ? `The user undid ${changes}. They are as they were before that turn. Read files again before relying on them, and do not redo that work unless asked.`
        : `The user brought back ${changes}, which had been undone. They are as that turn left them. Read files again before relying on them.`;
    const sql = 'INSERT INTO undo_news (chat_id, text) SELECT id, :text FROM chats WHERE folder = :folder';
    this.#db.run(sql, { folder, text });
  }

  /** News is dropped only once `tell` has succeeded. */
  async deliver(chat: string, tell: (text: string) => Promise<void>): Promise<void> {
    const sql = 'SELECT id, text FROM undo_news WHERE chat_id = :chat ORDER BY id';
    for (const { id, text } of this.#db.all<{ id: number; text: string }>(sql, { chat })) {
      await tell(text);
      this.#db.run('DELETE FROM undo_news WHERE id = :id', { id });
    }
  }
}
