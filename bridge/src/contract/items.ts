import * as z from 'zod';
import { Code, Id, listOf, PageQuery, Timestamp } from './common.ts';

/** What an item says, apart from where it stands in the transcript. */
export const ItemContent = z.discriminatedUnion('kind', [
  /** `attachments` are paths in the workspace. */
  z.object({
    kind: z.literal('user'),
    text: z.string(),
    attachments: z.array(z.string()).optional(),
    /** Set on a steering message until Codex has it. If the turn ends first, it goes with the chat's next message. */
    unread: z.boolean().optional(),
  }),
  z.object({ kind: z.enum(['assistant', 'reasoning']), text: z.string() }),
  /** `text` is a bounded preview of the command. Its output is fetched on request. */
  z.object({ kind: z.literal('command'), text: z.string(), exit_code: z.number().nullable() }),
  z.object({
    kind: z.literal('file_change'),
    text: z.string(),
    changes: z.array(z.object({ path: z.string(), change: z.enum(['add', 'update', 'delete']) })),
  }),
  /** What Codex proposes in Plan mode, as Markdown. */
  z.object({ kind: z.literal('proposed_plan'), text: z.string() }),
  /** The steps that Codex has set itself; `text` is its word on them. A turn has one, which is updated. */
  z.object({
    kind: z.literal('checklist'),
    text: z.string(),
    steps: z.array(z.object({ text: z.string(), state: z.enum(['pending', 'started', 'done']) })),
  }),
  /** A web search; `text` is what was looked for, or the address that was opened. */
  z.object({ kind: z.literal('search'), text: z.string() }),
  /** A generated image; `text` is its path in the workspace, once it is saved. */
  z.object({
    kind: z.literal('image'),
    text: z.string(),
    /** Set when the turn could not write: the image is kept with the chat, and `text` only names it. */
    outside_workspace: z.boolean().optional(),
  }),
  /** How many files the turn changed by any means, and how many of those changes have been undone. */
  z.object({
    kind: z.literal('changes'),
    text: z.string(),
    files: z.number(),
    undone: z.number(),
    /** There are no copies to go back to, so it cannot be undone. */
    not_kept: z.boolean().optional(),
  }),
  /** Any other tool; `text` is its name. */
  z.object({ kind: z.literal('tool'), text: z.string() }),
  /** The Bridge's own word: a failure, a refusal, something that it ignored. */
  z.object({
    kind: z.literal('notice'),
    text: z.string(),
    code: Code,
    level: z.enum(['info', 'warning', 'error']),
  }),
]);
export type ItemContent = z.infer<typeof ItemContent>;

export const ItemStatus = z.enum(['running', 'completed', 'failed', 'interrupted']);
export type ItemStatus = z.infer<typeof ItemStatus>;

/** What a turn took from the plan. The guardian's share is part of `requests` and `tokens`. */
export const TurnCost = z.object({
  requests: z.number(),
  tokens: z.number(),
  guardian_requests: z.number(),
  guardian_tokens: z.number(),
});
export type TurnCost = z.infer<typeof TurnCost>;

export const Item = z.intersection(
  z.object({
    id: Id,
    chat_id: Id,
    turn_id: Id,
    /** Rises through a chat, with gaps. */
    position: z.number(),
    status: ItemStatus,
    /** Set on a message that waits behind another turn of its chat. */
    queued: z.boolean().optional(),
    /** In a list, where the item's turn worked, if the chat has moved since. */
    workspace: z.string().optional(),
    /** Of its turn, once that has ended: on the last answer, or on the prompt if there is none. */
    cost: TurnCost.optional(),
    created_at: Timestamp,
  }),
  ItemContent,
);
export type Item = z.infer<typeof Item>;

/** `cursor` and `after` are positions: the page ends before the one, or starts after the other. */
export const ItemsQuery = PageQuery.extend({
  after: z.coerce.number().int().min(0).optional(),
  around: Id.optional(),
}).refine(
  ({ cursor, after, around }) => [cursor, after, around].filter((given) => given !== undefined).length < 2,
  'Give only one of cursor, after and around',
);
export type ItemsQuery = z.infer<typeof ItemsQuery>;

export const ItemList = listOf(Item).extend({ has_newer: z.boolean() });
export type ItemList = z.infer<typeof ItemList>;

export const CommandOutput = z.object({ output: z.string() });
export type CommandOutput = z.infer<typeof CommandOutput>;
