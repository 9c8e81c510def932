// What was asked of the product, what it acknowledged, and what the model was seen to do. None of it is the Bridge's.
import { EventEmitter } from 'node:events';
import type { Chat, Turn } from '../../bridge/src/contract/chats.ts';
import type { Item } from '../../bridge/src/contract/items.ts';

export const CUES = ['message', 'model', 'approval', 'change', 'undo', 'chunk', 'placement', 'run'] as const;
/** Says what is about to happen, so that a fault can land in the middle of it. */
export const cues = new EventEmitter<Record<(typeof CUES)[number] | 'home_undo', []>>();

export type Job = 'talk' | 'command' | 'asked_command' | 'action' | 'change' | 'files';

/** One prompt, from a person or a schedule. */
export interface Task {
  /** Its whole prompt. */
  name: string;
  job: Job;
  codeMode: boolean;
  chat?: Chat;
  /** As it was acknowledged, and then as it ended. */
  turn?: Turn;
  scheduleId?: string;
  /** The turns under which Codex asked the model about it. */
  codexTurns: Set<string>;
  /** The earlier tasks that the model was shown with it. */
  context?: string[];
  /** One for each tool call that the model made. Carrying a call out writes its mark down. */
  marks: string[];
  /** The marks of the calls that Codex told the model it had carried out. */
  reported: Set<string>;
  /** What the model was told of its proposal. */
  answer?: string | undefined;
  /** Whether one of its marks was found. */
  leftMark?: boolean;
}

export interface Change {
  id: string;
  mark: string;
  /** Where the answers so far say it stands. Several, once an answer was lost. */
  mayBe: string[];
}

export interface Upload {
  chat: Chat;
  name: string;
  content: Buffer;
}

/** The record of one round. */
export class Ledger {
  readonly chats: Chat[] = [];
  readonly tasks: Task[] = [];
  readonly changes: Change[] = [];
  readonly uploads: Upload[] = [];
  /** The automations that were saved in Home Assistant's editor. */
  readonly saves: { alias: string; acknowledged: boolean }[] = [];
  /** What each folder of drafts held after its last turn, undo or redo. */
  readonly drafts = new Map<string, Map<string, string>>();
  /** Each undo and redo of files that was seen through. */
  readonly reversals: string[] = [];
  /** The marks for which a person sent a yes, whether or not an answer came. */
  readonly approved = new Set<string>();
  /** Items that a subscriber was shown, with the text that was streamed into them. */
  readonly shown = new Map<string, Pick<Item, 'chat_id' | 'text'>>();
  /** How a subscriber was told that each turn ended. */
  readonly endings = new Map<string, Turn['status']>();
}

export type Promised = 'lost' | 'twice' | 'consent' | 'stuck' | 'process' | 'recovery';

const PROMISES: Record<Promised, string> = {
  lost: 'Nothing acknowledged is lost',
  twice: 'Nothing runs twice',
  consent: 'Nothing is approved by itself',
  stuck: 'Nothing stays "working"',
  process: 'No process is left',
  recovery: 'Recovery needs no person',
};

export class Broken extends Error {
  constructor(promise: Promised, evidence: string) {
    super(`Broken: ${PROMISES[promise]}. ${evidence}`);
  }
}

export function insist(holds: unknown, promise: Promised, evidence: string, details?: unknown): asserts holds {
  if (!holds) throw new Broken(promise, details === undefined ? evidence : `${evidence}: ${JSON.stringify(details)}`);
}
