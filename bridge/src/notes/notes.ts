import { randomBytes } from 'node:crypto';
import type { Note } from '../contract/notes.ts';
import { notFound, Refusal } from '../contract/refusal.ts';
import type { Feed } from '../events/feed.ts';
import { scanText } from '../gate/scan/rules.ts';
import { hasCredential } from '../secrets/redact.ts';
import type { Database } from '../store/database.ts';
import type { Schema } from '../store/migrate.ts';

/** Every note goes with every request to the model. */
const MAX_NOTES = 100;

export const notesSchema: Schema = {
  feature: 'notes',
  migrations: [
    `CREATE TABLE notes (
       id TEXT PRIMARY KEY,
       text TEXT NOT NULL,
       author TEXT NOT NULL,
       created_at TEXT NOT NULL,
       updated_at TEXT NOT NULL
     ) STRICT`,
  ],
};

/** With an `id`, it replaces that note. */
interface Draft {
  id?: string | undefined;
  text: string;
  /** What the writer took that note to say. */
  base_text?: string | undefined;
}

/** Notes about the home. */
export class Notes {
  readonly #db: Database;
  readonly #feed: Feed;

  constructor(db: Database, feed: Feed) {
    this.#db = db;
    this.#feed = feed;
  }

  /** Oldest first. */
  list(): Note[] {
    return this.#db.all<Note>('SELECT * FROM notes ORDER BY rowid');
  }

  get(id: string): Note {
    const note = this.#db.get<Note>('SELECT * FROM notes WHERE id = :id', { id });
    if (!note) throw notFound('note');
    return note;
  }

  /** Throws the reason why `save` would refuse. */
  check({ id, text, base_text }: Draft): void {
    if (id) this.#unchanged(id, base_text);
    else if (this.list().length >= MAX_NOTES) {
      throw new Refusal(409, 'notes_full', `There are ${MAX_NOTES} notes already. Merge or delete some first.`);
    }
    if (hasCredential(text)) {
      throw new Refusal(422, 'note_refused', 'This note seems to hold a password or key, so it was not saved.');
    }
    const { verdict, reasons } = scanText(text);
    if (verdict !== 'allow') throw new Refusal(422, 'note_refused', `This note was not saved. ${reasons.join(' ')}`);
  }

  save(draft: Draft, author: Note['author']): Note {
    this.check(draft);
    // Short, since the model reads and repeats it.
    const id = draft.id ?? randomBytes(6).toString('hex');
    this.#db.run(
      `INSERT INTO notes VALUES (:id, :text, :author, :now, :now)
       ON CONFLICT (id) DO UPDATE SET text = :text, author = :author, updated_at = :now`,
      { id, text: draft.text, author, now: new Date().toISOString() },
    );
    this.#feed.publish({ type: 'notes.changed' });
    return this.get(id);
  }

  #unchanged(id: string, baseText: string | undefined): Note {
    const note = this.get(id);
    if (baseText === undefined || baseText === note.text) return note;
    throw new Refusal(409, 'stale', 'This note was changed meanwhile, so it was left as it is. Read it again.');
  }

  delete(id: string, baseText?: string): Note {
    const note = this.#unchanged(id, baseText);
    this.#db.run('DELETE FROM notes WHERE id = :id', { id });
    this.#feed.publish({ type: 'notes.changed' });
    return note;
  }
}
