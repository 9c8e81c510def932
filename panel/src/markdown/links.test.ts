import { expect, test } from 'vitest';
import { safeHref, workspacePath } from './links.ts';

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

test.each([
  ['/w/chat/a.py:12:3', 'a.py'],
  ['./my%20notes/100%25.md#L4', 'my notes/100%.md'],
  ['file:///w/chat/a.md', 'a.md'],
  ...['/w/chat-2/a', '/w/chat/../b', '%2e%2e/a', '//host/a', 'https://host/a', 'javascript:x', '#top'].map((href) => [
    href,
    undefined,
  ]),
])('the workspace file of %s', (href, path) => {
  expect(workspacePath(href, '/w/chat')).toBe(path);
});
