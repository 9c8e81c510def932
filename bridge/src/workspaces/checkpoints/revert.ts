import type { FileChange } from '../../contract/changes.ts';
import { Refusal } from '../../contract/refusal.ts';
import { makeLink, removeEmptyFolder, setFolderMode } from '../../files/links-and-modes.ts';
import { makeFolder, removeEntry, replaceFile } from '../../files/write.ts';
import type { Blobs } from './blobs.ts';
import { type Entry, foldersAbove, isSame, isUnseen, type Snapshot } from './entry.ts';
import type { RecordedChange } from './journal.ts';

/** `now` is what stands at the path today. */
export type Step = RecordedChange & { now: Entry | null; state: FileChange['state'] };

/** A file is swapped at once, and a folder stays. Anything else must go before its successor can come. */
const mustGoFirst = (now: Entry, before: Entry | null) => now.type !== before?.type || now.type === 'link';

/** Whether this is what `revert` leaves between two of its writes: an emptied path, or a folder without its mode. */
function isHalfway({ before, after, begun }: RecordedChange, now: Entry | null): boolean {
  if (!begun) return false;
  if (!now) return !!after && mustGoFirst(after, before);
  return now.type === 'folder' && (before?.type === 'folder' || after?.type === 'folder');
}

/** Says of each change whether it can be taken back without losing anything. */
export function plan(changes: RecordedChange[], snapshot: Snapshot, blobs: Blobs): Step[] {
  const isLost = (entry: Entry | null) => blobs.lacks(entry);
  // If something without a copy has gone, a new file may be that very thing under another name.
  const gone = changes.flatMap(({ before }) => (before && isLost(before) ? [before] : []));
  const goneSizes = new Set(gone.map((entry) => (entry.type === 'file' ? entry.size : null)));
  const mayBeOnlyCopy = (entry: Entry | null) =>
    entry?.type === 'file' && (goneSizes.has(entry.size) || (gone.length > 0 && isLost(entry)));

  function stateOf(change: RecordedChange, now: Entry | null): Step['state'] {
    const { path, before, after, undone } = change;
    if (undone) return 'undone';
    if (isUnseen(snapshot, path)) return 'not_kept';
    if (isSame(before, now)) return 'undoable';
    if (isLost(before) || after?.type === 'skipped' || (!before && mayBeOnlyCopy(after))) return 'not_kept';
    return isSame(after, now) || isHalfway(change, now) ? 'undoable' : 'edited';
  }
  const steps = changes.map((change) => {
    const now = snapshot.get(change.path) ?? null;
    return { ...change, now, state: stateOf(change, now) };
  });

  const moving = new Set(steps.filter(({ state }) => state === 'undoable').map(({ path }) => path));
  const occupied = new Set([...snapshot.keys()].filter((path) => !moving.has(path)).flatMap(foldersAbove));
  const isInTheWay = (path: string) => (snapshot.get(path)?.type ?? 'folder') !== 'folder' && !moving.has(path);
  for (const step of steps) {
    if (step.state !== 'undoable' || !step.before) continue;
    const displacesFiles = step.before.type !== 'folder' && occupied.has(step.path);
    if (displacesFiles || foldersAbove(step.path).some(isInTheWay)) step.state = 'edited';
  }
  return steps;
}

async function clear(root: string, { path, before, now }: Step): Promise<void> {
  if (!now || !mustGoFirst(now, before)) return;
  await (now.type === 'folder' ? removeEmptyFolder(root, path) : removeEntry(root, path));
}

async function putBack(root: string, { path, before }: Step, content: Buffer | undefined): Promise<void> {
  if (before?.type === 'folder') await makeFolder(root, path);
  if (before?.type === 'link') await makeLink(root, path, before.target);
  if (before?.type === 'file' && content) await replaceFile(root, path, content, before.mode, 'undo');
}

interface Progress {
  begin(paths: string[]): void;
  done(step: Step): void;
}

/** Takes back the undoable steps. Run again after a failure, it carries on. */
export async function revert(root: string, planned: Step[], blobs: Blobs, { begin, done }: Progress): Promise<void> {
  const steps = planned.filter(({ state }) => state === 'undoable');
  const needed = new Set(steps.filter(({ before, now }) => !isSame(before, now)));
  const copyOf = async ({ path, before }: Step) => {
    if (before?.type !== 'file') return undefined;
    const content = await blobs.read(before.hash ?? '');
    if (!content) throw new Refusal(409, 'copy_damaged', `The copy of ${path} is damaged. Try again to undo the rest.`);
    return content;
  };
  // Nothing is touched until every copy has proved sound.
  for (const step of needed) await copyOf(step);
  begin([...needed].map(({ path }) => path));

  // A turn may have left its folders read-only.
  const locked = steps.flatMap(({ path, now }) => (now?.type === 'folder' && ~now.mode & 0o700 ? [{ path, now }] : []));
  for (const { path, now } of locked) await setFolderMode(root, path, now.mode | 0o700);
  for (const step of [...needed].reverse()) await clear(root, step);
  for (const step of steps) {
    if (needed.has(step)) await putBack(root, step, await copyOf(step));
    if (step.before?.type !== 'folder') done(step);
  }
  for (const step of steps.toReversed()) {
    if (step.before?.type !== 'folder') continue;
    await setFolderMode(root, step.path, step.before.mode);
    done(step);
  }
}
