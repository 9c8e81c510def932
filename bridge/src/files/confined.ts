import { constants } from 'node:fs';
import { type FileHandle, open, readdir } from 'node:fs/promises';
import { Refusal } from '../contract/refusal.ts';

const { O_RDONLY, O_DIRECTORY, O_NOFOLLOW, O_NONBLOCK } = constants;
const MAX_TEXT_BYTES = 1024 * 1024;

/** Splits a relative path, refusing every form that could name something outside its root. */
function componentsOf(path: string): string[] {
  const components = path.split('/');
  if (/[\\\0]/.test(path) || components.some((name) => ['', '.', '..'].includes(name))) {
    throw new Refusal(400, 'invalid_path', 'A path must be relative, with no empty, dot or backslash parts.');
  }
  return components;
}

const pathThrough = (handle: FileHandle) => `/proc/self/fd/${handle.fd}`;

/** Opens each component from its parent's descriptor, so a folder swapped for a link midway leads nowhere. */
async function openBelow(root: string, path: string, flags: number): Promise<FileHandle> {
  const components = componentsOf(path);
  try {
    let handle = await open(root, O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
    for (const [index, name] of components.entries()) {
      await using parent = handle;
      const wanted = index === components.length - 1 ? flags : O_RDONLY | O_DIRECTORY;
      // Without O_NONBLOCK, opening a FIFO would wait for ever.
      handle = await open(`${pathThrough(parent)}/${name}`, wanted | O_NOFOLLOW | O_NONBLOCK);
    }
    return handle;
  } catch (error) {
    throw explain(error, path);
  }
}

const notRegular = (path: string) =>
  new Refusal(400, 'not_a_regular_file', `${path} is a link or a special file, or lies behind one.`);

function explain(error: unknown, path: string): unknown {
  const { code = '' } = error as NodeJS.ErrnoException;
  if (code === 'ENOENT') return new Refusal(404, 'not_found', `${path} does not exist.`);
  if (code === 'EACCES') return new Refusal(403, 'file_unreadable', `The permissions of ${path} forbid reading it.`);
  return ['ELOOP', 'ENOTDIR', 'ENXIO'].includes(code) ? notRegular(path) : error;
}

/** For `.catch`: turns a missing file into `undefined`. */
export function unlessMissing(error: unknown): undefined {
  if (!(error instanceof Refusal && error.code === 'not_found')) throw error;
}

/** Reads configuration or instructions: a regular UTF-8 file of at most 1 MiB. A byte order mark is dropped. */
export async function readText(root: string, path: string): Promise<string> {
  await using file = await openBelow(root, path, O_RDONLY);
  const stats = await file.stat();
  if (!stats.isFile()) throw notRegular(path);
  if (stats.size > MAX_TEXT_BYTES) throw new Refusal(413, 'file_too_large', `${path} is larger than 1 MiB.`);
  const { buffer, bytesRead } = await file.read(Buffer.alloc(stats.size));
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(buffer.subarray(0, bytesRead));
  } catch {
    throw new Refusal(400, 'not_utf8', `${path} is not UTF-8 text. Save it again as UTF-8.`);
  }
}

export async function listNames(root: string, path: string): Promise<string[]> {
  await using folder = await openBelow(root, path, O_RDONLY | O_DIRECTORY);
  return await readdir(pathThrough(folder));
}
