import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { maskChunks, maskText } from './known.ts';

const escaped = (text: string) => JSON.stringify(text).slice(1, -1);
const asCodes = (text: string) =>
  text.replace(/./g, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`);

const SPELLINGS = [
  (secret: string) => secret,
  escaped,
  asCodes,
  (secret: string) => escaped(secret).replaceAll('/', '\\/'),
  (secret: string) => escaped(escaped(secret)),
  (secret: string) => escaped(asCodes(secret)),
  encodeURIComponent,
];

test('a secret is masked in every spelling, wherever it is cut', () => {
  const secrets = fc.string({ unit: fc.constantFrom(...'abcnu019XYZ/+="\\% -'), minLength: 8, maxLength: 24 });
  const property = fc.property(secrets, fc.constantFrom(...SPELLINGS), (secret, spell) => {
    const text = `«${spell(secret)}» ü «${spell(secret)}»`;
    for (let cut = 0; cut <= text.length; cut += 1) {
      expect(maskChunks([text.slice(0, cut), text.slice(cut)], [secret]).join('')).toBe('«[redacted]» ü «[redacted]»');
    }
    expect(maskChunks([...text], [secret]).join('')).toBe('«[redacted]» ü «[redacted]»');
  });
  fc.assert(property, { seed: 8, numRuns: 300 });
});

test('other text keeps its chunks and its escapes', () => {
  const chunks = ['{"a":"line\\n', '', '\\u00e4 \\q"} in the eu'];
  expect(maskChunks(chunks, ['something-else', 'eu'])).toEqual(chunks);
});

test('secrets that overlap leave nothing of either', () => {
  expect(maskText('x abcdefgh y', ['abcde', 'defgh', 'bcde'])).toBe('x [redacted] y');
});
