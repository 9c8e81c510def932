/** What stood at a path. `stamp` changes whenever the file does. */
export type Entry =
  /** Without `hash` there is no copy. A file is not `settled` while a write could still leave its stamp as it is. */
  | { type: 'file'; mode: number; size: number; stamp: string; settled: boolean; hash: string | null }
  | { type: 'link'; target: string }
  | { type: 'folder'; mode: number }
  /** A folder that was not entered, or something that is no file. */
  | { type: 'skipped'; why: 'tool_folder' | 'too_many' | 'unreadable' | 'special' };

export type Snapshot = Map<string, Entry>;

/** Null stands for nothing at that path. */
export interface Change {
  path: string;
  before: Entry | null;
  after: Entry | null;
}

export function isSame(a: Entry | null, b: Entry | null): boolean {
  if (a?.type === 'file' && b?.type === 'file') {
    return a.hash && b.hash ? a.hash === b.hash && a.mode === b.mode : a.stamp === b.stamp;
  }
  return JSON.stringify(a) === JSON.stringify(b);
}

export const hashOf = (entry: Entry | null) => (entry?.type === 'file' ? entry.hash : null);

export function foldersAbove(path: string): string[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
}

/** What lies in a skipped folder is unknown, which is not the same as absent. */
export const isUnseen = (snapshot: Snapshot, path: string) =>
  foldersAbove(path).some((folder) => snapshot.get(folder)?.type === 'skipped');
