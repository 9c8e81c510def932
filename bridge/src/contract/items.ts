import * as z from 'zod';
import { Id, Timestamp } from './common.ts';

/** What an item says, apart from where it stands in the transcript. */
export const ItemContent = z.discriminatedUnion('kind', [
  z.object({ kind: z.enum(['user', 'assistant', 'reasoning']), text: z.string() }),
  /** `text` is a bounded preview of the command. Its output is fetched on request. */
  z.object({ kind: z.literal('command'), text: z.string(), exit_code: z.number().nullable() }),
  z.object({
    kind: z.literal('file_change'),
    text: z.string(),
    changes: z.array(z.object({ path: z.string(), change: z.enum(['add', 'update', 'delete']) })),
  }),
  /** Any other tool; `text` is its name. */
  z.object({ kind: z.literal('tool'), text: z.string() }),
  /** The Bridge's own word: a failure, a refusal, something that it ignored. */
  z.object({
    kind: z.literal('notice'),
    text: z.string(),
    code: z.string(),
    level: z.enum(['info', 'warning', 'error']),
  }),
]);
export type ItemContent = z.infer<typeof ItemContent>;

export const ItemStatus = z.enum(['running', 'completed', 'failed', 'interrupted']);
export type ItemStatus = z.infer<typeof ItemStatus>;

export const Item = z.intersection(
  z.object({
    id: Id,
    chat_id: Id,
    turn_id: Id,
    /** Rises through a chat, with gaps. */
    position: z.number(),
    status: ItemStatus,
    created_at: Timestamp,
  }),
  ItemContent,
);
export type Item = z.infer<typeof Item>;

export const CommandOutput = z.object({ output: z.string() });
export type CommandOutput = z.infer<typeof CommandOutput>;
