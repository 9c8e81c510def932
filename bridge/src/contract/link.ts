import * as z from 'zod';
import { Problem } from './common.ts';
import { Cursor } from './events.ts';
import { HomeStatus } from './home.ts';
import { Due } from './schedules.ts';

/** `GET /link/info` answers whatever API version the caller names, so that the two sides can agree on one. */
export const LinkInfo = z.object({
  /** Stable for the life of the data folder. */
  instance_id: z.string(),
  version: z.string(),
  api: z.object({ min: z.int(), max: z.int() }),
});

/**
 * The integration's side of the talk about the home. It announces its status, and answers each
 * `{type: 'home_request', id, command}` or `{type: 'home_request', id, operation, args}` once, unless the Bridge
 * withdraws it with `{type: 'home_cancel', id}`.
 */
export const HomeMessage = z.discriminatedUnion('type', [
  z.strictObject({
    type: z.literal('home_status'),
    status: HomeStatus.omit({ connected: true }),
    /** The commands and operations that work, and that the ceiling allows. */
    offered: z.array(z.string()),
  }),
  z.strictObject({ type: z.literal('home_result'), id: z.int(), result: z.unknown() }),
  z.strictObject({ type: z.literal('home_error'), id: z.int(), error: Problem }),
]);
export type HomeMessage = z.infer<typeof HomeMessage>;

/**
 * What the integration sends on `GET /link/socket`. Each subscription is one event feed,
 * and the Bridge answers it with `{type: 'feed', id, frame}` messages.
 */
export const LinkRequest = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('subscribe'), id: z.int(), after: Cursor.optional() }),
  z.strictObject({ type: z.literal('unsubscribe'), id: z.int() }),
  /** Home Assistant's own global addresses, each with the length of its prefix. */
  z.strictObject({
    type: z.literal('house_addresses'),
    addresses: z.array(z.union([z.cidrv4(), z.cidrv6()])).max(256),
    /** The hosts of its own URLs, in lower-case ASCII. */
    hosts: z.array(z.string()).max(16).default([]),
  }),
  Due.extend({ type: z.literal('claim') }),
  ...HomeMessage.options,
]);
