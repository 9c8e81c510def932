import * as z from 'zod';
import { Cursor } from './events.ts';

/** `GET /link/info` answers whatever API version the caller names, so that the two sides can agree on one. */
export const LinkInfo = z.object({
  /** Stable for the life of the data folder. */
  instance_id: z.string(),
  version: z.string(),
  api: z.object({ min: z.int(), max: z.int() }),
});

/**
 * What the integration sends on `GET /link/socket`. Each subscription is one event feed,
 * and the Bridge answers it with `{type: 'feed', id, frame}` messages.
 */
export const LinkRequest = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('subscribe'), id: z.int(), after: Cursor.optional() }),
  z.strictObject({ type: z.literal('unsubscribe'), id: z.int() }),
]);
