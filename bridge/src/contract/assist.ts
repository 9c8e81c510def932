// One exchange on `GET /link/assist`: the integration asks, runs the tools that the Bridge clears, and hears the answer.
import * as z from 'zod';
import type { Problem } from './common.ts';

const MAX_TEXT = 100_000;
const JsonSchema = z.record(z.string(), z.unknown());

/** One of Home Assistant's own tools, which the integration runs as the speaker. */
const AssistTool = z.strictObject({
  name: z.string().min(1).max(200),
  description: z.string(),
  input_schema: JsonSchema,
  read_only: z.boolean(),
});

/** The first message. Home Assistant keeps the conversation, so each request brings all that the model may know. */
export const AssistRequest = z.strictObject({
  source: z.enum(['assist', 'ai_task']),
  user_id: z.string().max(64).nullable().default(null),
  /** Whether a person asks, and not an automation. */
  attended: z.boolean().default(false),
  /** What the caps count by. */
  caller: z
    .strictObject({
      /** The automation, script, device or user. */
      id: z.string().max(300).default(''),
      /** Home Assistant's, which the steps of one run share. */
      context_id: z.string().max(64).default(''),
      /** How many recent requests to Codex led to this one, each setting off the next. */
      rounds: z.int().min(0).default(0),
    })
    .prefault({}),
  text: z.string().trim().min(1, 'There is nothing to answer').max(MAX_TEXT, 'It is over 100,000 characters long'),
  instructions: z.string().max(1_000_000).default(''),
  language: z.string().max(40).nullable().default(null),
  history: z.array(z.strictObject({ role: z.enum(['user', 'assistant']), text: z.string() })).default([]),
  tools: z.array(AssistTool).max(1000).default([]),
  attachments: z
    .array(z.strictObject({ name: z.string().max(300), base64: z.string() }))
    .max(10, 'There can be 10 at most')
    .default([]),
  /** The answer must be JSON of this shape. */
  schema: JsonSchema.nullable().default(null),
  /** The answer must be a picture. */
  image: z.boolean().default(false),
  model: z.string().max(100).nullable().default(null),
  /** Lets the guardian watch Assist too. */
  guardian: z.boolean().default(false),
  /** How long Codex may be silent. */
  patience_seconds: z.number().min(1).max(600).default(30),
});
export type AssistRequest = z.infer<typeof AssistRequest>;

/** Every later message answers a `call`. Closing the socket stops the work. */
export const AssistToolResult = z.strictObject({ id: z.string(), data: z.unknown(), error: z.boolean() });
export type AssistToolResult = z.infer<typeof AssistToolResult>;

export interface AssistAnswer {
  model: string;
  text: string;
  /** For a request with a schema. */
  data?: unknown;
  /** A PNG in base64, for a request that wants one. */
  image?: string;
}

/** What the Bridge sends. `message` starts a new one, `text` adds to it, and `done` or `error` comes last. */
export type AssistEvent =
  | { type: 'message' }
  | { type: 'text'; text: string }
  | { type: 'call'; id: string; name: string; args: object }
  | ({ type: 'done' } & AssistAnswer)
  | ({ type: 'error' } & Problem);
