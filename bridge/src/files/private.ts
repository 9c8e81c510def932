import { randomUUID } from 'node:crypto';
import {
  chmodSync,
  closeSync,
  fsyncSync,
  mkdirSync,
  openSync,
  readdirSync,
  realpathSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';

/** Makes a folder that only the Bridge's user can enter, and returns its canonical path. */
export function privateFolder(path: string): string {
  mkdirSync(path, { recursive: true, mode: 0o700 });
  chmodSync(path, 0o700);
  return realpathSync(path);
}

/** Replaces a file in the Bridge's own folders, so that a power cut leaves the old content or the new. */
export function replacePrivateFile(path: string, content: string | Buffer, mode = 0o600): void {
  const draft = `${path}.${randomUUID()}`;
  try {
    writeFileSync(draft, content, { mode, flag: 'wx', flush: true });
    renameSync(draft, path);
  } finally {
    rmSync(draft, { force: true });
  }
  const folder = openSync(dirname(path), 'r');
  try {
    fsyncSync(folder);
  } finally {
    closeSync(folder);
  }
}

/** A replacement that a power cut ended leaves a draft, with credentials that removing them from the file would miss. */
export function dropDrafts(path: string): void {
  const folder = dirname(path);
  const prefix = `${basename(path)}.`;
  const drafts = readdirSync(folder).filter((name) => name.startsWith(prefix) && name.includes('-', prefix.length));
  for (const draft of drafts) rmSync(join(folder, draft), { force: true });
}
