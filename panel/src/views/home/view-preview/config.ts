/** A view, or any part of one, as its author wrote it. Nothing about its shape is certain. */
export type Config = Record<string, unknown>;

export const isConfig = (value: unknown): value is Config =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export const isScalar = (value: unknown): value is string | number | boolean =>
  ['string', 'number', 'boolean'].includes(typeof value);

export const textOf = (value: unknown) => (isScalar(value) ? String(value) : JSON.stringify(value));

export const listed = (value: unknown): unknown[] => (Array.isArray(value) ? value : value == null ? [] : [value]);

export const words = (text: string) => new Set(text.trim().split(/\s+/));

export const MAX_DEPTH = 24;

/** `value` and everything within it. */
export function* within(value: unknown, depth = 0): Generator<unknown> {
  yield value;
  if (typeof value !== 'object' || value === null || depth > 2 * MAX_DEPTH) return;
  for (const part of Object.values(value)) yield* within(part, depth + 1);
}

export const isEntityId = (value: unknown): value is string => typeof value === 'string' && /^\w+\.\w+$/.test(value);

/** The addresses that a part names, to be shown as text. */
export function addressesIn(value: unknown): string[] {
  const texts = [...within(value)].filter((part) => typeof part === 'string');
  const found = texts.flatMap((text) => text.match(/(?:\b[a-z][a-z-]{1,15}:\/|(?<![^\s('"])\/?)\/\w[^\s'")]*/gi) ?? []);
  return [...new Set(found)];
}
