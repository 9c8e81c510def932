// A hot backup copies files while they change. The snapshot is one file that does not, for a restore to fall back on.
import {
  existsSync,
  globSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { basename, join } from 'node:path';
import { isDiskFull } from '../contract/refusal.ts';
import { Database } from './database.ts';
import { readUsableVersions, type Schema } from './migrate.ts';
import type { StateFiles } from './state-files.ts';
import { isPastSnapshot, markPastSnapshot } from './steady-copy.ts';

const SWEEP_MS = 10 * 60_000;
/** Longer than a backup takes. */
const SNAPSHOT_LIFETIME_MS = 6 * 60 * 60_000;
const SIGN_IN = 'sign-in';

const draftOf = (files: StateFiles) => `${files.snapshot}.draft`;

function readIfThere(path: string): Buffer | undefined {
  try {
    return readFileSync(path);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error;
    return undefined;
  }
}

/** Runs beside the Bridge and pauses nothing, so a backup that never ends holds nothing up. */
export function takeSnapshot(files: StateFiles): void {
  // No Bridge has started on this folder since it was restored: it is at rest, and its snapshot is still needed.
  if (!files.marked) return;
  discardSnapshot(files);
  // The spool comes first. Text that leaves it meanwhile is then in the database.
  const loose = readdirSync(files.spool).map((name) => ({ name, content: readIfThere(join(files.spool, name)) }));
  loose.push({ name: SIGN_IN, content: readIfThere(files.signIn) });
  const draft = draftOf(files);
  try {
    using live = new Database(files.database, { readOnly: true });
    live.run('VACUUM INTO :draft', { draft });
    using copy = new Database(draft);
    copy.transaction(() => {
      copy.exec('DROP TABLE IF EXISTS snapshot_files; CREATE TABLE snapshot_files (name TEXT, content BLOB) STRICT');
      for (const { name, content } of loose) {
        if (content) copy.run('INSERT INTO snapshot_files VALUES (:name, :content)', { name, content });
      }
    });
    renameSync(draft, files.snapshot);
    markPastSnapshot(files);
  } catch (error) {
    discardSnapshot(files);
    throw error;
  }
}

export function discardSnapshot(files: StateFiles): void {
  if (!files.marked) return;
  for (const path of [files.snapshot, draftOf(files), `${draftOf(files)}-journal`]) rmSync(path, { force: true });
}

/** A snapshot that a failed backup left holds up removals, and makes the database's log grow. Returns the stop. */
export function sweepSnapshots(files: StateFiles): () => void {
  discardSnapshot(files);
  const timer = setInterval(() => {
    const taken = statSync(files.snapshot, { throwIfNoEntry: false })?.mtimeMs;
    if (taken && Date.now() - taken > SNAPSHOT_LIFETIME_MS) discardSnapshot(files);
  }, SWEEP_MS).unref();
  return () => {
    clearInterval(timer);
    discardSnapshot(files);
  };
}

/** Whether the other files of a backup are as recent as this database needs. */
type Fits = (db: Database) => boolean;

const isRestoring = (files: StateFiles) => !files.marked && existsSync(files.snapshot);

/** The database that the next start will use: after a restore, the newer of the two, provided that it is whole. */
export function databaseToUse(files: StateFiles, schemas: Schema[], fits: Fits): string {
  if (!isRestoring(files)) return files.database;
  readUsableVersions(files.snapshot, schemas);
  try {
    if (!isPastSnapshot(files)) return files.snapshot;
    readUsableVersions(files.database, schemas);
    using live = new Database(files.database, { readOnly: true });
    return fits(live) ? files.database : files.snapshot;
  } catch (error) {
    if (isDiskFull(error)) throw error;
    return files.snapshot;
  }
}

/** Puts a restored hot backup in order. Every step can be repeated until the last, which removes the snapshot. */
export function adoptSnapshot(files: StateFiles, schemas: Schema[], fits: Fits): void {
  if (!isRestoring(files)) return;
  const chosen = databaseToUse(files, schemas, fits);
  unpackLooseFiles(files);
  for (const rollout of globSync('**/*.jsonl', { cwd: files.rollouts })) dropTornLine(join(files.rollouts, rollout));
  if (chosen === files.database) rmSync(files.snapshot);
  else replaceDatabase(files);
}

function replaceDatabase(files: StateFiles): void {
  for (const suffix of ['-wal', '-shm']) rmSync(files.database + suffix, { force: true });
  renameSync(files.snapshot, files.database);
  using db = new Database(files.database);
  db.exec('DROP TABLE snapshot_files');
}

function unpackLooseFiles(files: StateFiles): void {
  using snapshot = new Database(files.snapshot, { readOnly: true });
  for (const { name, content } of snapshot.all<{ name: string; content: Uint8Array }>('SELECT * FROM snapshot_files')) {
    // The sign-in that was copied later may hold a newer refresh token, so it gives way only if it was cut short.
    if (name === SIGN_IN && !isTornJson(files.signIn)) continue;
    const path = name === SIGN_IN ? files.signIn : join(files.spool, basename(name));
    writeFileSync(path, content, { mode: 0o600, flush: true });
  }
}

/** Call once a start has stored all unfinished text. What is left came from a snapshot, for items that had ended. */
export function emptySpool(files: StateFiles): void {
  for (const name of readdirSync(files.spool)) rmSync(join(files.spool, name), { force: true });
}

export function isTornJson(path: string): boolean {
  const content = readIfThere(path);
  try {
    if (content) JSON.parse(content.toString());
    return false;
  } catch {
    return true;
  }
}

/** Codex only appends to a rollout, so all but the last line of any copy is whole. */
function dropTornLine(path: string): void {
  const content = readFileSync(path);
  const whole = content.lastIndexOf('\n') + 1;
  if (whole < content.length) truncateSync(path, whole);
}
