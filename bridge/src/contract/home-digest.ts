import * as z from 'zod';

/** Places in the change's `items`. */
const Places = z.array(z.number());

/** Items that all get the same edit, and no other. */
export const EditGroup = z.object({
  /** What is done to each, as sentences. */
  edits: z.array(z.string()),
  /** The sensitive things that each of them can do, if the edits alter what they do. */
  sensitive: z.array(z.string()),
  /** Which items these are is the point, as with deletions, so their names should be in view. */
  named: z.boolean(),
  items: Places,
});
export type EditGroup = z.infer<typeof EditGroup>;

/** One sentence, or several that differ only in what they name. */
export const NoteGroup = z.object({
  /** The one sentence, or the words that all share with "…" for the rest. */
  text: z.string(),
  notes: z.array(z.object({ text: z.string(), items: Places })),
});
export type NoteGroup = z.infer<typeof NoteGroup>;

/** The order in which to read a change. Each item is in `alone` or in one group. Derived, and never stored. */
export const ChangeDigest = z.object({
  /** Its size in words, naming nothing. Null when it is small enough to read item by item. */
  gist: z.string().nullable(),
  /** The items that are like no others: the sensitive first, then those with warnings. */
  alone: Places,
  groups: z.array(EditGroup),
  /** Of all the items. The rarest come first. */
  sensitive: z.array(NoteGroup),
  warnings: z.array(NoteGroup),
});
export type ChangeDigest = z.infer<typeof ChangeDigest>;
