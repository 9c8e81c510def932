import { isUtf8 } from 'node:buffer';
import type { Dirent } from 'node:fs';
import { type FileHandle, lstat, readdir } from 'node:fs/promises';
import type { Page } from '../contract/common.ts';
import type { FileEntry } from '../contract/files.ts';
import { entryOf, isPlainName, joinPath, openFolder, openSubfolder } from './confined.ts';

/** Codex's sandbox mounts over these names, and makes empty ones for the purpose while a command runs. */
const PLACEHOLDERS = ['.git', '.codex', '.agents', '.aws'];
const PAGE_SIZE = 500;
/** Each level holds a descriptor open. */
const MAX_DEPTH = 100;

type Entry = Pick<FileEntry, 'name' | 'path' | 'type'>;

function typeOf(entry: Dirent<Buffer>): Entry['type'] {
  if (!isUtf8(entry.name) || !isPlainName(entry.name.toString())) return 'other';
  if (entry.isFile()) return 'file';
  if (entry.isDirectory()) return 'folder';
  return entry.isSymbolicLink() ? 'link' : 'other';
}

async function isPlaceholder(folder: FileHandle, { name, path, type }: Entry): Promise<boolean> {
  if (!PLACEHOLDERS.includes(path)) return false;
  try {
    if (type !== 'folder') return (await lstat(entryOf(folder, name))).size === 0;
    await using inner = await openSubfolder(folder, name);
    return (await readdir(entryOf(inner))).length === 0;
  } catch {
    // Its command has just ended.
    return true;
  }
}

export async function entriesOf(folder: FileHandle, path: string): Promise<Entry[]> {
  const entries: Entry[] = [];
  for (const found of await readdir(entryOf(folder), { encoding: 'buffer', withFileTypes: true })) {
    const name = found.name.toString();
    const entry = { name, path: joinPath(path, name), type: typeOf(found) };
    if (!(await isPlaceholder(folder, entry))) entries.push(entry);
  }
  return entries;
}

/** An entry that cannot be examined is still listed. */
async function describe(folder: FileHandle, entry: Entry): Promise<FileEntry> {
  const stats = entry.type === 'other' ? undefined : await lstat(entryOf(folder, entry.name)).catch(() => undefined);
  const year = stats?.mtime.getUTCFullYear() ?? 0;
  const modified_at = stats && year > 0 && year <= 9999 ? stats.mtime.toISOString() : null;
  return { ...entry, size: stats?.isFile() ? stats.size : 0, modified_at };
}

/** One page of a folder, folders first. */
export async function listFolder(root: string, path: string, start = 0): Promise<Page<FileEntry>> {
  await using folder = await openFolder(root, path);
  const entries = await entriesOf(folder, path);
  const byName = new Intl.Collator('en', { numeric: true });
  entries.sort((a, b) => Number(b.type === 'folder') - Number(a.type === 'folder') || byName.compare(a.name, b.name));
  const end = start + PAGE_SIZE;
  const items = await Promise.all(entries.slice(start, end).map((entry) => describe(folder, entry)));
  return { items, next_cursor: end < entries.length ? String(end) : null };
}

type Walked = Entry & {
  /** Works only until the walk moves on. */
  describe(): Promise<FileEntry>;
};

/** Everything below a folder, following no link. A folder that cannot be entered comes as `other`. */
export async function* walk(root: string, path: string, skip: string[] = []): AsyncGenerator<Walked> {
  async function* below(folder: FileHandle, entries: Entry[], depth: number): AsyncGenerator<Walked> {
    const walked = (entry: Entry) => ({ ...entry, describe: () => describe(folder, entry) });
    // Files first, so that a search which stops early has seen what is nearest.
    for (const entry of entries) if (entry.type !== 'folder') yield walked(entry);
    for (const entry of entries.filter(({ type, name }) => type === 'folder' && !skip.includes(name))) {
      await using inner = depth < MAX_DEPTH ? await openSubfolder(folder, entry.name).catch(() => null) : null;
      const children = inner && (await entriesOf(inner, entry.path).catch(() => null));
      yield walked(children ? entry : { ...entry, type: 'other' });
      if (inner && children) yield* below(inner, children, depth + 1);
    }
  }
  await using folder = await openFolder(root, path);
  yield* below(folder, await entriesOf(folder, path), 0);
}
