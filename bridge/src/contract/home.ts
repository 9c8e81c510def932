import * as z from 'zod';

/** The most that Codex may do in the home, as the integration's options set it. */
const HomeAccess = z.enum(['off', 'read', 'change']);
export type HomeAccess = z.infer<typeof HomeAccess>;

export const HomeStatus = z.object({
  connected: z.boolean(),
  /** `off` while the link is down. */
  access: HomeAccess,
  time_zone: z.string(),
  ha_version: z.string(),
  /** The slugs of the Apps whose logs the administrator has ticked. */
  app_logs: z.array(z.string()),
  /** The conversation agents and AI Tasks. With `control`, one can use what is exposed to Assist. */
  assist: z
    .array(z.object({ id: z.string(), name: z.string(), kind: z.enum(['agent', 'task']), control: z.boolean() }))
    .default([]),
  /** The commands and operations that this Home Assistant cannot run, each with the reason. */
  broken: z.record(z.string(), z.string()),
});
export type HomeStatus = z.infer<typeof HomeStatus>;
