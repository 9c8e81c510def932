import * as z from 'zod';
import { type Scenario, Scenarios } from '../../contract/home-scenarios.ts';
import type { Config } from '../model/config.ts';
import { Name } from './kinds/fields.ts';
import { changeSchema } from './manual.ts';

export const Proposal = z.strictObject({
  summary: z
    .string()
    .trim()
    .min(1)
    .max(300)
    .describe("What changes and why, in a householder's words. Up to 300 characters"),
  // Each is checked by its kind.
  changes: z.array(z.unknown().meta(changeSchema())).min(1).max(200).describe('Up to 200'),
  // Spelled out here too, the schema would pass the size at which Codex drops every description in it.
  scenarios: z
    .array(z.looseObject({}))
    .optional()
    .describe('What it must do and must not, each as home_rehearse takes it. Up to 10. They stay with the item')
    .pipe(Scenarios.optional() as z.ZodType<Scenario[] | undefined, Config[] | undefined>),
  carry_on: z
    .string()
    .trim()
    .min(1)
    .max(200)
    .optional()
    .describe('What you will check or do next. Approval then resumes you. Only if work is left. Up to 200 characters'),
  replaces: Name.optional().describe('The id of a waiting proposal of this chat that this corrects'),
});
