import type { Database } from '../store/database.ts';
import type { Schema } from '../store/migrate.ts';

export const houseAddressesSchema: Schema = {
  feature: 'house_addresses',
  migrations: [
    'CREATE TABLE house_addresses (id INTEGER PRIMARY KEY CHECK (id = 1), addresses TEXT NOT NULL) STRICT;',
    "ALTER TABLE house_addresses ADD COLUMN hosts TEXT NOT NULL DEFAULT '[]';",
  ],
};

/** The global addresses that Home Assistant last reported as its own. They are kept for when the link is down. */
export class HouseAddresses {
  readonly #db: Database;
  #current: string[];
  #hosts: string[];

  constructor(db: Database) {
    this.#db = db;
    const stored = db.get<{ addresses: string; hosts: string }>('SELECT addresses, hosts FROM house_addresses');
    this.#current = JSON.parse(stored?.addresses ?? '[]');
    this.#hosts = JSON.parse(stored?.hosts ?? '[]');
  }

  /** Each with the length of its prefix, as in `2001:db8::5/64`. */
  readonly current = (): readonly string[] => this.#current;

  /** The names and addresses in Home Assistant's own URLs. */
  readonly hosts = (): readonly string[] => this.#hosts;

  report(addresses: string[], hosts: string[] = []): void {
    if (JSON.stringify([addresses, hosts]) === JSON.stringify([this.#current, this.#hosts])) return;
    this.#current = addresses;
    this.#hosts = hosts;
    const row = { addresses: JSON.stringify(addresses), hosts: JSON.stringify(hosts) };
    this.#db.run('REPLACE INTO house_addresses VALUES (1, :addresses, :hosts)', row);
  }
}
