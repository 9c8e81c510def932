import * as z from 'zod';
import { Problem } from './common.ts';

export const WorkerKindName = z.enum(['stdio', 'browser']);
export type WorkerKindName = z.infer<typeof WorkerKindName>;

export const WorkersStatus = z.object({
  /** The kinds that are switched on, each with the reason why its proof failed, if it did. */
  kinds: z.array(z.object({ name: WorkerKindName, problem: Problem.nullable(), running: z.int() })),
  /** False outside the App, where a proof has no AppArmor label to check. */
  label_checked: z.boolean(),
  /** Set while a stopped worker may have left something behind. `POST /v1/workers/recover` tries again. */
  blocked: Problem.nullable(),
});
export type WorkersStatus = z.infer<typeof WorkersStatus>;
