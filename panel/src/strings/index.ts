import { account } from './account.ts';
import { changes } from './changes.ts';
import { chat } from './chat.ts';
import { common } from './common.ts';
import { compose } from './compose.ts';
import { files } from './files.ts';
import { inbox } from './inbox.ts';
import { notes } from './notes.ts';
import { organise } from './organise.ts';
import { preview } from './preview.ts';
import { restore } from './restore.ts';
import { security } from './security.ts';
import { shell } from './shell.ts';
import { transcript } from './transcript.ts';

const table = {
  ...common,
  ...shell,
  ...account,
  ...chat,
  ...compose,
  ...transcript,
  ...restore,
  ...inbox,
  ...security,
  ...organise,
  ...notes,
  ...files,
  ...preview,
  ...changes,
};

export type StringKey = keyof typeof table;

/** The text for `key`, with each `{name}` filled in. */
export function t(key: StringKey, values: Record<string, string | number> = {}): string {
  return table[key].replace(/\{(\w+)\}/g, (placeholder, name: string) => String(values[name] ?? placeholder));
}

export const isStringKey = (key: string): key is StringKey => Object.hasOwn(table, key);
