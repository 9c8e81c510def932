import { randomUUID } from 'node:crypto';
import { type FileHandle, lstat, mkdir, open, readdir, rename, rmdir, unlink, writeFile } from 'node:fs/promises';
import { extname } from 'node:path';
import { Refusal } from '../contract/refusal.ts';
import { entryOf, inParent, notRegular, openFolder, openSubfolder } from './confined.ts';

const MAX_NAME_BYTES = 255;
const MAX_NUMBERED_NAMES = 10_000;

type Content = string | Uint8Array | AsyncIterable<Uint8Array>;

/** Writes under a passing name and lets `publish` give it its own, so that nobody sees half a file. */
async function viaDraft<T>(
  folder: FileHandle,
  content: Content,
  mode: number,
  publish: (draft: Buffer) => Promise<T>,
  id: string = randomUUID(),
) {
  const draft = entryOf(folder, `.writing-${id}`);
  // A crash may have left one.
  await unlink(draft).catch(() => {});
  try {
    await using file = await open(draft, 'wx', mode);
    await writeFile(file, content);
    // The mode given to `open` is subject to the umask.
    await file.chmod(mode);
    await file.sync();
    const result = await publish(draft);
    await folder.sync();
    return result;
  } catch (error) {
    await unlink(draft).catch(() => {});
    throw error;
  }
}

/** A rename would replace what is there, so the name is first claimed with something empty. */
async function moveToFreeName(from: Buffer, to: Buffer): Promise<void> {
  const isFolder = (await lstat(from)).isDirectory();
  await (isFolder ? mkdir(to) : writeFile(to, '', { flag: 'wx' }));
  try {
    await rename(from, to);
  } catch (error) {
    await (isFolder ? rmdir(to) : unlink(to));
    throw error;
  }
}

/** Creates or replaces a regular file atomically, making the folders above it. A draft that a crash left under `id` goes. */
export function replaceFile(root: string, path: string, content: Content, mode = 0o644, id?: string): Promise<void> {
  const replace = async (folder: FileHandle, name: string) => {
    const present = await lstat(entryOf(folder, name)).catch(() => undefined);
    if (present && !present.isFile()) throw notRegular(path);
    await viaDraft(folder, content, mode, (draft) => rename(draft, entryOf(folder, name)), id);
  };
  return inParent(root, path, replace, { create: true });
}

/** `a.txt`, `a (2).txt` and so on, shortened to what a file system takes. */
function numbered(name: string, number: number): string {
  const extension = extname(name).length <= 16 ? extname(name) : '';
  const ending = (number > 1 ? ` (${number})` : '') + extension;
  const stem = [...name.slice(0, name.length - extension.length)];
  while (Buffer.byteLength(stem.join('') + ending) > MAX_NAME_BYTES) stem.pop();
  return stem.join('') + ending;
}

/** Lets a write that a crash cut short be made again, leaving neither a draft nor a second copy. */
interface Repeatable {
  id: string;
  /** Whether the file at this path is what an earlier try left. */
  isLeftOver(path: string): Promise<boolean>;
}

/** Adds a file without replacing any: a name that is taken gets a number. Gives the path that it got. */
export function addFile(root: string, path: string, content: Content, repeatable?: Repeatable): Promise<string> {
  function add(folder: FileHandle, name: string) {
    async function publish(draft: Buffer): Promise<string> {
      for (let number = 1; ; number++) {
        const candidate = numbered(name, number);
        const given = path.slice(0, -name.length) + candidate;
        try {
          const move = (await repeatable?.isLeftOver(given)) ? rename : moveToFreeName;
          await move(draft, entryOf(folder, candidate));
          return given;
        } catch (error) {
          if ((error as NodeJS.ErrnoException).code !== 'EEXIST' || number === MAX_NUMBERED_NAMES) throw error;
        }
      }
    }
    return viaDraft(folder, content, 0o644, publish, repeatable?.id);
  }
  return inParent(root, path, add, { create: true });
}

/** Makes a folder and those above it, unless they are there. */
export async function makeFolder(root: string, path: string): Promise<void> {
  await (await openFolder(root, path, { create: true })).close();
}

/** Refuses to replace anything. A link is moved as a link. */
export async function renameEntry(root: string, from: string, to: string): Promise<void> {
  if (to.startsWith(`${from}/`)) throw new Refusal(400, 'invalid_path', 'A folder cannot be moved into itself.');
  await inParent(root, from, async (source, oldName) => {
    await lstat(entryOf(source, oldName));
    await inParent(root, to, async (target, newName) => {
      await moveToFreeName(entryOf(source, oldName), entryOf(target, newName));
      await Promise.all([source.sync(), target.sync()]);
    });
  });
}

/** Not `fs.rm`, which goes by whole paths and so would follow a folder that is swapped for a link. */
async function removeFrom(folder: FileHandle, name: string | Buffer): Promise<void> {
  const entry = entryOf(folder, name);
  if (!(await lstat(entry)).isDirectory()) return unlink(entry);
  await using inner = await openSubfolder(folder, name);
  // Package managers leave read-only folders.
  const { mode } = await inner.stat();
  if ((mode & 0o700) !== 0o700) await inner.chmod(mode | 0o700);
  for (const child of await readdir(entryOf(inner), { encoding: 'buffer' })) await removeFrom(inner, child);
  await rmdir(entry);
}

/** Removes a file, a link (never its target), or a folder with all that it holds. */
export function removeEntry(root: string, path: string): Promise<void> {
  return inParent(root, path, async (folder, name) => {
    await removeFrom(folder, name);
    await folder.sync();
  });
}
