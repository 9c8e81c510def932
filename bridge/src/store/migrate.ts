import { existsSync, rmSync } from 'node:fs';
import { Refusal } from '../contract/refusal.ts';
import { Database } from './database.ts';

/** A feature's tables. Its version is the number of migrations, so a released one is never edited. */
export interface Schema {
  feature: string;
  migrations: string[];
}

/** Opens the database and brings it up to date. One that is damaged or too new is refused and left as it is. */
export function openDatabase(path: string, schemas: Schema[]): Database {
  const versions = readUsableVersions(path, schemas);

  const db = new Database(path);
  db.exec('PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON');
  const outdated = schemas.filter(({ feature, migrations }) => migrations.length > (versions.get(feature) ?? 0));
  if (outdated.length === 0) return db;

  if (versions.size > 0) {
    const copy = `${path}.before-migration`;
    rmSync(copy, { force: true });
    db.run('VACUUM INTO :copy', { copy });
  }
  db.transaction(() => {
    db.exec('CREATE TABLE IF NOT EXISTS schema_versions (feature TEXT PRIMARY KEY, version INTEGER NOT NULL) STRICT');
    for (const { feature, migrations } of outdated) {
      for (const migration of migrations.slice(versions.get(feature) ?? 0)) db.exec(migration);
      db.run('REPLACE INTO schema_versions VALUES (:feature, :version)', { feature, version: migrations.length });
    }
  });
  return db;
}

/** Refuses a database that is damaged or too new, without writing to it. */
export function readUsableVersions(path: string, schemas: Schema[]): Map<string, number> {
  const versions = existsSync(path) ? readVersions(path) : new Map<string, number>();
  const known = new Map(schemas.map(({ feature, migrations }) => [feature, migrations.length]));
  if ([...versions].some(([feature, version]) => version > (known.get(feature) ?? 0))) {
    throw new Refusal(500, 'data_too_new', `${path} was written by a newer Codex Bridge. Update, or restore a backup.`);
  }
  return versions;
}

function readVersions(path: string): Map<string, number> {
  let db: Database | undefined;
  try {
    db = new Database(path, { readOnly: true });
    if (!db.get("SELECT 1 FROM sqlite_schema WHERE name = 'schema_versions'")) return new Map();
    const rows = db.all<{ feature: string; version: number }>('SELECT feature, version FROM schema_versions');
    return new Map(rows.map(({ feature, version }) => [feature, version]));
  } catch (cause) {
    const advice = 'It was left as it is. Restore a backup, or move it away to start afresh.';
    throw new Refusal(500, 'data_damaged', `${path} cannot be read (${(cause as Error).message}). ${advice}`);
  } finally {
    db?.close();
  }
}
