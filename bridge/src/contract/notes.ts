import * as z from 'zod';
import { Id, Timestamp } from './common.ts';

export const MAX_NOTE_LENGTH = 500;

/** A lasting fact about the home, which every chat is told. */
export const Note = z.object({
  id: Id,
  text: z.string(),
  /** Who wrote its present text. */
  author: z.enum(['person', 'codex']),
  created_at: Timestamp,
  updated_at: Timestamp,
});
export type Note = z.infer<typeof Note>;

export const NoteText = z.strictObject({
  text: z
    .string()
    .trim()
    .min(1)
    .max(MAX_NOTE_LENGTH)
    .refine((text) => text.isWellFormed(), 'The note is not valid Unicode'),
});
export type NoteText = z.infer<typeof NoteText>;

/** `base_text` is the text that the edit began from. If the note now says something else, the edit gets `stale`. */
export const NoteEdit = NoteText.extend({ base_text: z.string().optional() });
export type NoteEdit = z.infer<typeof NoteEdit>;
