import * as z from 'zod';

/** A view of a dashboard, as a change will leave it. */
export const ChangedView = z.object({
  /** The dashboard's URL path. */
  dashboard: z.string(),
  dashboard_title: z.string(),
  title: z.string(),
  /** The position of the first of the change's items that touches it. */
  item: z.number(),
  /** The whole view, masked. The model wrote it, and it may name entities that do not exist yet. */
  config: z.record(z.string(), z.unknown()),
  /** The same view when it was proposed. Null for a new one. */
  before: z.record(z.string(), z.unknown()).nullable(),
});
export type ChangedView = z.infer<typeof ChangedView>;

export const ChangedViews = z.object({
  items: z.array(ChangedView),
  /** How many more views the change touches than were kept. */
  more: z.number(),
});
export type ChangedViews = z.infer<typeof ChangedViews>;
