import { expect, test } from 'vitest';
import { parseRoute } from './routes.ts';

test.each([
  ['', { screen: 'chat' }],
  ['/account/', { screen: 'account' }],
  ['/chat/a-1_B', { screen: 'chat', id: 'a-1_B' }],
  ['/chat/%2e%2e', { screen: 'chat' }],
  ['/chat/a/b', { screen: 'chat', id: 'a', item: 'b' }],
  ['/chat/a/b/c', { screen: 'chat' }],
])('%j', (path, route) => {
  expect(parseRoute(path)).toEqual(route);
});
