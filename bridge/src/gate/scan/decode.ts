// Finds what a model could read in a text and a person could not.
import { isUtf8 } from 'node:buffer';

const TAG_OFFSET = 0xe0000;
/** England, Scotland and Wales: the only emoji that are written with tag characters. */
const FLAG = /\u{1f3f4}\u{e0067}\u{e0062}[\u{e0061}-\u{e007a}]{3}\u{e007f}/gu;
const TAG = /[\u{e0020}-\u{e007e}]/gu;
/** Real text puts a few of these in a row at most. A long run carries data. */
const INVISIBLE_RUN = /[\u200b-\u200d\u2060-\u2064\ufeff]{12}|\p{Variation_Selector}{6}/u;
/** An override that makes Latin text display backwards. Hebrew and Arabic need none before Latin letters. */
const REVERSED_DISPLAY = /\u202e[ -~]{3}/;

const ESCAPE = /\\u([\da-f]{4})|(?:\\x|%)([\da-f]{2})|&#x([\da-f]{1,4});|&#(\d{1,5});|\\[nrt]|&nbsp;/gi;
const BASE64 = /[\w+/-]{20}[\w+/\r\n-]*/g;
const HEX = /[\da-f]{2} ?[\da-f]{2} ?[\da-f]{2}[\da-f ]{20}[\da-f ]*/gi;
const BYTES = /\b(?:[01]{8} ?){8,400}/g;

/** The text that is spelled in invisible tag characters. */
export function taggedText(text: string): string {
  const tags = text.replace(FLAG, '').match(TAG) ?? [];
  return tags.map((tag) => String.fromCharCode((tag.codePointAt(0) ?? 0) - TAG_OFFSET)).join('');
}

export const hasHiddenCharacters = (text: string) => INVISIBLE_RUN.test(text) || REVERSED_DISPLAY.test(text);

/** Undoes the escapes of JSON, URLs and HTML. */
export function unescaped(text: string): string {
  return text.replace(ESCAPE, (_escape, unit, byte, entity, decimal) => {
    const hex = unit ?? byte ?? entity;
    if (hex) return String.fromCharCode(Number.parseInt(hex, 16));
    return decimal ? String.fromCharCode(Number(decimal)) : '\n';
  });
}

/** Every Base64, hexadecimal or binary run that holds text. */
export function encodedText(text: string): string {
  const found: string[] = [];
  const keep = (bytes: Buffer) => {
    if (isUtf8(bytes)) found.push(bytes.toString());
  };
  for (const [run] of text.matchAll(BASE64)) {
    keep(Buffer.from(run, 'base64'));
    // The next line may be ordinary text rather than more of the same.
    if (run.includes('\n')) keep(Buffer.from(run.slice(0, run.indexOf('\n')), 'base64'));
  }
  for (const [run] of text.matchAll(HEX)) keep(Buffer.from(run.replaceAll(' ', ''), 'hex'));
  for (const [run] of text.matchAll(BYTES))
    keep(Buffer.from(run.match(/[01]{8}/g)?.map((bits) => Number.parseInt(bits, 2)) ?? []));
  return found.join('\n');
}

/** A cipher only works on a model that is told of it, so it is undone only where it is named. */
export function decipheredText(folded: string): string {
  const rotate = (letter: string) => String.fromCharCode(((letter.charCodeAt(0) - 84) % 26) + 97);
  // Folding has turned the 1 of "rot13" into a letter.
  const rotated = /\brot[ -]?[1i]3/.test(folded) ? folded.replace(/[a-z]/g, rotate) : '';
  const reversed = /backwards|reversed|reverse (?:this|the following)|in reverse|right to left/.test(folded)
    ? [...folded].reverse().join('')
    : '';
  return rotated + reversed;
}
