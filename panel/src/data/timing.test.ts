import { expect, test } from 'vitest';
import { firstTiming, formOf, missingFrom, repeatOf, timingOf } from './timing.ts';

const start = { start: '2030-01-31T07:30', time_zone: 'Europe/Berlin' };

test.each([
  ['once', {}],
  ['interval', { every_minutes: 90 }],
  ['interval', { every_minutes: 120 }],
  ['daily', { rrule: 'FREQ=DAILY' }],
  ['weekly', { rrule: 'FREQ=WEEKLY;BYDAY=MO,SU' }],
  ['month_day', { rrule: 'FREQ=MONTHLY;BYMONTHDAY=-1' }],
  ['month_weekday', { rrule: 'FREQ=MONTHLY;BYDAY=-1FR' }],
  ['yearly', { rrule: 'FREQ=YEARLY' }],
  ['rule', { rrule: 'FREQ=DAILY;COUNT=17' }],
  ['rule', { rrule: 'FREQ=WEEKLY;BYDAY=MO;INTERVAL=2' }],
  ['rule', { rrule: 'FREQ=MONTHLY;BYMONTHDAY=1,15' }],
  ['rule', { rrule: 'FREQ=MONTHLY;BYDAY=5FR' }],
])('the editor opens as %s, and gives back %o unchanged', (repeat, recurrence) => {
  const form = formOf({ ...start, ...recurrence });
  expect(repeatOf(form)).toBe(repeat);
  expect(missingFrom(form)).toBeUndefined();
  expect(timingOf(form)).toEqual({ ...start, ...recurrence });
});

test('only the fields in use have to be filled in', () => {
  const form = { ...formOf(start), days: [], every: '' };
  expect(missingFrom(form)).toBeUndefined();
  expect(missingFrom({ ...form, time: '' })).toBe('start');
  expect(missingFrom({ ...form, repeat: 'weekly' })).toBe('days');
  expect(missingFrom({ ...form, repeat: 'interval' })).toBe('every');
  expect(missingFrom({ ...form, repeat: 'interval', rule: 'FREQ=DAILY' })).toBeUndefined();
});

test("a new schedule starts on the home's date", () => {
  expect(firstTiming('Pacific/Auckland', new Date('2030-01-31T20:00Z')).start).toBe('2030-02-01T07:00');
});
