import { folded } from '../../text/fold.ts';

/** Chinese and Japanese have no spaces. Each Han character counts as a word, and so does each run of one kana. */
const WORD = /\p{sc=Han}|[\p{sc=Katakana}ー]+|\p{sc=Hiragana}+|[^ \p{sc=Han}\p{sc=Katakana}\p{sc=Hiragana}]+/gu;

/** Lower case without accents or punctuation, so that "Küche" finds `light.kuche`. */
export function fold(text: string): string {
  const lower = text.toLowerCase();
  // Most names are ASCII, and a search folds thousands.
  if (/^[ -~]*$/.test(lower)) return lower.replace(/[^a-z0-9]+/g, ' ').trim();
  return folded(lower)
    .replace(/[^\p{L}\p{N}]+/gu, ' ')
    .trim();
}

/** The words of a query. A plural loses its ending, so that "lights" and "batteries" find one of each. */
export const wordsOf = (query: string) =>
  (fold(query).match(WORD) ?? []).map((word) => word.replace(/(?<=\p{L}{3})(ies|(?<=ch|sh|x)es|s)$/u, ''));

/** Tests whether a text holds every word of the query. With no query, any text does. */
export function matcher(query = ''): (text: string) => boolean {
  const words = wordsOf(query);
  return (text) => {
    const folded = words.length ? fold(text) : '';
    return words.every((word) => folded.includes(word));
  };
}
