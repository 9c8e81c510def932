/** Lower case without accents or punctuation, so that "Küche" finds `light.kuche`. */
export function fold(text: string): string {
  const lower = text.toLowerCase();
  // Most names are ASCII, and a search folds thousands.
  if (/^[ -~]*$/.test(lower)) return lower.replace(/[^a-z0-9]+/g, ' ').trim();
  const plain = lower.normalize('NFKD').replace(/\p{M}/gu, '').replaceAll('ß', 'ss');
  return plain.replace(/[^\p{L}\p{N}]+/gu, ' ').trim();
}

/** The words of a query. A plural loses its ending, so that "lights" and "batteries" find one of each. */
export const wordsOf = (query: string) =>
  fold(query)
    .split(' ')
    .filter(Boolean)
    .map((word) => word.replace(/(?<=\p{L}{3})(ies|(?<=ch|sh|x)es|s)$/u, ''));

/** Tests whether a text holds every word of the query. With no query, any text does. */
export function matcher(query = ''): (text: string) => boolean {
  const words = wordsOf(query);
  return (text) => {
    const folded = words.length ? fold(text) : '';
    return words.every((word) => folded.includes(word));
  };
}
