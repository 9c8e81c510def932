import { expect, test } from 'vitest';
import { windowName } from './account.ts';

test.each([
  [300, '5-hour limit'],
  [10_080, 'Weekly limit'],
  [43_200, '30-day limit'],
  [90, '90-minute limit'],
  [null, 'Limit'],
])('a window of %s minutes is the %s', (minutes, name) => {
  expect(windowName(minutes)).toBe(name);
});
