// The table of rules that the integration reads too, and what it says about a name.
import rules from '../../../integration/codex_bridge/home/secret_rules.json' with { type: 'json' };

export { rules };

const LONGEST_NAME = 120;
const PARTS: Record<string, string[]> = rules.parts;
const WORD_BREAK = /(?<=[a-z])(?=[A-Z])|(?<=\p{L})(?=\d)|(?<=\d)(?=\p{L})|[^\p{L}\p{N}]+/gu;

const expanded = (pattern: string): string =>
  pattern.replace(/%(\w+)%/g, (_, part: string) => `(?:${expanded(PARTS[part]?.join('|') ?? '')})`);

export const compiled = (pattern: string, flags = '') => new RegExp(expanded(pattern), flags);

const NAMES = rules.names.map(({ kind, pattern }) => ({ kind, pattern: compiled(pattern) }));

/** Turns `haustürPIN_2` into `haustur pin`. */
function wordsOf(name: string): string {
  const plain = name
    .slice(-LONGEST_NAME)
    .normalize('NFKD')
    .replace(/[\u0300-\u036f]/g, '')
    .normalize('NFC');
  return plain
    .replace(WORD_BREAK, ' ')
    .toLowerCase()
    .replaceAll('ł', 'l')
    .replace(/[\d ]+$/, '')
    .trim();
}

/** What a field of this name holds. */
export function kindOf(name: string): string {
  const words = wordsOf(name);
  return NAMES.find(({ pattern }) => pattern.test(words))?.kind ?? 'plain';
}
