import type { HostSelection, HostUser } from '../contract/host.ts';
import type { Feed } from '../events/feed.ts';
import type { Database } from '../store/database.ts';
import type { Schema } from '../store/migrate.ts';
import type { HostProblem } from './refusals.ts';

export const hostSchema: Schema = {
  feature: 'host',
  migrations: [
    `CREATE TABLE host_consent (only INTEGER PRIMARY KEY CHECK (only = 1), consent TEXT NOT NULL) STRICT;
     CREATE TABLE host_selections (
       kind TEXT NOT NULL,
       id TEXT NOT NULL,
       grant_id TEXT NOT NULL,
       mark TEXT,
       asks TEXT NOT NULL,
       PRIMARY KEY (kind, id)
     ) STRICT;`,
  ],
};

export interface HostGrant {
  id: string;
  machine_id: string;
  machine: string;
  /** A digest of the App's slug and key. The key itself is never stored. */
  companion: string;
  warning_revision: string;
  created_by: string | null;
  created_at: string;
  /** Why it ended. Nothing brings it back. */
  lapsed: HostProblem | null;
}

interface Consent {
  /** The pinned slug. */
  paired: string | null;
  grant: HostGrant | null;
}

export interface StoredSelection extends HostUser, Pick<HostSelection, 'asks'> {
  grant_id: string;
  /** Stands for what was agreed to. Null once that has changed. */
  mark: string | null;
}

export class HostStore {
  readonly #db: Database;
  readonly #feed: Feed;
  #consent: Consent;

  constructor(db: Database, feed: Feed) {
    this.#db = db;
    this.#feed = feed;
    const row = db.get<{ consent: string }>('SELECT consent FROM host_consent');
    this.#consent = row ? JSON.parse(row.consent) : { paired: null, grant: null };
  }

  get consent(): Consent {
    return this.#consent;
  }

  save(changes: Partial<Consent>): void {
    const consent = { ...this.#consent, ...changes };
    this.#db.run('REPLACE INTO host_consent VALUES (1, :json)', { json: JSON.stringify(consent) });
    this.#consent = consent;
    this.announce();
  }

  /** Holds from now on, even if a full disk keeps it from being stored. */
  lapse(lapsed: HostProblem): void {
    const { grant } = this.#consent;
    if (!grant) return;
    this.#consent = { ...this.#consent, grant: { ...grant, lapsed } };
    try {
      this.save({});
    } catch (error) {
      this.announce();
      throw error;
    }
  }

  selections(): StoredSelection[] {
    return this.#db.all('SELECT * FROM host_selections');
  }

  selection({ kind, id }: HostUser): StoredSelection | undefined {
    return this.#db.get('SELECT * FROM host_selections WHERE kind = :kind AND id = :id', { kind, id });
  }

  select(selection: StoredSelection): void {
    this.#db.run('REPLACE INTO host_selections VALUES (:kind, :id, :grant_id, :mark, :asks)', { ...selection });
    this.announce();
  }

  deselect({ kind, id }: HostUser): void {
    if (this.#db.run('DELETE FROM host_selections WHERE kind = :kind AND id = :id', { kind, id })) this.announce();
  }

  announce(): void {
    this.#feed.publish({ type: 'host.changed' });
  }
}
