import { expect, test } from 'vitest';
import { safeHref } from './links.ts';

test.each(['https://example.com/a?b=c', 'http://example.com/', 'mailto:someone@example.com'])('keeps %s', (href) => {
  expect(safeHref(href)).toBe(href);
});

test.each([
  'javascript:alert(1)',
  ' JaVa\tScript:alert(1)',
  'data:text/html,hello',
  'blob:https://example.com/1',
  'file:///notes.md',
  'homeassistant://call_service/light.turn_on',
  '//example.com',
  '/config',
  '',
])('refuses %j', (href) => {
  expect(safeHref(href)).toBeUndefined();
});
