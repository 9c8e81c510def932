// A hot backup copies files while they change. The snapshot is one file that does not, and a restore prefers it.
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
import { Database } from './database.ts';
import { readUsableVersions, type Schema } from './migrate.ts';
import type { StateFiles } from './state-files.ts';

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
  } catch (error) {
    discardSnapshot(files);
    throw error;
  }
}

export function discardSnapshot(files: StateFiles): void {
  if (!files.marked) return;
  for (const path of [files.snapshot, draftOf(files), `${draftOf(files)}-journal`]) rmSync(path, { force: true });
}

/** A snapshot that a failed backup left would get into a later cold one, and win over newer data. Returns the stop. */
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

/** Puts a restored hot backup in order. Every step can be repeated until the last, which removes the snapshot. */
export function adoptSnapshot(files: StateFiles, schemas: Schema[]): void {
  if (files.marked || !existsSync(files.snapshot)) return;
  readUsableVersions(files.snapshot, schemas);
  unpackLooseFiles(files);
  for (const rollout of globSync('**/*.jsonl', { cwd: files.rollouts })) dropTornLine(join(files.rollouts, rollout));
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
