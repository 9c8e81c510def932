import type { FileEntry } from '../contract/files.ts';
import { folded } from '../text/fold.ts';
import { walk } from './listing.ts';

const MAX_VISITED = 20_000;
const MAX_MATCHES = 20;
const MACHINE_MADE = ['.git', 'node_modules', '__pycache__', '.venv'];

/** Paths that contain `query`, whatever the case and accents. Names that start with it come first. */
export async function searchPaths(root: string, query: string): Promise<Pick<FileEntry, 'path' | 'type'>[]> {
  const wanted = folded(query);
  const matches = [];
  let visited = 0;
  for await (const { name, path, type } of walk(root, '', MACHINE_MADE)) {
    if (++visited > MAX_VISITED) break;
    if ((type !== 'file' && type !== 'folder') || !folded(path).includes(wanted)) continue;
    matches.push({ path, type, rank: folded(name).startsWith(wanted) ? 0 : 1 });
  }
  matches.sort((a, b) => a.rank - b.rank || a.path.length - b.path.length);
  return matches.slice(0, MAX_MATCHES).map(({ path, type }) => ({ path, type }));
}
