import { constants } from 'node:fs';
import { type FileHandle, lstat, mkdir, open, readdir } from 'node:fs/promises';
import { Refusal } from '../contract/refusal.ts';

const { O_RDONLY, O_DIRECTORY, O_NOFOLLOW, O_NONBLOCK } = constants;
export const MAX_TEXT_BYTES = 1024 * 1024;

/** Whether a name can be one part of a path. */
export const isPlainName = (name: string) =>
  name.isWellFormed() && !/[/\\\0]/.test(name) && !['', '.', '..'].includes(name);

/** Splits a relative path, refusing every form that could name something outside its root. */
export function componentsOf(path: string): string[] {
  const components = path.split('/');
  if (!components.every(isPlainName)) {
    throw new Refusal(400, 'invalid_path', 'A path must be relative, with no empty, dot or backslash parts.');
  }
  return components;
}

export const joinPath = (folder: string, name: string) => (folder ? `${folder}/${name}` : name);

/** Names an entry of an open folder, wherever that folder has moved since. A name need not be UTF-8. */
export const entryOf = (folder: FileHandle, name: string | Buffer = '') =>
  Buffer.concat([Buffer.from(`/proc/self/fd/${folder.fd}/`), Buffer.from(name)]);

export const openSubfolder = (folder: FileHandle, name: string | Buffer) =>
  open(entryOf(folder, name), O_RDONLY | O_DIRECTORY | O_NOFOLLOW);

/** For `.catch`: lets "it is there already" pass. */
function unlessPresent(error: NodeJS.ErrnoException): void {
  if (error.code !== 'EEXIST') throw error;
}

/**
 * Opens each component from its parent's descriptor, so a folder swapped for a link midway leads nowhere.
 * The empty path is the root itself.
 */
export function openFolder(root: string, path: string, { create = false } = {}): Promise<FileHandle> {
  return explaining(path, async () => {
    const components = path ? componentsOf(path) : [];
    let handle = await open(root, O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
    for (const name of components) {
      await using parent = handle;
      if (create) await mkdir(entryOf(parent, name)).catch(unlessPresent);
      handle = await openSubfolder(parent, name);
    }
    return handle;
  });
}

/** Runs `work` on the last component of `path`, with the folder that holds it open. */
export async function inParent<T>(
  root: string,
  path: string,
  work: (folder: FileHandle, name: string) => Promise<T>,
  options?: { create: boolean },
): Promise<T> {
  const components = componentsOf(path);
  const name = components.pop() ?? '';
  await using folder = await openFolder(root, components.join('/'), options);
  return await explaining(path, () => work(folder, name));
}

/** Opens a regular file for reading. The caller closes it. */
export function openFile(root: string, path: string): Promise<FileHandle> {
  return inParent(root, path, async (folder, name) => {
    // Merely opening a device can set it off.
    if (!(await lstat(entryOf(folder, name))).isFile()) throw notRegular(path);
    // It may have been swapped since, and without O_NONBLOCK a FIFO would wait for ever.
    const file = await open(entryOf(folder, name), O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
    if ((await file.stat()).isFile()) return file;
    await file.close();
    throw notRegular(path);
  });
}

export const notRegular = (path: string) =>
  new Refusal(
    400,
    'not_a_regular_file',
    `${path} is not a plain file or folder of the kind needed, or lies behind a link.`,
  );

/** Turns the system's errors about `path` into refusals. */
export async function explaining<T>(path: string, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    throw refusalOf((error as NodeJS.ErrnoException).code, path) ?? error;
  }
}

function refusalOf(code: string | undefined, path: string): Refusal | undefined {
  switch (code) {
    case 'ENOENT':
      return new Refusal(404, 'not_found', `${path} does not exist.`);
    case 'EACCES':
    case 'EPERM':
      return new Refusal(403, 'file_unreadable', `The permissions of ${path} forbid this.`);
    case 'EEXIST':
      return new Refusal(409, 'already_exists', `${path} already exists. Choose another name.`);
    case 'ENOTEMPTY':
    case 'EBUSY':
      return new Refusal(409, 'file_busy', `${path} is in use. Try again when Codex has finished.`);
    case 'ENAMETOOLONG':
      return new Refusal(400, 'name_too_long', 'That name is too long. Choose a shorter one.');
    case 'ENOSPC':
    case 'EDQUOT':
      return new Refusal(507, 'disk_full', `The disk has no room for ${path}. Free some space and try again.`);
    case 'ELOOP':
    case 'ENOTDIR':
    case 'EISDIR':
    case 'ENXIO':
      return notRegular(path);
    default:
      return undefined;
  }
}

/** For `.catch`: turns a missing file into `undefined`. */
export function unlessMissing(error: unknown): undefined {
  if (!(error instanceof Refusal && error.code === 'not_found')) throw error;
}

/** Reads configuration or instructions: a regular UTF-8 file of at most 1 MiB. A byte order mark is dropped. */
export async function readText(root: string, path: string): Promise<string> {
  await using file = await openFile(root, path);
  const stats = await file.stat();
  if (stats.size > MAX_TEXT_BYTES) throw new Refusal(413, 'file_too_large', `${path} is larger than 1 MiB.`);
  const { buffer, bytesRead } = await file.read(Buffer.alloc(stats.size));
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(buffer.subarray(0, bytesRead));
  } catch {
    throw new Refusal(400, 'not_utf8', `${path} is not UTF-8 text. Save it again as UTF-8.`);
  }
}

export async function listNames(root: string, path: string): Promise<string[]> {
  await using folder = await openFolder(root, path);
  return await readdir(entryOf(folder));
}
