import type { Actor } from '../contract/actor.ts';
import type { GrantScope } from '../contract/approvals.ts';
import type { Mode } from '../contract/chats.ts';
import type { Problem } from '../contract/common.ts';
import type { ToolPolicy } from '../contract/policy.ts';

/** Where a turn came from. Only `chat` has a person at the other end. */
export type Origin =
  | { kind: 'chat' | 'assist' | 'ai_task' }
  | { kind: 'action'; id?: string | undefined }
  | { kind: 'schedule'; id: string };

/** What the gate knows about the turn on whose behalf a tool is called. */
export interface TurnContext {
  chatId: string;
  turnId: string;
  workspace: string;
  actor: Actor;
  origin: Origin;
  mode: Mode;
  /** Those of the project, the chat and the turn. Each can only narrow the global one. */
  policies: ToolPolicy[];
  /** The one among them that came with this very piece of work, such as a schedule's. */
  ownPolicy?: ToolPolicy | undefined;
  /** For work with no chat and no workspace, whose `chatId` only names it. It has no tools but those lent to it. */
  chatless?: boolean;
  wantsGuardian?: boolean;
  /** Aborts when the turn is stopped or ends. */
  signal: AbortSignal;
  /** Tells the person, in the transcript, what was refused or flagged. */
  report(problem: Problem): void;
  onGuardianRequest?(tokens: number): void;
  /** What to tell the model of the image that a call made, once it is saved. */
  newsOfImage?(callId: string): Promise<string>;
  /** Shows the turn as waiting until `person` settles. */
  waitFor<T>(person: Promise<T>): Promise<T>;
}

/** Whether somebody is watching the turn, and can answer it. */
export const hasPerson = ({ origin, actor }: TurnContext) => origin.kind === 'chat' && actor.attended;

/** The chat that a person could open, if there is one. */
export const chatOf = ({ chatId, chatless }: TurnContext) => (chatless ? null : chatId);

/** Whose usage it counts as. */
export const sourceOf = ({ origin, actor }: TurnContext) => ({ ...origin, name: 'id' in origin ? actor.name : null });

/** Whose grants count. Unattended work inherits none from the chat that it runs in. */
export function grantScopesOf({ origin, chatId }: TurnContext): GrantScope[] {
  if (origin.kind === 'schedule') return [origin];
  if (origin.kind !== 'chat') return [];
  return [
    { kind: 'chat', id: chatId },
    { kind: 'home', id: null },
  ];
}
