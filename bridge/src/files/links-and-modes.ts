import { rmdir, symlink } from 'node:fs/promises';
import { entryOf, explaining, inParent, openFolder } from './confined.ts';

/** The target is only text here: nothing in this folder follows it. */
export const makeLink = (root: string, path: string, target: string) =>
  inParent(root, path, (folder, name) => symlink(target, entryOf(folder, name)), { create: true });

export async function setFolderMode(root: string, path: string, mode: number): Promise<void> {
  await using folder = await openFolder(root, path);
  await explaining(path, () => folder.chmod(mode));
}

/** A folder that holds something stays. */
export const removeEmptyFolder = (root: string, path: string) =>
  inParent(root, path, (folder, name) =>
    rmdir(entryOf(folder, name)).catch((error) => {
      if (error.code !== 'ENOTEMPTY') throw error;
    }),
  );
