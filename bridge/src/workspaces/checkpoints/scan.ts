import { isUtf8 } from 'node:buffer';
import type { Stats } from 'node:fs';
import { type FileHandle, lstat, readlink } from 'node:fs/promises';
import { Refusal } from '../../contract/refusal.ts';
import { entryOf, openFile, openFolder } from '../../files/confined.ts';
import { entriesOf } from '../../files/listing.ts';
import { readStart } from '../../files/read-start.ts';
import type { Blobs } from './blobs.ts';
import type { Entry, Snapshot } from './entry.ts';

export interface ScanLimits {
  entries: number;
  fileBytes: number;
  workspaceBytes: number;
}

const TOOL_FOLDERS = ['.git', 'node_modules', '.venv', '__pycache__'];
const MAX_PATH_LENGTH = 1024;
/** The coarsest clock that a file system keeps. */
const SETTLE_MS = 2000;

type Listed = Awaited<ReturnType<typeof entriesOf>>[number];

async function describe(folder: FileHandle, { name, path, type }: Listed): Promise<Entry> {
  if (type === 'other' || path.length > MAX_PATH_LENGTH) return { type: 'skipped', why: 'special' };
  const stats = await lstat(entryOf(folder, name));
  if (stats.isFile()) return fileEntry(stats);
  if (stats.isDirectory()) {
    if (TOOL_FOLDERS.includes(name)) return { type: 'skipped', why: 'tool_folder' };
    return { type: 'folder', mode: stats.mode & 0o777 };
  }
  const target = stats.isSymbolicLink() && (await readlink(entryOf(folder, name), 'buffer'));
  return target && isUtf8(target) ? { type: 'link', target: target.toString() } : { type: 'skipped', why: 'special' };
}

function fileEntry({ mode, size, ino, mtimeMs, ctimeMs }: Stats): Entry {
  const settled = Date.now() - ctimeMs > SETTLE_MS;
  return { type: 'file', mode: mode & 0o777, size, stamp: `${ino}:${size}:${mtimeMs}:${ctimeMs}`, settled, hash: null };
}

/** Adds a folder's entries and gives the folders among them, or null if there are more than `room`. */
async function enter(root: string, path: string, snapshot: Snapshot, room: number): Promise<string[] | null> {
  await using folder = await openFolder(root, path);
  const listed = await entriesOf(folder, path);
  if (listed.length > room) return null;
  const describing = listed.map(async (each) => {
    const entry = await describe(folder, each).catch((error): Entry | null =>
      error.code === 'ENOENT' ? null : { type: 'skipped', why: 'unreadable' },
    );
    return [each.path, entry] as const;
  });
  const entries = await Promise.all(describing);
  for (const [path, entry] of entries) if (entry) snapshot.set(path, entry);
  return entries.flatMap(([path, entry]) => (entry?.type === 'folder' ? [path] : []));
}

/** Level by level, so that what the limit leaves out is deep or crowded. */
async function survey(root: string, limit: number): Promise<Snapshot> {
  const snapshot: Snapshot = new Map();
  const folders = await enter(root, '', snapshot, limit);
  if (!folders) throw new Refusal(413, 'too_many_files', `The workspace holds more than ${limit} files.`);
  for (const path of folders) {
    try {
      const inner = await enter(root, path, snapshot, limit - snapshot.size);
      if (inner) folders.push(...inner);
      else snapshot.set(path, { type: 'skipped', why: 'too_many' });
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      snapshot.set(path, { type: 'skipped', why: 'unreadable' });
    }
  }
  return snapshot;
}

async function contentOf(root: string, path: string, size: number): Promise<Buffer | undefined> {
  try {
    await using file = await openFile(root, path);
    const content = await readStart(file, size + 1);
    return content.length === size ? content : undefined;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return undefined;
  }
}

/** Describes a workspace, and copies the files whose stamp is not in `known`, smallest first. */
export async function scan(root: string, known: Snapshot, blobs: Blobs, limits: ScanLimits): Promise<Snapshot> {
  const snapshot = await survey(root, limits.entries);
  const files = [...snapshot].flatMap(([path, entry]) => (entry.type === 'file' ? [{ path, entry }] : []));
  let room = limits.workspaceBytes;
  for (const { path, entry } of files.sort((a, b) => a.entry.size - b.entry.size)) {
    room -= entry.size;
    const last = known.get(path);
    const isKnown = last?.type === 'file' && last.stamp === entry.stamp && last.settled;
    if (isKnown && last.hash && room >= 0 && blobs.has(last.hash, last.size)) {
      entry.hash = last.hash;
    } else if (entry.size <= limits.fileBytes && room >= 0) {
      const content = await contentOf(root, path, entry.size);
      entry.hash = content ? await blobs.put(content) : null;
    }
  }
  return snapshot;
}
