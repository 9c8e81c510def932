import { folded } from '../../../bridge/src/text/fold.ts';
import type { Api } from './api.ts';
import { call, hex, itemsOf } from './client.ts';
import type { Hass } from './hass.ts';

export const MAX_SUGGESTIONS = 8;
const MAX_MENTION = 200;

/** The `@word` or `$word` that ends at the caret. */
export interface Mention {
  sign: string;
  query: string;
  start: number;
  end: number;
}

export interface Suggestion {
  kind: 'file' | 'entity' | 'skill';
  label: string;
  detail: string;
  /** What replaces the mention. */
  text: string;
}

export function mentionAt(text: string, caret: number): Mention | undefined {
  const [, sign, query] =
    /(?:^|[\s(])([@$])([^\s@$]*)$/.exec(text.slice(Math.max(0, caret - MAX_MENTION), caret)) ?? [];
  if (!sign || query === undefined) return undefined;
  // A price, not a skill.
  if (sign === '$' && /^\d/.test(query)) return undefined;
  return { sign, query, start: caret - query.length - 1, end: caret };
}

/** Those whose label starts with the query come first. */
export function matching(all: Suggestion[], query: string): Suggestion[] {
  const wanted = folded(query);
  const found = all.filter(({ label, text }) => folded(`${label} ${text}`).includes(wanted));
  const rank = ({ label }: Suggestion) => Number(!folded(label).startsWith(wanted));
  return found.sort((a, b) => rank(a) - rank(b)).slice(0, MAX_SUGGESTIONS);
}

export const entitySuggestions = (states: Hass['states']): Suggestion[] =>
  Object.entries(states).map(([id, { attributes }]) => ({
    kind: 'entity',
    label: String(attributes.friendly_name ?? id),
    detail: id,
    text: `@${id}`,
  }));

export function fileSuggestion(path: string): Suggestion {
  const cut = path.lastIndexOf('/') + 1;
  const text = `@${/\s/.test(path) ? JSON.stringify(path) : path}`;
  return { kind: 'file', label: path.slice(cut), detail: path.slice(0, cut), text };
}

export const fetchChatSkills = (api: Api, id: string) => itemsOf(call(api, 'GET chats/:id/skills', { id }));
export const searchFiles = (api: Api, id: string, words: string) =>
  itemsOf(call(api, 'GET chats/:id/files/search', { id, query: { q_hex: hex(words) } }));
