import type { ScriptedModel } from '../../dev/service/model.ts';
import type { Network } from '../stack/network.ts';

/** An MCP server on a test network, in which a side then runs. */
export interface McpSetting {
  network: Network;
  url: string;
}

export interface TimedTurn {
  firstTextMs: number;
  totalMs: number;
  /** The deltas, joined. */
  text: string;
  /** When each delta came, and how long the text then was. */
  arrivals: { at: number; length: number }[];
}

/** Sends a prompt in one chat and times the reply as a client sees it. */
export type Prompt = (text: string) => Promise<TimedTurn>;

/** One of the two things compared: the Bridge, or bare Codex. */
export interface Side {
  pid: number;
  /** Holds all that it writes. */
  dir: string;
  /** Opens a chat and runs a first turn in it, so that its thread is loaded. */
  loadedChat(): Promise<Prompt>;
  stop(): Promise<void>;
}

/** The default export of each file in `measures/`, and one row of the report. */
export interface Measure {
  title: string;
  unit: string;
  samples: number;
  /** The most that the Bridge may cost, as a multiple of the baseline. */
  target?: number;
  /** Bare Codex, unless this is set. With `direct MCP`, both sides have the same server. */
  baseline?: 'without rules' | 'direct MCP';
  /** More arguments for the Bridge's `serve`. */
  args?: string[];
  /** Readies one side, and gives the function that takes one sample of it. */
  prepare(side: Side, model: ScriptedModel): Promise<() => Promise<number>>;
}

/** Times a turn from its construction. Both sides use it, so both are timed alike. */
export class Stopwatch {
  readonly #began = performance.now();
  readonly #result = Promise.withResolvers<TimedTurn>();
  readonly result = this.#result.promise;
  #firstTextMs: number | undefined;
  #text = '';
  readonly #arrivals: TimedTurn['arrivals'] = [];

  delta(text: string): void {
    const at = performance.now();
    this.#firstTextMs ??= at - this.#began;
    this.#text += text;
    this.#arrivals.push({ at, length: this.#text.length });
  }

  end(status: string): void {
    if (status !== 'completed' || this.#firstTextMs === undefined) {
      this.#result.reject(new Error(`The turn ended as ${status}, with ${this.#text.length} characters streamed`));
      return;
    }
    this.#result.resolve({
      firstTextMs: this.#firstTextMs,
      totalMs: performance.now() - this.#began,
      text: this.#text,
      arrivals: this.#arrivals,
    });
  }
}
