import { table } from './table.ts';

export type StringKey = keyof typeof table;

/** The text for `key`, with each `{name}` filled in. */
export function t(key: StringKey, values: Record<string, string | number> = {}): string {
  return table[key].replace(/\{(\w+)\}/g, (placeholder, name: string) => String(values[name] ?? placeholder));
}

export const isStringKey = (key: string): key is StringKey => Object.hasOwn(table, key);
