import { expect, test } from 'vitest';
import type { Lane, Timeline } from '../../../data/contract.ts';
import { clockWords } from './clock-words.ts';
import { axisOf, barsOf, daysOf, runsIn } from './lanes.ts';

const HOUR_MS = 3_600_000;

function timelineOf(start: string, hours: number, time_zone: string, ran: Record<number, number> = {}) {
  const counts = (some: Record<number, number>) => Array.from({ length: hours }, (_, hour) => some[hour] ?? 0);
  const lane: Lane = {
    ran: counts(ran),
    stopped: counts({ 0: 1 }),
    failed: counts({}),
    totals: { ran: 0, stopped: 1, failed: 0 },
  };
  const end = new Date(Date.parse(start) + hours * HOUR_MS).toISOString();
  const timeline: Timeline = { start, end, time_zone, part_seconds: 3600, before: null, after: lane };
  return { timeline, lane };
}

const wordsIn = (zone: string) => clockWords({ language: 'en-GB', time_format: '24', time_zone: 'local' }, zone);

test.each([
  ['2026-03-27T18:00+01:00', [6, 24, 23, 19]],
  ['2026-10-23T18:00+02:00', [6, 24, 25, 17]],
])('the days from %s end at the home’s midnight, also when the clocks change', (start, hours) => {
  const days = daysOf(timelineOf(start, 72, 'Europe/Oslo').timeline);
  expect(days.map((day) => (day.end - day.start) / HOUR_MS)).toEqual(hours);
});

test('runs are told under the home’s day and hour, and hours in a row are joined', () => {
  const { timeline, lane } = timelineOf('2026-06-01T20:00+05:30', 48, 'Asia/Kolkata', { 0: 1, 2: 2, 3: 1, 4: 5 });
  const words = wordsIn(timeline.time_zone);
  const told = daysOf(timeline).map((day) => {
    const { count, stretches } = runsIn(day, timeline, lane.ran);
    return [
      words.day(day.start),
      count,
      ...stretches.map(({ start, end }) => `${words.hour(start)}-${words.hour(end)}`),
    ];
  });
  expect(told).toEqual([
    ['Mon', 4, '20:00-21:00', '22:00-0:00'],
    ['Tue', 5, '0:00-1:00'],
    ['Wed', 0],
  ]);
});

test('a short history is marked in round hours of the home’s clock', () => {
  const { unit, marks } = axisOf(timelineOf('2026-06-01T20:10+05:45', 24, 'Asia/Kathmandu').timeline);
  expect([unit, ...marks.map(({ start }) => wordsIn('Asia/Kathmandu').hour(start))]).toEqual([
    'hour',
    '0:00',
    '6:00',
    '12:00',
    '18:00',
  ]);
});

test('one run shows beside a thousand, within the box, and a stopped one hangs below the line', () => {
  const { timeline, lane } = timelineOf('2026-06-01T00:00Z', 168, 'UTC', { 0: 1000, 167: 1 });
  expect(barsOf(timeline, lane, 'ran')).toBe('M0.0 22v-22.0h6.0V22zM994.0 22v-7.7h6.0V22z');
  expect(barsOf(timeline, lane, 'stopped')).toBe('M0.0 22v3.5h6.0V22z');
});
