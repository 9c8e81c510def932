import type { Database } from '../store/database.ts';

/** The last known state of consent that is kept outside the Bridge, so a change is noticed across a restart too. */
export class LastSeen<State> {
  readonly #db: Database;
  readonly #name: string;

  constructor(db: Database, name: string) {
    this.#db = db;
    this.#name = name;
  }

  get state(): State | undefined {
    const name = this.#name;
    const row = this.#db.get<{ state: string }>('SELECT state FROM audit_last_seen WHERE name = :name', { name });
    return row && JSON.parse(row.state);
  }

  /** Stores `state`, and gives the one before. An unchanged state writes nothing. */
  swap(state: State): State | undefined {
    const [name, json, before] = [this.#name, JSON.stringify(state), this.state];
    try {
      if (JSON.stringify(before) !== json)
        this.#db.run('REPLACE INTO audit_last_seen VALUES (:name, :json)', { name, json });
    } catch {
      // A full disk must not stop a sign-out. The change is audited again later.
    }
    return before;
  }
}
