/** A piece of Home Assistant's configuration, whose shape nobody has checked. */
export type Config = Record<string, unknown>;

export const isConfig = (value: unknown): value is Config =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Home Assistant takes one value wherever it takes a list. */
export const listed = (value: unknown): unknown[] => (value == null ? [] : [value].flat());

/** It also takes several ids in one string, in any case. */
export const idsIn = (value: unknown): string[] =>
  listed(value).flatMap((ids) => (typeof ids === 'string' ? ids.split(',').map((id) => id.trim().toLowerCase()) : []));

export const isTemplate = (value: unknown): boolean => typeof value === 'string' && /\{[{%]/.test(value);

export const domainOf = (id: string): string => id.slice(0, id.indexOf('.'));

/** The first few, and how many more there are. */
export function someOf(names: string[], most = 5): string {
  const more = names.length - most;
  return more > 0 ? `${names.slice(0, most).join(', ')} and ${more} more` : names.join(', ');
}
