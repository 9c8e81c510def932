import { hash } from 'node:crypto';
import type { Database } from '../../store/database.ts';
import { INSTRUCTIONS, type Passage } from './rating.ts';

const MOST_KEPT = 50_000;
/** A guardian with other instructions might judge otherwise. */
const EDITION = hash('sha256', INSTRUCTIONS);

export const keyOf = ({ kind, by_owner = false, text }: Passage) =>
  hash('sha256', `${EDITION}:${kind}:${by_owner}:${text}`, 'base64url').slice(0, 22);

/** The texts that the guardian has found harmless, by their keys. The oldest are forgotten first. */
export class HarmlessTexts {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  has(key: string): boolean {
    return !!this.#db.get('SELECT 1 FROM harmless_texts WHERE key = :key', { key });
  }

  add(keys: string[]): void {
    const db = this.#db;
    db.transaction(() => {
      for (const key of keys) db.run('INSERT OR IGNORE INTO harmless_texts (key) VALUES (:key)', { key });
      db.run(`DELETE FROM harmless_texts WHERE id <= (SELECT max(id) FROM harmless_texts) - ${MOST_KEPT}`);
    });
  }
}
