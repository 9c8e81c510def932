import { expect, test } from 'vitest';
import corpus from '../../../integration/tests/secret_corpus.json' with { type: 'json' };
import { hasCredential, MASK, redact } from './redact.ts';
import { kindOf } from './rules.ts';

test.each(Object.entries(corpus.names))('names of the kind %s', (kind, names) => {
  expect(names.filter((name) => kindOf(name) !== kind)).toEqual([]);
});

test.each(corpus.texts)('%s', (marked) => {
  const [text, masked] = [marked.replace(/[«»]/g, ''), marked.replace(/«.*?»/g, MASK)];
  expect(redact(text)).toBe(masked);
  expect(redact(masked)).toBe(masked);
  expect(hasCredential(text)).toBe(text !== masked);
});
