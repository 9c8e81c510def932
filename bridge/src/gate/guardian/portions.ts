// Which of a text is worth a model's time, cut to what one passage may hold.
import type { Source } from '../output-screen.ts';
import { keyOf } from './harmless.ts';
import { CHUNK_LENGTH, chunksOf, type Passage } from './rating.ts';

const NUMBER_OR_ID = /\b(?=[a-f-]{0,36}\d)[\da-f][\da-f.:-]*\b/gi;
/** Three words in a row, or a stretch of a script that has no spaces. */
const PROSE =
  /\p{L}[\p{M},]{0,3}[ _]\p{L}[\p{L}\p{M}']{0,30},?[ _]\p{L}|[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Thai}]{6}/u;

/** A passage for the guardian, and the keys of the texts in it. */
export interface Portion {
  passage: Passage;
  keys: string[];
}

/** Each line once, without its numbers and ids. */
function wordsOf(text: string): string {
  const lines = new Set(text.replace(NUMBER_OR_ID, '#').split('\n'));
  return [...lines].filter((line) => /\p{L}/u.test(line)).join('\n');
}

/** The names and values of a result in JSON. Any other result is one text. */
function textsIn(result: string): string[] {
  const texts = new Set<string>();
  try {
    JSON.parse(result, (name, value) => {
      texts.add(name);
      if (typeof value === 'string') texts.add(value);
      return value;
    });
  } catch {
    return [result];
  }
  return [...texts];
}

function piecesOf({ kind, text }: Passage, source: Source): string[] {
  if (kind !== 'tool_output') return chunksOf(text);
  const texts = source === 'home' ? textsIn(text) : [text];
  return [...new Set(texts.map(wordsOf))].flatMap(chunksOf);
}

/** Leaves out what `isKnown`, so that a name of the home is rated once, in whatever result it comes. */
export function portionsOf(whole: Passage, source: Source, isKnown: (key: string) => boolean): Portion[] {
  const pieces = piecesOf(whole, source)
    .map((text) => ({ text, key: keyOf({ ...whole, text }) }))
    .filter(({ key }) => !isKnown(key));
  const needsProse = whole.kind === 'tool_output' && source !== 'outside';
  if (needsProse && !pieces.some(({ text }) => PROSE.test(text.replaceAll('\n', ' ')))) return [];
  const portions: Portion[] = [];
  for (const { text, key } of pieces) {
    const last = portions.at(-1);
    if (last && last.passage.text.length + text.length < CHUNK_LENGTH) {
      last.passage.text += `\n${text}`;
      last.keys.push(key);
    } else {
      portions.push({ passage: { ...whole, text }, keys: [key] });
    }
  }
  return portions;
}
