import type { Direction } from '../../contract/changes.ts';
import type { RecordedChange } from './journal.ts';

/** To redo is to undo the undo: the sides are swapped, and only what was undone is left to do. */
export const facing = (direction: Direction, changes: RecordedChange[]): RecordedChange[] =>
  direction === 'undo'
    ? changes
    : changes.map((change) => ({ ...change, before: change.after, after: change.before, undone: !change.undone }));
