import type { TurnContext } from '../../gate/turn-context.ts';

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
