import * as z from 'zod';
import { Scenarios } from '../../contract/home-scenarios.ts';

/** What `home_rehearse` takes. */
export const Asked = z.strictObject({
  id: z.string().trim().min(1).max(255).optional().describe('Id or entity id of an existing item'),
  yaml: z.string().min(1).max(100_000).optional().describe('A whole draft. With id, it stands in for that item'),
  scenarios: Scenarios.optional().describe('Up to 10. A step calls a draft script as script.draft'),
  start: z.string().optional().describe('Of the past, up to 31 days. Default: -7d'),
  end: z.string().optional().describe('Default: now'),
});
export type Asked = z.infer<typeof Asked>;
