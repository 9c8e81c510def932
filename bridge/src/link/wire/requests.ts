// All that the Bridge can ask of the integration. Import only types from here: the schemas load with the first answer.
import * as z from 'zod';
import { Refusal } from '../../contract/refusal.ts';
import { COMMANDS } from './commands.ts';
import { OPERATIONS } from './operations.ts';
import { PHONE_ACTIONS } from './phones.ts';

const REQUESTS = { ...COMMANDS, ...OPERATIONS, ...PHONE_ACTIONS };

export type Command = keyof typeof COMMANDS;
export type Operation = keyof typeof OPERATIONS;
export type PhoneAction = keyof typeof PHONE_ACTIONS;
export type RequestName = keyof typeof REQUESTS;

type ShapeOf<Name extends RequestName> = (typeof REQUESTS)[Name]['args']['shape'];
/** Zod's type for no arguments would forbid the request's name beside them. */
export type Args<Name extends RequestName> = keyof ShapeOf<Name> extends never
  ? unknown
  : z.infer<(typeof REQUESTS)[Name]['args']>;
export type Result<Name extends RequestName> = z.infer<(typeof REQUESTS)[Name]['result']>;

/** Gives the answer itself and no copy, so fields that a later Home Assistant adds stay in it. */
export function checked<Name extends RequestName>(name: Name, answer: unknown): Result<Name> {
  const schema: z.ZodType = REQUESTS[name].result;
  if (z.validate(schema, answer)) return answer as Result<Name>;
  const field = schema.safeParse(answer).error?.issues[0]?.path.join('.').slice(0, 200);
  const message = `Home Assistant's answer to ${name} has an unknown form${field ? ` at ${field}` : ''}. Update Codex Bridge.`;
  throw new Refusal(502, 'home_failed', message);
}
