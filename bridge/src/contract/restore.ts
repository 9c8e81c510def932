import * as z from 'zod';

export const RestoreState = z.object({
  /** When the Bridge started from a backup. Null when no restore awaits review. */
  restored_at: z.string().nullable(),
  held: z.array(z.object({ kind: z.string(), title: z.string(), count: z.int() })),
});
export type RestoreState = z.infer<typeof RestoreState>;

export const RestoreReview = z.strictObject({
  /** One for each kind that is held. */
  decisions: z.record(z.string().max(64), z.enum(['resume', 'discard'])),
});
export type RestoreReview = z.infer<typeof RestoreReview>;
