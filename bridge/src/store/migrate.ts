import { rmSync, statSync } from 'node:fs';
import { isDiskFull, Refusal } from '../contract/refusal.ts';
import { Database } from './database.ts';

/** A feature's tables. Its version is the number of migrations, so a released one is never edited. */
export interface Schema {
  feature: string;
  migrations: string[];
  /** Throws if what is stored, at the present version, would keep the Bridge from starting. */
  verify?(db: Database): void;
}

/** The order in which the tables of 0.1.0 are made, whatever the order in which their features open. */
const FIRST = `settings projects chats search restore audit checkup grants guardian notes home_changes home_findings
  checkpoints uploads context schedules phones house_addresses budget actions host extensions`.split(/\s+/);

/** A newer schema comes after those, so it may refer to their tables. */
export function inMigrationOrder(schemas: Schema[]): Schema[] {
  const place = ({ feature }: Schema) => (FIRST.includes(feature) ? FIRST.indexOf(feature) : FIRST.length);
  return schemas.toSorted((a, b) => place(a) - place(b));
}

/** Opens the database and brings it up to date. One that is damaged or too new is refused and left as it is. */
export function openDatabase(path: string, schemas: Schema[], beforeWrite?: () => void): Database {
  const versions = readUsableVersions(path, schemas);

  const db = new Database(path, { beforeWrite });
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
  const versions = statSync(path, { throwIfNoEntry: false })?.size
    ? readVersions(path, schemas)
    : new Map<string, number>();
  const known = new Map(schemas.map(({ feature, migrations }) => [feature, migrations.length]));
  if ([...versions].some(([feature, version]) => version > (known.get(feature) ?? 0))) {
    throw new Refusal(500, 'data_too_new', `${path} was written by a newer Codex Bridge. Update, or restore a backup.`);
  }
  return versions;
}

/** Once a folder has been used, a database with nothing in it was cut off. SQLite would take it for a new one. */
export function refuseEmptied(path: string): void {
  if (statSync(path, { throwIfNoEntry: false })?.size === 0) throw damaged(path, 'it is empty');
}

function damaged(path: string, reason: string): Refusal {
  const advice = 'It was left as it is. Restore a backup, or move it away to start afresh.';
  return new Refusal(500, 'data_damaged', `${path} cannot be read (${reason}). ${advice}`);
}

function readVersions(path: string, schemas: Schema[]): Map<string, number> {
  let db: Database | undefined;
  try {
    db = new Database(path, { readOnly: true });
    // It reads every page. Writing to a file that is damaged further in would spoil what could be rescued.
    const verdict = db.get<{ quick_check: string }>('PRAGMA quick_check(1)')?.quick_check;
    if (verdict !== 'ok') throw new Error(verdict?.split('\n').at(-1));
    if (!db.get("SELECT 1 FROM sqlite_schema WHERE name = 'schema_versions'")) return new Map();
    const rows = db.all<{ feature: string; version: number }>('SELECT feature, version FROM schema_versions');
    const versions = new Map(rows.map(({ feature, version }) => [feature, version]));
    for (const schema of schemas) if (versions.get(schema.feature) === schema.migrations.length) schema.verify?.(db);
    return versions;
  } catch (cause) {
    throw isDiskFull(cause) ? cause : damaged(path, (cause as Error).message);
  } finally {
    db?.close();
  }
}
