import { expect, test } from 'vitest';
import { bounded, localTime, MAX_RESULT_CHARS, pageOf, parseTime, periodOf, withLocalTimes } from './results.ts';

const ZONE = 'Europe/Amsterdam';
// Noon on the day that the clocks go forward.
const NOW = Date.parse('2026-03-29T10:00:00Z');

test.each([
  ['now', '2026-03-29T12:00:00+02:00'],
  [' Today ', '2026-03-29T00:00:00+01:00'],
  ['yesterday', '2026-03-28T00:00:00+01:00'],
  ['-24h', '2026-03-28T11:00:00+01:00'],
  ['-1d', '2026-03-28T12:00:00+01:00'],
  ['+90m', '2026-03-29T13:30:00+02:00'],
  ['2026-07-01', '2026-07-01T00:00:00+02:00'],
  ['2026-01-05 18:30', '2026-01-05T18:30:00+01:00'],
  ['2026-01-05T18:30:00Z', '2026-01-05T19:30:00+01:00'],
  ['2026-01-05T18:30:00.123456-05:00', '2026-01-06T00:30:00+01:00'],
  ['2026-03-29T02:30', '2026-03-29T03:30:00+02:00'],
])('%s is %s', (given, expected) => {
  expect(localTime(parseTime(given, ZONE, NOW), ZONE)).toBe(expected);
});

test.each(['last week', '2026-02-30', '01/02/2026', '18:30', ''])('"%s" is refused as a time', (given) => {
  expect(() => parseTime(given, ZONE, NOW)).toThrow('is not a time');
});

test('a period cannot end before it starts', () => {
  expect(() => periodOf('now', 'yesterday', ZONE, NOW)).toThrow('has to be before the end');
});

test.each([
  ['UTC', '2026-03-29T10:00:00+00:00'],
  ['Asia/Kathmandu', '2026-03-29T15:45:00+05:45'],
  ['America/St_Johns', '2026-03-29T07:30:00-02:30'],
])('the clock in %s', (zone, expected) => {
  expect(localTime(NOW, zone)).toBe(expected);
});

test('timestamps at any depth go on the home’s clock, and dates stay', () => {
  const value = { due: '2026-01-05', runs: [{ at: '2026-01-05T23:30:00.5+00:00' }] };
  expect(withLocalTimes(value, ZONE)).toEqual({ due: '2026-01-05', runs: [{ at: '2026-01-06T00:30:00+01:00' }] });
});

test('pages give every item once, and say when there is more', () => {
  const all = Array.from({ length: 90 }, (_, index) => `${index} ${'x'.repeat(500)}`);
  const pages = [pageOf(all)];
  while (pages.at(-1)?.cut) pages.push(pageOf(all, { offset: pages.at(-1)?.next_offset }));
  expect(pages).toHaveLength(3);
  expect(pages.flatMap(({ items }) => items)).toEqual(all);
});

test('one huge value is cut where it is long, and keeps its other fields', () => {
  const shown = JSON.stringify(bounded({ text: 'x'.repeat(1e5), list: Array(1e4).fill('entry'), state: 'on' }));
  expect(shown.length).toBeLessThanOrEqual(MAX_RESULT_CHARS);
  expect(shown).toMatch(/more characters\].*more\].*"state":"on"/);
});
