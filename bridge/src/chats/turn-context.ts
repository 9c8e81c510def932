import type { Mode } from '../contract/chats.ts';
import type { TurnContext } from '../gate/turn-context.ts';
import type { Projects } from '../workspaces/projects.ts';
import type { Workspaces } from '../workspaces/workspaces.ts';
import type { ChatRow, Chats } from './chats.ts';
import type { Transcript } from './transcript.ts';
import type { Terms, TurnRow, Turns } from './turns.ts';

const STRICTEST_FIRST: Mode[] = ['plan', 'read', 'ask', 'auto'];

/** Adds to what a turn's model is told. Empty adds nothing. A change loads the thread again, so keep it steady. */
export interface InstructionSource {
  /** What a notice calls it, at the start of a sentence. */
  name: string;
  /** Only an administrator can write it. */
  byOwner?: boolean;
  read(turn: TurnContext): Promise<string> | string;
}

/** Throws a `Refusal` to keep a turn from starting. */
export type TurnCheck = (turn: TurnContext) => Promise<void>;

export interface ContextParts {
  projects: Projects;
  chats: Chats;
  workspaces: Workspaces;
  turns: Turns;
  transcript: Transcript;
}

/** Tells the gate about a turn. Its terms can narrow what its chat and project allow, never widen it. */
export function contextOf(parts: ContextParts, turn: TurnRow, chat: ChatRow, signal: AbortSignal): TurnContext {
  const { projects, chats, workspaces, turns, transcript } = parts;
  const { origin, mode, policy }: Terms = JSON.parse(turn.terms);
  const strictest = STRICTEST_FIRST.find((each) => each === mode || each === chat.mode) ?? 'read';
  let waits = 0;
  return {
    chatId: chat.id,
    turnId: turn.id,
    workspace: workspaces.open(chat.folder),
    actor: JSON.parse(turn.actor),
    origin,
    mode: strictest === 'plan' ? 'read' : strictest,
    // Read afresh, so that a change reaches a running turn.
    get policies() {
      const stored = [chat.project_id && projects.row(chat.project_id).tool_policy, chats.row(chat.id).tool_policy];
      return [...stored.flatMap((json) => (json ? [JSON.parse(json)] : [])), ...(policy ? [policy] : [])];
    },
    ownPolicy: policy,
    signal,
    report: (problem) => transcript.notice(turn, 'warning', problem),
    async waitFor(person) {
      if (++waits === 1) turns.setStatus(turn.id, 'waiting');
      try {
        return await person;
      } finally {
        if (--waits === 0) turns.setStatus(turn.id, 'running');
      }
    },
  };
}
