import * as z from 'zod';
import { Id, Timestamp } from './common.ts';

export const FileChange = z.object({
  path: z.string(),
  change: z.enum(['add', 'update', 'delete']),
  type: z.enum(['file', 'link', 'folder']),
  /** `edited`: changed again since the turn. `not_kept`: there is no copy to go back to. */
  state: z.enum(['undoable', 'undone', 'edited', 'not_kept']),
});
export type FileChange = z.infer<typeof FileChange>;

export const TurnChanges = z.object({
  files: z.array(FileChange),
  /** Another chat was writing in the workspace at the time, so some changes may be its own. */
  shared: z.boolean(),
});
export type TurnChanges = z.infer<typeof TurnChanges>;

export const ChangedTurn = z.object({
  turn_id: Id,
  prompt: z.string(),
  created_at: Timestamp,
  files: z.number(),
  undone: z.number(),
  /** There are no copies to go back to, so it cannot be undone. */
  not_kept: z.boolean().optional(),
});
export type ChangedTurn = z.infer<typeof ChangedTurn>;

export const Direction = z.enum(['undo', 'redo']);
export type Direction = z.infer<typeof Direction>;

/** `change` is what the undo or redo does. */
export const PlannedFile = FileChange.omit({ state: true }).extend({
  /** Only `moves` touches the file. `already`: it stands as it should. The others are as in `FileChange`. */
  outcome: z.enum(['moves', 'already', 'edited', 'not_kept']),
  /** There is no copy of what is replaced or removed, so there is no way back. */
  for_good: z.boolean(),
});
export type PlannedFile = z.infer<typeof PlannedFile>;

/** What an undo or a redo would do now. */
export const Reversal = z.object({ hash: z.string(), files: z.array(PlannedFile) });
export type Reversal = z.infer<typeof Reversal>;

export const DiffQuery = z.strictObject({
  path: z.string().min(1).max(4096),
  /** `undo` gives the lines the other way round. */
  direction: Direction.optional(),
});

export const FileDiff = z.object({
  /** Unified hunks. A link reads as its target. */
  diff: z.string(),
  omitted: z.enum(['binary', 'too_large', 'not_kept']).nullable(),
  /** In octal, when they differ. */
  modes: z.object({ before: z.string(), after: z.string() }).nullable(),
});
export type FileDiff = z.infer<typeof FileDiff>;

export const UndoRequest = z.strictObject({
  /** Do the rest, and leave files that were edited since as they are. */
  keep_later_edits: z.boolean().optional(),
  /** Of the preview that was agreed to. If it no longer holds, nothing is done. */
  hash: z.string().max(64).optional(),
});
export type UndoRequest = z.infer<typeof UndoRequest>;

export const Uncommitted = z.object({
  repository: z.boolean(),
  diff: z.string(),
  untracked: z.array(z.string()),
  truncated: z.boolean(),
});
export type Uncommitted = z.infer<typeof Uncommitted>;
