import { createHmac, randomBytes } from 'node:crypto';
import type { Actor } from '../contract/actor.ts';
import type { Mode } from '../contract/chats.ts';
import type { Problem } from '../contract/common.ts';

/** What the gate knows about the turn on whose behalf a tool is called. */
export interface TurnContext {
  chatId: string;
  turnId: string;
  actor: Actor;
  mode: Mode;
  /** Aborts when the turn is stopped or ends. */
  signal: AbortSignal;
  /** Tells the person, in the transcript, what was refused. */
  report(problem: Problem): void;
}

export interface ToolCall {
  id: string;
  tool: string;
  input: unknown;
}

/** Returns why a call may not run, or nothing. A check that throws blocks the call too. */
export type Check = (call: ToolCall, turn: TurnContext) => Promise<Problem | undefined> | Problem | undefined;

const NO_TURN: Problem = { code: 'no_live_turn', message: 'This call does not belong to a running turn.' };

/** Decides every tool call. A capability names the chat, and only a chat with a running turn may call. */
export class Gate {
  readonly #checks: Check[];
  readonly #key = randomBytes(32);
  readonly #turns = new Map<string, TurnContext>();

  constructor(checks: Check[]) {
    this.#checks = checks;
  }

  /** Unguessable, and the same for a chat until the Bridge restarts. */
  capabilityOf(chatId: string): string {
    return createHmac('sha256', this.#key).update(chatId).digest('base64url');
  }

  /** Lets the turn's chat call tools until the turn's signal aborts. */
  admit(turn: TurnContext): void {
    turn.signal.throwIfAborted();
    const capability = this.capabilityOf(turn.chatId);
    this.#turns.set(capability, turn);
    turn.signal.addEventListener('abort', () => this.#turns.delete(capability));
  }

  turnOf(capability: string): TurnContext | undefined {
    return this.#turns.get(capability);
  }

  async decide(call: ToolCall, turn: TurnContext | undefined): Promise<Problem | undefined> {
    if (!turn) return NO_TURN;
    for (const check of this.#checks) {
      const refusal = await check(call, turn);
      if (turn.signal.aborted) return NO_TURN;
      if (refusal) {
        turn.report(refusal);
        return refusal;
      }
    }
    return undefined;
  }
}
