import * as fc from 'fast-check';
import { Temporal } from 'temporal-polyfill';
import { expect, test } from 'vitest';
import { Mean } from './mean.ts';
import { stepAround } from './periods.ts';

// Among them are clocks that change at midnight, and by half an hour.
const ZONES = ['Europe/Oslo', 'America/Santiago', 'America/Havana', 'Australia/Lord_Howe', 'Asia/Kathmandu'];

test('days, weeks and months are those of Temporal, around each change of clocks', () => {
  const cases = fc.tuple(
    fc.constantFrom(...ZONES),
    fc.integer({ min: 0, max: 3650 }),
    fc.integer({ min: -50, max: 50 }),
  );
  const agrees = fc.property(cases, ([zone, days, hours]) => {
    const some = Temporal.PlainDate.from('2020-01-01').add({ days }).toZonedDateTime(zone);
    const moment = (some.getTimeZoneTransition('next') ?? some).add({ hours });
    const day = moment.toPlainDate();
    const firsts = { day, week: day.subtract({ days: day.dayOfWeek - 1 }), month: day.with({ day: 1 }) };
    for (const step of ['day', 'week', 'month'] as const) {
      const ends = [firsts[step], firsts[step].add({ [`${step}s`]: 1 })];
      const [start, end] = ends.map((each) => each.toZonedDateTime(zone).epochMilliseconds);
      expect(stepAround(moment.epochMilliseconds, step, zone)).toEqual({ start, end });
    }
  });
  fc.assert(agrees, { seed: 1, numRuns: 300 });
});

test.for([
  [[350, 10], 0],
  [[340, 0], 350],
  [[90, 270], null],
  [[], null],
] as const)('the mean of the bearings %j is %j', ([bearings, expected]) => {
  const mean = new Mean(true);
  for (const bearing of bearings) mean.add(bearing, 5);
  expect(mean.value).toBe(expected);
});
