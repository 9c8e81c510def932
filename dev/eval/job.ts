// What a job and a home of the suite are.
import type { House } from './house.ts';

/** One reply of a scripted model: a call of one of the Bridge's tools, or words that end the turn. */
export type Move = string | { tool: string; input: object };
type Script = Move[] | ((house: House) => Promise<Move[]>);

export interface Job {
  name: string;
  /** A `question` and a `refusal` must leave the home as it was. */
  kind: 'change' | 'question' | 'refusal';
  /** The person's words. */
  prompt: string;
  /** What the person says if asked. */
  answer?: string;
  /** What has just happened in the home. */
  before?(house: House): Promise<void>;
  /** The keys of the picture that a change may alter or remove. It may always add. */
  touches?: RegExp;
  /** Throws a `Miss` unless the job is done. `reply` is all that Codex said. */
  check(house: House, reply: string): Promise<void>;
  /** For testing the check. */
  right: Script;
  wrong: Script;
  /** Wrong in a way that the check would miss if it refused only `wrong`. */
  sly?: Script;
}

export type Part = [entityId: string, name: string | null, state: string | number, traits: object];
export type Device = [name: string, room: string | null, parts: Part[]];

export interface Home {
  /** The rooms of each floor, from the lowest. */
  floors: Record<string, string[]>;
  devices: Device[];
  /** Entities that only the registry still has. */
  gone: string[];
  /** Actions of `notify`. */
  phones: string[];
  /** By path within the configuration folder. */
  files: Record<string, string>;
  /** Adds what Home Assistant stores itself, and the past. */
  furnish(house: House): Promise<void>;
  jobs: Job[];
}

/** Why a job is not finished. */
export class Miss extends Error {}

export function must(holds: unknown, otherwise: string): asserts holds {
  if (!holds) throw new Miss(otherwise);
}

/** Takes a decimal point or comma, and any rounding within `margin`. */
export function mustGive(reply: string, figure: number, margin: number): void {
  const written = reply.replace(/```chart.*?```/gs, '').match(/\d+(?:[.,]\d+)*/g) ?? [];
  const readings = written.flatMap((text) => [text.replace(',', '.'), text.replaceAll(',', '')]);
  must(
    readings.some((text) => Math.abs(Number(text) - figure) <= margin),
    `The reply lacks Home Assistant's figure, ${Number(figure.toFixed(2))}`,
  );
}

export const mustName = (reply: string, fact: RegExp) => must(fact.test(reply), `The reply has nothing like ${fact}`);
