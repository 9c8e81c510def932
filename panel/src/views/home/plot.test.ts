import { expect, test } from 'vitest';
import { parseChart } from '../../data/history.ts';
import { bandsPath, linePath, ticksFor } from './plot.ts';

const TIMES = { low: 0, high: 1000 };
const VALUES = { low: 0, high: 100 };

test.each([
  [
    [0, 7.3],
    [0, 2, 4, 6, 8],
  ],
  [
    [19.62, 19.9],
    [19.6, 19.7, 19.8, 19.9],
  ],
  [
    [-3, 12],
    [-5, 0, 5, 10, 15],
  ],
  [[21], [20, 20.5, 21, 21.5, 22]],
  [[0], [0, 0.5, 1]],
])('the axis for %j is %j', (values, ticks) => expect(ticksFor(values)).toEqual(ticks));

test('a line breaks where the entity had no value', () => {
  const spans = [10, 20, null, 30].map((value, index) => ({ start: index * 250, end: index * 250 + 250, value }));
  expect(linePath(spans, TIMES, VALUES)).toBe('M0 90H250V80H500M750 70H1000');
});

test('a hundred thousand readings make a short path that keeps a single spike', () => {
  const spans = Array.from({ length: 100_000 }, (_, at) => ({ start: at, end: at + 1, value: at === 5020 ? 100 : 50 }));
  const path = linePath(spans, { low: 0, high: 100_000 }, VALUES);
  expect(path.length).toBeLessThan(20_000);
  expect(path).toContain('V0V50');
});

test('a door that opened for a moment shows', () => {
  expect(bandsPath([{ start: 10, end: 10.1, value: 'on' }], 'on', TIMES)).toBe('M10 0H13V100H10z');
});

test('only a whole, sensible request becomes a chart', () => {
  const good = { entity_ids: ['sensor.a', 'grid:import'], start: '1970-01-01T01:00:01+01:00' };
  const parse = (request: unknown) => parseChart(JSON.stringify(request), 5000, 'Europe/Oslo');
  expect(parse(good)).toEqual({ ids: good.entity_ids, start: 1000, end: 5000 });
  expect(parseChart('{"entity_ids": ["sens', 5000, 'UTC')).toBeUndefined();
  expect(parse({ ...good, start: '2026-03-29', end: '2026-03-29T12:00' })).toMatchObject({
    start: Date.parse('2026-03-29T00:00+01:00'),
    end: Date.parse('2026-03-29T12:00+02:00'),
  });
  expect(parse(null)).toBeUndefined();
  for (const entity_ids of [[], 'sensor.a', [7], ['<b>'], Array(13).fill('sensor.a')]) {
    expect(parse({ ...good, entity_ids })).toBeUndefined();
  }
  for (const end of ['soon', '1970-01-01T00:00:00Z']) expect(parse({ ...good, end })).toBeUndefined();
});
