import { randomUUID } from 'node:crypto';
import { Settings, type SettingsPatch } from '../contract/system.ts';
import type { Feed } from '../events/feed.ts';
import type { Database } from '../store/database.ts';
import type { Schema } from '../store/migrate.ts';

export const settingsSchema: Schema = {
  feature: 'settings',
  migrations: [
    `CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT;
     CREATE TABLE instance (id TEXT NOT NULL) STRICT;`,
  ],
  verify(db) {
    try {
      storedSettings(db, {});
    } catch {
      throw new Error('its settings are not valid');
    }
  },
};

const DEFAULTS: Settings = {
  max_parallel_turns: 3,
  tool_policy: { profile: 'full', allow: [], deny: [] },
  guardian: 'all',
  workspace_quota_mib: 2048,
  min_free_disk_mib: 512,
  unattended_reserve_percent: 25,
  phones: [],
};

function storedSettings(db: Database, startUp: SettingsPatch): Settings {
  const rows = db.all<{ name: string; value: string }>('SELECT name, value FROM settings');
  const chosen = Object.fromEntries(rows.map(({ name, value }) => [name, JSON.parse(value)]));
  return Settings.parse({ ...DEFAULTS, ...startUp, ...chosen });
}

/** What an administrator chose, over the start-up options, over the defaults. */
export class SettingsStore {
  readonly #db: Database;
  readonly #feed: Feed;
  #current: Settings;

  constructor(db: Database, feed: Feed, startUp: SettingsPatch) {
    this.#db = db;
    this.#feed = feed;
    this.#current = storedSettings(db, startUp);
  }

  get current(): Settings {
    return this.#current;
  }

  update(patch: SettingsPatch): Settings {
    const next = Settings.parse({ ...this.#current, ...patch });
    this.#db.transaction(() => {
      for (const [name, value] of Object.entries(patch)) {
        this.#db.run('REPLACE INTO settings VALUES (:name, :value)', { name, value: JSON.stringify(value) });
      }
    });
    this.#current = next;
    this.#feed.publish({ type: 'settings.updated', settings: next });
    return next;
  }
}

/** Names this data folder for as long as it exists, whatever address the Bridge has. */
export function instanceId(db: Database): string {
  const stored = db.get<{ id: string }>('SELECT id FROM instance');
  if (stored) return stored.id;
  const id = randomUUID();
  db.run('INSERT INTO instance VALUES (:id)', { id });
  return id;
}
