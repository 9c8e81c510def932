import * as z from 'zod';
import { Id } from './common.ts';

/** A phone or tablet with the Companion app. `GET /v1/phones` lists them; the setting `phones` holds the chosen ids. */
export const Phone = z.object({
  id: Id,
  name: z.string(),
  /** The Home Assistant user that it is signed in as. */
  user: z.string().nullable(),
  /** Only an administrator's phone gets approvals and questions. Any phone can get a schedule's result. */
  can_answer: z.boolean(),
});
export type Phone = z.infer<typeof Phone>;

/**
 * `PUT /v1/viewers/:id`, where a browser tab makes up its own id. It holds for 45 seconds, so repeat it every 20 while
 * the chat is visible, and send null on leaving. Nothing is pushed about a chat that is being viewed.
 */
export const Viewing = z.strictObject({ chat_id: Id.nullable() });
export type Viewing = z.infer<typeof Viewing>;

/** `POST /link/phones/answer`: a button that an administrator pressed on a notification. */
export const PhoneAnswer = z.strictObject({ nonce: z.string().max(100), text: z.string().max(10_000).optional() });
export type PhoneAnswer = z.infer<typeof PhoneAnswer>;
