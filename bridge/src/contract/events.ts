import * as z from 'zod';
import type { Chat, Project, TurnSummary } from './chats.ts';
import type { ContextUse } from './compose.ts';
import type { Item } from './items.ts';
import type { Health, Settings } from './system.ts';

/** Home Assistant may log these, so none carries a credential, a device code, command output or a file. */
export type BridgeEvent =
  | { type: 'health.updated'; health: Health }
  | { type: 'settings.updated'; settings: Settings }
  | { type: 'account.changed' }
  | { type: 'usage.changed' }
  | { type: 'restore.changed' }
  | { type: 'inbox.changed' }
  | { type: 'grants.changed' }
  | { type: 'checkup.changed' }
  | { type: 'audit.appended' }
  | { type: 'notes.changed' }
  | { type: 'schedules.changed' }
  | { type: 'mcp.changed' }
  | { type: 'workers.changed' }
  | { type: 'extensions.changed' }
  | { type: 'home.changed' }
  | { type: 'finding.ignored' }
  | { type: 'host.changed' }
  | { type: 'home_change.changed'; id: string; chat_id: string }
  | { type: 'flag.changed'; chat_id: string }
  | { type: 'project.updated'; project: Project }
  | { type: 'project.deleted'; project_id: string }
  | { type: 'chat.deleted'; chat_id: string }
  | { type: 'chat.updated'; chat: Chat }
  | { type: 'queue.changed'; chat_id: string }
  | { type: 'context.updated'; chat_id: string; context: ContextUse }
  | { type: 'turn.updated'; turn: TurnSummary }
  | { type: 'item.updated'; item: Item }
  /** `offset` is the length of the item's text before this delta, in UTF-16 units. */
  | { type: 'item.delta'; chat_id: string; item_id: string; offset: number; text: string };

export type SequencedEvent = BridgeEvent & { seq: number };

/** Opens every feed. Events after `seq` follow; when `resumed` is false the client refetches what it shows. */
export interface Hello {
  type: 'hello';
  seq: number;
  resumed: boolean;
}

export type FeedFrame = Hello | SequencedEvent;

export const Cursor = z.int().min(0);
export const FeedQuery = z.strictObject({ after: z.coerce.number().pipe(Cursor).optional() });
