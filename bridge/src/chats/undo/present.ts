import { hash } from 'node:crypto';
import type { FileChange, PlannedFile, Reversal } from '../../contract/changes.ts';
import type { Blobs } from '../../workspaces/checkpoints/blobs.ts';
import { type Change, isSame } from '../../workspaces/checkpoints/entry.ts';
import { listed } from '../../workspaces/checkpoints/journal.ts';
import type { Step } from '../../workspaces/checkpoints/revert.ts';

function describe({ path, before, after }: Change): Omit<FileChange, 'state'> {
  const entry = after ?? before;
  const isFolder = entry?.type === 'skipped' && entry.why !== 'special';
  const type = entry && entry.type !== 'skipped' ? entry.type : isFolder ? 'folder' : 'file';
  return { path, type, change: before ? (after ? 'update' : 'delete') : 'add' };
}

/** What the turn did. */
export const filesOf = (steps: Step[]): FileChange[] =>
  listed(steps).map((step) => ({ ...describe(step), state: step.state }));

/** What taking these steps back will do. */
export function reversalOf(steps: Step[], blobs: Blobs): Reversal {
  const files = listed(steps).flatMap(({ path, before, after, now, state }): PlannedFile[] => {
    if (state === 'undone') return [];
    const outcome = state !== 'undoable' ? state : isSame(before, now) ? 'already' : 'moves';
    const for_good = outcome === 'moves' && blobs.lacks(after);
    return [{ ...describe({ path, before: after, after: before }), outcome, for_good }];
  });
  return { hash: hash('sha256', JSON.stringify(files)), files };
}
