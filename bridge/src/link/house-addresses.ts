import type { Database } from '../store/database.ts';
import type { Schema } from '../store/migrate.ts';

export const houseAddressesSchema: Schema = {
  feature: 'house_addresses',
  migrations: ['CREATE TABLE house_addresses (id INTEGER PRIMARY KEY CHECK (id = 1), addresses TEXT NOT NULL) STRICT;'],
};

/** The global addresses that Home Assistant last reported as its own. They are kept for when the link is down. */
export class HouseAddresses {
  readonly #db: Database;
  #current: string[];

  constructor(db: Database) {
    this.#db = db;
    this.#current = JSON.parse(
      db.get<{ addresses: string }>('SELECT addresses FROM house_addresses')?.addresses ?? '[]',
    );
  }

  /** Each with the length of its prefix, as in `2001:db8::5/64`. */
  readonly current = (): readonly string[] => this.#current;

  report(reported: string[]): void {
    const addresses = JSON.stringify(reported);
    if (addresses === JSON.stringify(this.#current)) return;
    this.#current = reported;
    this.#db.run('REPLACE INTO house_addresses VALUES (1, :addresses)', { addresses });
  }
}
