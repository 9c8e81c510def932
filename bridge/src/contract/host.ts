import * as z from 'zod';
import { Id, Problem, Timestamp } from './common.ts';

const Slug = z.string().regex(/^[\w.-]{0,100}codex_host_access$/, 'Not a Host Access App');

/** `POST /link/host/offers`: what a Host Access App announced. Any App can announce, so this pairs nothing. */
export const HostOffer = z.strictObject({
  slug: Slug,
  ip_address: z.ipv4(),
  port: z.int().min(1).max(65_535),
  key: z.string().regex(/^[\da-f]{64}$/),
});
export type HostOffer = z.infer<typeof HostOffer>;

export const HostPairing = z.strictObject({ slug: Slug });

export const HostWarning = z.object({
  /** Stands for this machine, this App and this wording. */
  id: z.string(),
  machine: z.string(),
  summary: z.string(),
  reaches: z.array(z.string()),
  limits: z.string(),
});
export type HostWarning = z.infer<typeof HostWarning>;

export const HostAcknowledgement = z.strictObject({ warning_id: z.string().max(100) });

export const HostStatus = z.object({
  /** The slugs of the Apps that have announced themselves. */
  offers: z.array(z.string()),
  paired: z.string().nullable(),
  /** Null until the paired App has entered the host. */
  warning: HostWarning.nullable(),
  /** Null once it has lapsed. */
  grant: z.object({ machine: z.string(), created_by: z.string().nullable(), created_at: Timestamp }).nullable(),
  /** Why no command can run, whatever is selected. */
  problem: Problem.nullable(),
  /** The latest commands, since the Bridge started, of which something may still be running. */
  unconfirmed: z.array(z.string()),
});
export type HostStatus = z.infer<typeof HostStatus>;

/** How many commands Revoke ended, and those for which it could not confirm that. */
export const HostRevocation = z.object({ ended: z.int(), unconfirmed: z.array(z.string()) });
export type HostRevocation = z.infer<typeof HostRevocation>;

export const HostUser = z.strictObject({ kind: z.enum(['chat', 'schedule']), id: Id });
export type HostUser = z.infer<typeof HostUser>;

/** `risky` asks only for what the command rules object to. */
const Asking = z.enum(['always', 'risky']);

export const NewHostSelection = z.discriminatedUnion('kind', [
  z.strictObject({ kind: z.literal('chat'), id: Id, asks: Asking.default('always') }),
  z.strictObject({
    kind: z.literal('schedule'),
    id: Id,
    /** Of the schedule that the administrator was shown. */
    revision: z.int(),
    unattended: z.literal(true, 'Acknowledge that it runs as root with nobody watching'),
  }),
]);
export type NewHostSelection = z.infer<typeof NewHostSelection>;

export const HostSelection = z.object({
  ...HostUser.shape,
  name: z.string(),
  asks: Asking,
  /** The chat in which a turn is using it now. */
  running_in: Id.nullable(),
  /** Why nothing starts there now. */
  problem: Problem.nullable(),
});
export type HostSelection = z.infer<typeof HostSelection>;
