import * as z from 'zod';
import { Id, PageQuery, Problem, Timestamp } from './common.ts';
import { WorkspacePath } from './files.ts';
import { ToolPolicy } from './policy.ts';

const MAX_PROMPT_LENGTH = 500_000;

const Name = z
  .string()
  .trim()
  .min(1)
  .max(120)
  .regex(/^[^\p{Cc}\p{Cs}]*$/u, 'A name is one line of text');

/** `plan` is `read`, with Codex asked to propose a plan. */
export const Mode = z.enum(['read', 'ask', 'auto', 'plan']);
export type Mode = z.infer<typeof Mode>;

export const Project = z.object({
  id: Id,
  name: z.string(),
  workspace: z.string(),
  /** What its new chats start with. */
  mode: Mode,
  model: z.string().nullable(),
  effort: z.string().nullable(),
  tool_policy: ToolPolicy.nullable(),
  /** Whether Home Assistant's automations may work in it, and in its chats. */
  open_to_automations: z.boolean(),
  created_at: Timestamp,
});
export type Project = z.infer<typeof Project>;

const defaults = {
  mode: Mode.optional(),
  model: z.string().min(1).max(100).nullable().optional(),
  effort: z.string().min(1).max(40).nullable().optional(),
};

export const NewProject = z.strictObject({ name: Name, ...defaults });
export type NewProject = z.infer<typeof NewProject>;

export const ProjectPatch = NewProject.extend({
  tool_policy: ToolPolicy.nullable(),
  open_to_automations: z.boolean(),
}).partial();
export type ProjectPatch = z.infer<typeof ProjectPatch>;

export const ProjectDeletion = z.strictObject({ chats: z.literal('delete').optional() });

export const Chat = z.object({
  id: Id,
  project_id: Id.nullable(),
  /** Empty until the first prompt. */
  title: z.string(),
  workspace: z.string(),
  mode: Mode,
  /** Null means Codex's default. */
  model: z.string().nullable(),
  effort: z.string().nullable(),
  tool_policy: ToolPolicy.nullable(),
  /** Suspect content turned up, so no grant counts here until an administrator clears it. */
  flagged: z.boolean(),
  pinned: z.boolean(),
  archived: z.boolean(),
  status: z.enum(['idle', 'queued', 'running', 'waiting']),
  /** The turn that is running, or next in the queue. */
  active_turn_id: Id.nullable(),
  created_at: Timestamp,
  updated_at: Timestamp,
});
export type Chat = z.infer<typeof Chat>;

const chatChoices = {
  ...defaults,
  tool_policy: ToolPolicy.nullable().optional(),
};

export const NewChat = z.strictObject({ project_id: Id.nullable().optional(), ...chatChoices });
export type NewChat = z.infer<typeof NewChat>;

export const ChatQuery = PageQuery.extend({
  project_id: Id.optional(),
  pinned: z.stringbool().optional(),
  archived: z.stringbool().default(false),
});
export type ChatQuery = z.infer<typeof ChatQuery>;

export const ChatPatch = NewChat.extend({
  title: Name.optional(),
  pinned: z.boolean().optional(),
  archived: z.boolean().optional(),
});
export type ChatPatch = z.infer<typeof ChatPatch>;

export const TurnStatus = z.enum([
  'queued',
  'running',
  'waiting',
  'completed',
  'failed',
  'stopped',
  'interrupted',
  'blocked',
]);
export type TurnStatus = z.infer<typeof TurnStatus>;

export const TurnSummary = z.object({
  id: Id,
  chat_id: Id,
  status: TurnStatus,
  error: Problem.nullable(),
  created_at: Timestamp,
  ended_at: Timestamp.nullable(),
});
export type TurnSummary = z.infer<typeof TurnSummary>;

/** `text` is everything Codex has said in the turn so far. */
export const Turn = TurnSummary.extend({ text: z.string() });
export type Turn = z.infer<typeof Turn>;

const EMPTY = 'Write a message first';
const Text = z
  .string()
  .max(MAX_PROMPT_LENGTH)
  .refine((text) => text.isWellFormed(), 'The message is not valid Unicode');

export const Message = z.strictObject({
  text: Text.refine((text) => text.trim() !== '', EMPTY),
  idempotency_key: z.string().min(1).max(200).optional(),
});

/** With attachments, the text may be empty. */
export const NewTurn = Message.extend({ text: Text, attachments: z.array(WorkspacePath).max(20).optional() }).refine(
  ({ text, attachments }) => text.trim() !== '' || Boolean(attachments?.length),
  { path: ['text'], message: EMPTY },
);
export type NewTurn = z.infer<typeof NewTurn>;
