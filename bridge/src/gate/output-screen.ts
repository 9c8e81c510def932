import type { TurnContext } from './turn-context.ts';

/** The Bridge's other tools that look no further than the home count as `home`. */
export type Source = 'home' | 'workspace' | 'outside';

export interface ToolOutput {
  tool: string;
  text: string;
  source: Source;
}

/** Looks at output on its way to the model. Returns what the model sees instead, or nothing to let it pass. */
export type OutputScreen = (output: ToolOutput, turn: TurnContext) => Promise<string | undefined>;
