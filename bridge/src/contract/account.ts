import * as z from 'zod';
import { Problem, Timestamp } from './common.ts';

export const Account = z.object({
  /** `unknown` until Codex has answered. */
  status: z.enum(['unknown', 'signed_out', 'signing_in', 'signed_in']),
  email: z.string().nullable(),
  plan: z.string().nullable(),
  /** Present while `signing_in`. */
  login: z.object({ verification_url: z.string(), user_code: z.string(), expires_at: Timestamp }).nullable(),
  /** Why the last sign-in failed or lapsed. */
  problem: Problem.nullable(),
});
export type Account = z.infer<typeof Account>;

export const Usage = z.object({
  /** Shortest first. A plan may have any number, so name each by its length. */
  windows: z.array(
    z.object({ used_percent: z.number(), minutes: z.number().nullable(), resets_at: Timestamp.nullable() }),
  ),
});
export type Usage = z.infer<typeof Usage>;

export const Model = z.object({
  id: z.string(),
  name: z.string(),
  description: z.string(),
  is_default: z.boolean(),
  efforts: z.array(z.object({ id: z.string(), description: z.string() })),
  default_effort: z.string(),
});
export type Model = z.infer<typeof Model>;
