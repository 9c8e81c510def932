import type { Database } from '../store/database.ts';

/** The last known state of consent that is kept outside the Bridge, so a change is noticed across a restart too. */
export class LastSeen<State> {
  readonly #db: Database;
  readonly #name: string;

  constructor(db: Database, name: string) {
    this.#db = db;
    this.#name = name;
  }

  /** Stores `state`, and gives the one before. An unchanged state writes nothing. */
  swap(state: State): State | undefined {
    const [name, json] = [this.#name, JSON.stringify(state)];
    const row = this.#db.get<{ state: string }>('SELECT state FROM audit_last_seen WHERE name = :name', { name });
    try {
      if (row?.state !== json) this.#db.run('REPLACE INTO audit_last_seen VALUES (:name, :json)', { name, json });
    } catch {
      // A full disk must not stop a sign-out. The change is audited again later.
    }
    return row && JSON.parse(row.state);
  }
}
