import { Refusal } from './refusal.ts';

export const MAX_DEPTH = {
  /** A schema in a request goes on to Codex, at up to twice its depth. Codex ignores what is deeper than 128. */
  request: 48,
  /** More than Home Assistant can write, and far less than would overflow the stack of whatever walks it. */
  answer: 256,
};

const exceeds = (value: unknown, room: number): boolean =>
  typeof value === 'object' &&
  value !== null &&
  (room === 0 || Object.values(value).some((inner) => exceeds(inner, room - 1)));

/** Gives parsed JSON back, unless it is nested too deeply. */
export function withinDepth<T>(value: T, limit: number): T {
  if (!exceeds(value, limit)) return value;
  throw new Refusal(400, 'invalid_request', `That is nested more than ${limit} levels deep.`);
}

/** Codex ignores a message with half a character in it, and would then be taken for frozen. */
export const wellFormedJson = (value: unknown): string =>
  JSON.stringify(value).replace(/\\(?:\\|ud[89a-f][\da-f]{2})/g, (found) => (found === '\\\\' ? found : '\ufffd'));
