import type { Item, TurnCost } from '../../contract/items.ts';
import type { TurnContext } from '../../gate/turn-context.ts';
import type { ChatRow } from '../chats.ts';
import type { GeneratedImages } from './generated-images.ts';
import type { TurnRow } from './turns.ts';

/** A turn that has left the queue, as each step sees it. */
export interface ActiveTurn {
  row: TurnRow;
  prompt: Item;
  /** As it was when the turn began. */
  chat: ChatRow;
  /** The ChatGPT account that the turn runs under. */
  accountKey: string;
  context: TurnContext;
  /** The chat's `HOME` and `TMPDIR`, which asking may make. */
  scratch(): string;
  images: GeneratedImages;
  /** So far. */
  cost: TurnCost;
  /** Aborting it fails the turn with that reason. */
  control: AbortController;
}
