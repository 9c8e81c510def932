import * as z from 'zod';
import { Message } from './chats.ts';
import { Id, Timestamp } from './common.ts';

/** What a person is asked. It may hold a secret, so it travels only over HTTP and is never stored. */
export const Ask = z.object({
  /** `command`, `patch`, `message`, or a provider's own. */
  kind: z.string(),
  /** In a householder's words, and free of secrets: it also goes to the inbox and the audit log. */
  title: z.string(),
  reasons: z.array(z.string()),
  /** Exactly what would happen. */
  detail: z.object({ format: z.enum(['command', 'diff', 'json', 'text']), text: z.string() }),
  /** A data URL of a picture that shows the target. */
  image: z.string().optional(),
});
export type Ask = z.infer<typeof Ask>;

export const Approval = Ask.extend({
  id: Id,
  chat_id: Id,
  turn_id: Id,
  /** Of the exact action. */
  hash: z.string(),
  /** What `remember` would allow for the rest of the chat. Null when it can only be approved once. */
  rememberable: z.string().nullable(),
  created_at: Timestamp,
  expires_at: Timestamp,
});
export type Approval = z.infer<typeof Approval>;

export const Decision = z.strictObject({
  decision: z.enum(['approve', 'deny']),
  /** The hash that the person was shown. */
  hash: z.string().max(100).optional(),
  remember: z.boolean().optional(),
  /** To approve part of a change to the home: the places of the items to leave out. */
  leave_out: z.array(z.int().min(0)).max(10_000).optional(),
  /** To deny a change to the home and say what to do instead. It is sent to its chat. */
  message: Message.shape.text.optional(),
});
export type Decision = z.infer<typeof Decision>;

/** `home` holds for every attended chat. */
export const GrantScope = z.union([
  z.strictObject({ kind: z.enum(['chat', 'schedule']), id: Id }),
  z.strictObject({ kind: z.literal('home'), id: z.null().default(null) }),
]);
export type GrantScope = z.infer<typeof GrantScope>;

export const Grant = z.object({
  id: Id,
  scope: GrantScope,
  /** What it allows, as `kind:subject`. */
  key: z.string(),
  label: z.string(),
  /** After a restore, or while its chat is flagged. */
  suspended: z.boolean(),
  created_by: z.string().nullable(),
  created_at: Timestamp,
});
export type Grant = z.infer<typeof Grant>;

export const NewGrant = z.strictObject({ scope: GrantScope, key: z.string().min(1).max(300) });
export type NewGrant = z.infer<typeof NewGrant>;

/** Something that waits for a person. */
export const InboxEntry = z.object({
  id: Id,
  /** `approval`, `question`, or a feature's own. It says where to fetch the whole thing. */
  kind: z.string(),
  title: z.string(),
  /** How much there is to read, if it is much. It names nothing in the home. */
  gist: z.string().optional(),
  chat_id: Id.nullable(),
  created_at: Timestamp,
});
export type InboxEntry = z.infer<typeof InboxEntry>;

export const Question = z.object({
  id: Id,
  chat_id: Id,
  turn_id: Id,
  parts: z.array(
    z.object({
      id: z.string(),
      text: z.string(),
      options: z.array(z.object({ label: z.string(), description: z.string() })),
    }),
  ),
  created_at: Timestamp,
});
export type Question = z.infer<typeof Question>;

/** By part id; an option's label or free text. Empty dismisses the question. */
export const Answers = z.strictObject({ answers: z.record(z.string().max(200), z.string().max(10_000)) });
export type Answers = z.infer<typeof Answers>;
