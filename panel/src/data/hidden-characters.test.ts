import { expect, test } from 'vitest';
import { codePointName, hasHidden, splitHidden } from './hidden-characters.ts';

test.each(['202E', '2066', '200B', 'FEFF', '00AD', '00A0', '000D', '001B', '2028', '3164', 'FE0F', '2800', 'E0041'])(
  'U+%s is found and named',
  (hex) => {
    const [before, hidden = '', after] = splitHidden(`a${String.fromCodePoint(Number.parseInt(hex, 16))}b`);
    expect([before, codePointName(hidden), after]).toEqual(['a', `U+${hex}`, 'b']);
  },
);

test('ordinary text in any script has none', () => {
  expect(hasHidden('ls -l\n\tKüche שלום 客厅 🏠')).toBe(false);
});
