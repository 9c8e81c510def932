const subfolders = new WeakMap<File, string>();

/** The folders that lead to a file inside what was picked or dropped. Empty for a file on its own. */
export const subfolderOf = (file: File) => subfolders.get(file) ?? file.webkitRelativePath.replace(/\/[^/]*$/, '');

/** The files in what was dropped, at any depth. It stops once it has more than `limit`. */
export async function filesIn(dropped: FileSystemEntry[], limit: number): Promise<File[]> {
  const files: File[] = [];
  const entries = [...dropped];
  for (const entry of entries) {
    if (files.length > limit) break;
    if (entry.isFile) {
      const file = await new Promise<File>((done, fail) => (entry as FileSystemFileEntry).file(done, fail));
      subfolders.set(file, entry.fullPath.split('/').slice(1, -1).join('/'));
      files.push(file);
      continue;
    }
    const reader = (entry as FileSystemDirectoryEntry).createReader();
    const read = () => new Promise<FileSystemEntry[]>((done, fail) => reader.readEntries(done, fail));
    for (let batch = await read(); batch.length > 0; batch = await read()) entries.push(...batch);
  }
  return files;
}
