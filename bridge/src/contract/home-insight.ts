import * as z from 'zod';
import { Id } from './common.ts';

/** How often an automation's triggers match the recorded history, before and after a change. */
export const Replay = z.object({
  /** How far back it looked. */
  days: z.number(),
  /** Null when there is no such version, or none of its triggers could be evaluated. */
  before: z.number().nullable(),
  after: z.number().nullable(),
  /** What the counts leave out, as sentences. */
  skipped: z.array(z.string()),
});
export type Replay = z.infer<typeof Replay>;

/** Something wrong in the home, found with no model request. */
export const Finding = z.object({
  /** The same for as long as the problem is. */
  id: Id,
  kind: z.enum(['broken_reference', 'never_works', 'failing_automation', 'unavailable_device', 'low_battery']),
  /** The entity that it is about, or the id of an item that has none. */
  subject: z.string(),
  title: z.string(),
  detail: z.string(),
  /** What "Fix with Codex" sends. */
  prompt: z.string(),
});
export type Finding = z.infer<typeof Finding>;
