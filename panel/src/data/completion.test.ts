import { expect, test } from 'vitest';
import { entitySuggestions, fileSuggestion, matching, mentionAt } from './completion.ts';

test('a mention starts a word and ends at the caret', () => {
  expect(mentionAt('Dim @hall now', 7)).toEqual({ sign: '@', query: 'ha', start: 4, end: 7 });
  expect(mentionAt('$', 1)).toMatchObject({ sign: '$', query: '' });
  for (const text of ['me@example.com', 'It costs $5', '@hall ']) expect(mentionAt(text, text.length)).toBeUndefined();
});

test('entities match by name or id, whatever the accents and case', () => {
  const all = entitySuggestions({
    'light.kuche_2': { attributes: {} },
    'light.a': { attributes: { friendly_name: 'Küche' } },
    'light.b': { attributes: { friendly_name: 'Hall' } },
  });
  expect(matching(all, 'KUCH').map(({ text }) => text)).toEqual(['@light.a', '@light.kuche_2']);
});

test('a path with spaces is quoted', () => {
  expect(fileSuggestion('bills/May 1.pdf')).toMatchObject({ label: 'May 1.pdf', text: '@"bills/May 1.pdf"' });
});
