import * as z from 'zod';
import { Message } from './chats.ts';
import { Id } from './common.ts';

export const Steer = Message;
export type Steer = z.infer<typeof Steer>;

/** `base_text` is the text that the edit began from. If the message now says something else, the edit gets `stale`. */
export const QueuedPatch = Message.pick({ text: true }).extend({ base_text: z.string().optional() });
export type QueuedPatch = z.infer<typeof QueuedPatch>;

/** `id` is the turn's. One that is `held` after a failure waits until its chat's queue is resumed. */
export const QueuedMessage = z.object({ id: Id, text: z.string(), can_steer: z.boolean(), held: z.boolean() });
export type QueuedMessage = z.infer<typeof QueuedMessage>;

/** Both are null until the model has answered in this chat. */
export const ContextUse = z.object({ used_tokens: z.number().nullable(), window_tokens: z.number().nullable() });
export type ContextUse = z.infer<typeof ContextUse>;

export const Skill = z.object({ name: z.string(), description: z.string() });
export type Skill = z.infer<typeof Skill>;
