import * as fc from 'fast-check';
import type { Token } from 'marked';
import { expect, test } from 'vitest';
import { BlockLexer } from './blocks.ts';

const whole = (text: string) => new BlockLexer().lex(text);
const visible = (tokens: Token[]) => tokens.filter(({ type }) => type !== 'space');

test('a streamed text gives the same blocks as the whole of it', () => {
  const line = fc.constantFrom(
    ...['', '', '', 'text *here*', '# Title', '- item', '  more', '1. one', '2. two', '> quote', '```', '    code'],
    ...['| a | b |', '|---|---|', '---', '===', '<div>', '[ref]', '[ref]: https://example.com'],
  );
  const property = fc.property(
    fc.array(line, { minLength: 5, maxLength: 25 }),
    fc.constantFrom('\n', '\r\n'),
    fc.integer({ min: 1, max: 9 }),
    (lines, lineEnd, stride) => {
      const text = lines.join(lineEnd);
      const lexer = new BlockLexer();
      for (let end = 0; end < text.length; end += stride) lexer.lex(text.slice(0, end));
      expect(visible(lexer.lex(text))).toEqual(visible(whole(text)));
    },
  );
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test('finished blocks are not lexed again', () => {
  const lexer = new BlockLexer();
  const [first] = lexer.lex('one\n\ntwo\n\nthree');
  expect(lexer.lex('one\n\ntwo\n\nthree and more')[0]).toBe(first);
});

test('a replaced text starts afresh', () => {
  const lexer = new BlockLexer();
  lexer.lex('one\n\ntwo\n\nthree');
  expect(lexer.lex('other')).toEqual(whole('other'));
});

test('HTML is ordinary text', () => {
  expect(whole('<div onclick="x">**bold**</div>')).toMatchObject([
    { type: 'paragraph', tokens: [{ type: 'text', text: '<div onclick="x">' }, { type: 'strong' }, { type: 'text' }] },
  ]);
});

test('nesting too deep to lex loses no text', () => {
  const text = `${'>'.repeat(20_000)} deep`;
  expect(whole(text).map(({ raw }) => raw)).toEqual([text]);
});
