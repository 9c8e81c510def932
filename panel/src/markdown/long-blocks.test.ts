import { expect, test } from 'vitest';
import { BlockLexer } from './blocks.ts';

function stream(text: string) {
  const lexer = new BlockLexer();
  for (let end = 0; end < text.length; end += 777) lexer.lex(text.slice(0, end));
  return lexer.lex(text);
}

test.each([
  ['sentences', 'Some **bold. Words** and 1. more. '.repeat(600), 600],
  ['text without spaces', '温度を上げる。'.repeat(3000), 0],
])('a long paragraph of %s is cut into short parts, never within markup', (_, text, bold) => {
  const parts = stream(text);
  expect(parts.map(({ raw }) => raw).join('')).toBe(text);
  expect(
    parts.every(({ type, raw }, at) => type === 'paragraph' && raw.length < 5000 && !at === !parts[at].continued),
  ).toBe(true);
  expect(parts.flatMap(({ tokens }) => tokens).filter(({ type }) => type === 'strong')).toHaveLength(bold);
});

test('a long list keeps every item, and its numbering', () => {
  const parts = stream(Array.from({ length: 2000 }, (_, at) => `1. item ${at + 1}\n`).join(''));
  expect(parts.length).toBeGreaterThan(4);
  const numbered = parts.flatMap(({ start, items }) => items.map(({ text }, at) => text === `item ${start + at}`));
  expect(numbered).toEqual(Array(2000).fill(true));
});
