import * as z from 'zod';
import { Scenarios } from '../../contract/home-scenarios.ts';
import { Name } from './kinds/fields.ts';
import { KINDS } from './kinds/index.ts';

const INPUTS = KINDS.flatMap(({ asked }) => asked?.input ?? []) as [z.ZodObject, ...z.ZodObject[]];

export const Proposal = z.strictObject({
  summary: z.string().trim().min(1).max(300).describe("What changes and why, in a householder's words"),
  changes: z.array(z.discriminatedUnion('kind', INPUTS)).min(1).max(200),
  scenarios: Scenarios.optional().describe('What it must do, and must not. They stay with the item'),
  replaces: Name.optional().describe('The id of a waiting proposal of this chat that this corrects'),
});

export type Change = z.infer<typeof Proposal>['changes'][number];
