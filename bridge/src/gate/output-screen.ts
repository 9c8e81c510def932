import type { TurnContext } from './turn-context.ts';

export interface ToolOutput {
  tool: string;
  text: string;
  /** True for content from beyond the home and the workspace. */
  outside: boolean;
}

/** Looks at output on its way to the model. Returns what the model sees instead, or nothing to let it pass. */
export type OutputScreen = (output: ToolOutput, turn: TurnContext) => Promise<string | undefined>;
