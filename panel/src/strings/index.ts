import { account } from './account.ts';
import { chat } from './chat.ts';
import { common } from './common.ts';
import { inbox } from './inbox.ts';
import { notes } from './notes.ts';
import { restore } from './restore.ts';
import { security } from './security.ts';
import { shell } from './shell.ts';

const table = { ...common, ...shell, ...account, ...chat, ...restore, ...inbox, ...security, ...notes };

export type StringKey = keyof typeof table;

/** The text for `key`, with each `{name}` filled in. */
export function t(key: StringKey, values: Record<string, string | number> = {}): string {
  return table[key].replace(/\{(\w+)\}/g, (placeholder, name: string) => String(values[name] ?? placeholder));
}

export const isStringKey = (key: string): key is StringKey => Object.hasOwn(table, key);
