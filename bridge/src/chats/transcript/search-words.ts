// SQLite's tokenisers cannot split scripts that use no spaces, so words are cut and folded here.
import type { SearchHit } from '../../contract/search.ts';
import { plainLetters } from '../../text/fold.ts';

const UNSPACED = String.raw`[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}\u30fc\p{Extended_Pictographic}]`;
const WORD = new RegExp(String.raw`${UNSPACED}\p{M}*|[[\p{L}\p{N}\p{M}]--${UNSPACED}]+`, 'gv');
const ACCENTS_AND_SIGNS = /[\u0300-\u036f]|\ufe0f|[^\p{L}\p{N}\p{M}\p{Extended_Pictographic}]/gu;
/** A shorter beginning would match most of the index. */
const SHORTEST_PREFIX = 3;
const SNIPPET = { before: 40, after: 120 };

const fold = (word: string) =>
  plainLetters(word.normalize('NFKD').toUpperCase().toLowerCase().replace(ACCENTS_AND_SIGNS, ''));

function* wordsIn(text: string) {
  for (const { 0: written, index: start } of text.matchAll(WORD)) {
    const word = fold(written);
    if (word) yield { word, start, end: start + written.length };
  }
}

const foldedWords = (text: string) => Array.from(wordsIn(text.normalize()), ({ word }) => word);

export const indexedForm = (text: string) => foldedWords(text).join(' ');

/** Words that must stand together, as in `light.kitchen`. */
export interface Phrase {
  words: string[];
  /** The last word may be only a beginning. */
  open: boolean;
}

export function phrasesOf(typed: string): Phrase[] {
  return typed
    .split(/\s+/)
    .map(foldedWords)
    .filter((words) => words.length > 0)
    .map((words) => ({ words, open: words.join('').length >= SHORTEST_PREFIX }));
}

/** Folded words hold no quote, so nothing typed can become FTS5 syntax. */
export const matchExpression = (phrases: Phrase[]) =>
  phrases.map(({ words, open }) => `"${words.join(' ')}"${open ? '*' : ''}`).join(' ');

function locate(text: string, { words, open }: Phrase): [number, number] {
  const window: { word: string; start: number }[] = [];
  const fits = (wanted: string, at: number) =>
    open && at === words.length - 1 ? window[at]?.word.startsWith(wanted) : window[at]?.word === wanted;
  for (const next of wordsIn(text)) {
    if (window.push(next) > words.length) window.shift();
    if (words.every(fits)) return [window[0]?.start ?? 0, next.end];
  }
  return [0, 0];
}

const oneLine = (text: string) => text.replace(/\s+/g, ' ').toWellFormed();

export function snippetOf(written: string, phrase: Phrase): Pick<SearchHit, 'snippet' | 'match'> {
  const text = written.normalize();
  const [start, wordEnd] = locate(text, phrase);
  const end = Math.min(wordEnd, start + SNIPPET.after);
  const from = Math.max(0, start - SNIPPET.before);
  const to = end + SNIPPET.after;
  const before = oneLine(text.slice(from, start).replace(/^[\udc00-\udfff]/, ''));
  const after = oneLine(text.slice(end, to).replace(/[\ud800-\udbff]$/, ''));
  const lead = from > 0 ? `…${before}` : before;
  const found = oneLine(text.slice(start, end));
  return {
    snippet: lead + found + after + (to < text.length ? '…' : ''),
    match: [lead.length, lead.length + found.length],
  };
}
