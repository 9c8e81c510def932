import * as fc from 'fast-check';
import { RRuleTemporal } from 'rrule-temporal';
import { describe, expect, test } from 'vitest';
import type { TimingInput } from '../../contract/schedules.ts';
import { preview } from '../calendar.ts';
import { settle, timesOf } from './timing.ts';

const times = (rrule: string | undefined, start: string, time_zone: string, count: number, more = {}) =>
  preview({ rrule, start, time_zone, count, ...more }, 'UTC').times;

// From RFC 5545, section 3.8.5.3. Each line has the rule, then its first days in New York at 09:00, from the first.
// A day without a year or month has those of the one before. A full stop means that the rule ends there.
const EXAMPLES = `
DAILY;COUNT=10 1997-09-02 03 04 05 06 07 08 09 10 11 .
DAILY;INTERVAL=2 1997-09-02 04 06 08 10 12 14 16 18 20 22 24 26 28 30 10-02
DAILY;INTERVAL=10;COUNT=5 1997-09-02 12 22 10-02 12 .
WEEKLY;COUNT=10 1997-09-02 09 16 23 30 10-07 14 21 28 11-04 .
WEEKLY;UNTIL=19971224T000000Z 1997-09-02 09 16 23 30 10-07 14 21 28 11-04 11 18 25 12-02 09 16 23 .
WEEKLY;INTERVAL=2;WKST=SU 1997-09-02 16 30 10-14 28 11-11 25 12-09 23 1998-01-06 20 02-03 17
WEEKLY;UNTIL=19971007T000000Z;WKST=SU;BYDAY=TU,TH 1997-09-02 04 09 11 16 18 23 25 30 10-02 .
WEEKLY;COUNT=10;WKST=SU;BYDAY=TU,TH 1997-09-02 04 09 11 16 18 23 25 30 10-02 .
WEEKLY;INTERVAL=2;UNTIL=19971224T000000Z;WKST=SU;BYDAY=MO,WE,FR 1997-09-01 03 05 15 17 19 29 10-01 03 13 15 17 27 29 31 11-10 12 14 24 26 28 12-08 10 12 22 .
WEEKLY;INTERVAL=2;COUNT=8;WKST=SU;BYDAY=TU,TH 1997-09-02 04 16 18 30 10-02 14 16 .
MONTHLY;COUNT=10;BYDAY=1FR 1997-09-05 10-03 11-07 12-05 1998-01-02 02-06 03-06 04-03 05-01 06-05 .
MONTHLY;UNTIL=19971224T000000Z;BYDAY=1FR 1997-09-05 10-03 11-07 12-05 .
MONTHLY;INTERVAL=2;COUNT=10;BYDAY=1SU,-1SU 1997-09-07 28 11-02 30 1998-01-04 25 03-01 29 05-03 31 .
MONTHLY;COUNT=6;BYDAY=-2MO 1997-09-22 10-20 11-17 12-22 1998-01-19 02-16 .
MONTHLY;BYMONTHDAY=-3 1997-09-28 10-29 11-28 12-29 1998-01-29 02-26
MONTHLY;COUNT=10;BYMONTHDAY=2,15 1997-09-02 15 10-02 15 11-02 15 12-02 15 1998-01-02 15 .
MONTHLY;COUNT=10;BYMONTHDAY=1,-1 1997-09-30 10-01 31 11-01 30 12-01 31 1998-01-01 31 02-01 .
MONTHLY;INTERVAL=18;COUNT=10;BYMONTHDAY=10,11,12,13,14,15 1997-09-10 11 12 13 14 15 1999-03-10 11 12 13 .
MONTHLY;INTERVAL=2;BYDAY=TU 1997-09-02 09 16 23 30 11-04 11 18 25 1998-01-06 13 20 27 03-03 10 17 24 31
YEARLY;COUNT=10;BYMONTH=6,7 1997-06-10 07-10 1998-06-10 07-10 1999-06-10 07-10 2000-06-10 07-10 2001-06-10 07-10 .
YEARLY;INTERVAL=2;COUNT=10;BYMONTH=1,2,3 1997-03-10 1999-01-10 02-10 03-10 2001-01-10 02-10 03-10 2003-01-10 02-10 03-10 .
YEARLY;INTERVAL=3;COUNT=10;BYYEARDAY=1,100,200 1997-01-01 04-10 07-19 2000-01-01 04-09 07-18 2003-01-01 04-10 07-19 2006-01-01 .
YEARLY;BYDAY=20MO 1997-05-19 1998-05-18 1999-05-17
YEARLY;BYWEEKNO=20;BYDAY=MO 1997-05-12 1998-05-11 1999-05-17
YEARLY;BYMONTH=3;BYDAY=TH 1997-03-13 20 27 1998-03-05 12 19 26 1999-03-04 11 18 25
YEARLY;BYDAY=TH;BYMONTH=6,7,8 1997-06-05 12 19 26 07-03 10 17 24 31 08-07 14 21 28 1998-06-04
MONTHLY;BYDAY=FR;BYMONTHDAY=13 1998-02-13 03-13 11-13 1999-08-13 2000-10-13
MONTHLY;BYDAY=SA;BYMONTHDAY=7,8,9,10,11,12,13 1997-09-13 10-11 11-08 12-13 1998-01-10 02-07 03-07 04-11 05-09 06-13
YEARLY;INTERVAL=4;BYMONTH=11;BYDAY=TU;BYMONTHDAY=2,3,4,5,6,7,8 1996-11-05 2000-11-07 2004-11-02
MONTHLY;COUNT=3;BYDAY=TU,WE,TH;BYSETPOS=3 1997-09-04 10-07 11-06 .
MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-2 1997-09-29 10-30 11-27 12-30 1998-01-29 02-26 03-30
WEEKLY;INTERVAL=2;COUNT=4;BYDAY=TU,SU;WKST=MO 1997-08-05 10 19 24 .
WEEKLY;INTERVAL=2;COUNT=4;BYDAY=TU,SU;WKST=SU 1997-08-05 17 19 31 .
MONTHLY;BYMONTHDAY=15,30;COUNT=5 2007-01-15 30 02-15 03-15 30 .`;

describe('the examples of RFC 5545', () => {
  const inNewYork = (rule: string, start: string, count: number) =>
    times(`FREQ=${rule}`, `${start}T09:00:00`, 'America/New_York', count).map((time) => time.slice(0, 16));

  test.each(EXAMPLES.trim().split('\n'))('%s', (line) => {
    const [rule = '', ...given] = line.split(' ');
    const days: string[] = [];
    for (const day of given) if (day !== '.') days.push((days.at(-1) ?? '').slice(0, 10 - day.length) + day);
    expect(inNewYork(rule, days[0] ?? '', given.length)).toEqual(days.map((day) => `${day}T09:00`));
  });

  test.each([
    ['DAILY;UNTIL=19971224T000000Z', '1997-09-02', 113, '1997-12-23T09:00'],
    ['YEARLY;UNTIL=20000131T140000Z;BYMONTH=1;BYDAY=SU,MO,TU,WE,TH,FR,SA', '1998-01-01', 93, '2000-01-31T09:00'],
    ['DAILY;UNTIL=20000131T140000Z;BYMONTH=1', '1998-01-01', 93, '2000-01-31T09:00'],
    // As the standard's errata correct it.
    ['HOURLY;INTERVAL=3;UNTIL=19970902T210000Z', '1997-09-02', 3, '1997-09-02T15:00'],
    ['MINUTELY;INTERVAL=15;COUNT=6', '1997-09-02', 6, '1997-09-02T10:15'],
    ['MINUTELY;INTERVAL=90;COUNT=4', '1997-09-02', 4, '1997-09-02T13:30'],
  ])('%s', (rule, start, count, last) => {
    const all = inNewYork(rule, start, 1000);
    expect([all.length, all.at(-1)]).toEqual([count, last]);
  });

  test('every 20 minutes from 9:00 to 16:40, written both ways', () => {
    const hours = 'BYHOUR=9,10,11,12,13,14,15,16';
    const daily = inNewYork(`DAILY;${hours};BYMINUTE=0,20,40`, '1997-09-02', 25);
    expect(daily.slice(-3)).toEqual(['1997-09-02T16:20', '1997-09-02T16:40', '1997-09-03T09:00']);
    expect(inNewYork(`MINUTELY;INTERVAL=20;${hours}`, '1997-09-02', 25)).toEqual(daily);
  });
});

describe('when the clocks change', () => {
  test.each([
    ['Europe/Berlin', '2027-03-27T02:30', '27T02:30:00+01:00 28T03:00:00+02:00 29T02:30:00+02:00'],
    ['Europe/Berlin', '2027-10-30T02:30', '30T02:30:00+02:00 31T02:30:00+02:00 01T02:30:00+01:00'],
    ['America/New_York', '2027-03-13T02:30', '13T02:30:00-05:00 14T03:00:00-04:00 15T02:30:00-04:00'],
    ['America/New_York', '2027-11-06T01:30', '06T01:30:00-04:00 07T01:30:00-04:00 08T01:30:00-05:00'],
    ['Australia/Lord_Howe', '2027-10-02T02:15', '02T02:15:00+10:30 03T02:30:00+11:00 04T02:15:00+11:00'],
    ['Australia/Lord_Howe', '2027-04-03T01:45', '03T01:45:00+11:00 04T01:45:00+11:00 05T01:45:00+10:30'],
    ['Europe/Berlin', '2027-03-28T02:30', '28T03:00:00+02:00 29T02:30:00+02:00 30T02:30:00+02:00'],
  ])('a daily time in %s from %s runs once a day', (zone, start, expected) => {
    expect(times('FREQ=DAILY;COUNT=3', start, zone, 9).map((time) => time.slice(8))).toEqual(expected.split(' '));
  });

  test('a rule follows the wall clock and runs once at an instant, while an interval counts elapsed time', () => {
    const clock = (...asked: Parameters<typeof times>) => times(...asked).map((time) => time.slice(11, 16));
    const [spring, autumn, zone] = ['2027-03-28T01:30', '2027-10-31T01:30', 'Europe/Berlin'];
    expect(clock('FREQ=MINUTELY;INTERVAL=30', spring, zone, 3)).toEqual(['01:30', '03:00', '03:30']);
    expect(clock('FREQ=HOURLY', autumn, zone, 3)).toEqual(['01:30', '02:30', '03:30']);
    expect(clock(undefined, autumn, zone, 3, { every_minutes: 60 })).toEqual(['01:30', '02:30', '02:30']);
    expect(clock(undefined, '2027-03-28T02:30', zone, 3)).toEqual(['03:00']);
  });
});

test.each([
  'RRULE:FREQ=WEEKLY;BYDAY=MO,FR',
  'rrule:freq=weekly;byday=mo,fr',
  '\uFEFF RRULE: FREQ=Weekly; BYDAY=FR, MO;\r\n',
  'RRULE:BYDAY=MO,FR,MO;FREQ=WEE\r\n KLY',
  'rrule: "RRULE:FREQ=WEEKLY;BYDAY=MO,FR"',
  "['RRULE:FREQ=WEEKLY;BYDAY=MO,FR'],",
  '\u200B`FREQ=WEEKLY;BYDAY=MO,FR`.',
  '“FREQ=WEEKLY\\;BYDAY=MO\\,FR”',
  '"DTSTART:20270101T070000\\r\\nRRULE:FREQ=WEEKLY;BYDAY=MO,FR\\n"',
])('%j is read as people paste it', (rule) => {
  expect(times(rule, ' 2027-01-01 07:00 ', 'europe/berlin', 2)).toEqual([
    '2027-01-01T07:00:00+01:00',
    '2027-01-04T07:00:00+01:00',
  ]);
});

test.each<[Partial<TimingInput> | string, string]>([
  ['FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=30', 'rule_never_occurs'],
  ['FREQ=SECONDLY;BYMONTH=4;BYMONTHDAY=31', 'rule_never_occurs'],
  ['FREQ=MINUTELY;INTERVAL=2;BYMINUTE=1', 'rule_never_occurs'],
  ['FREQ=DAILY;INTERVAL=7;BYDAY=MO', 'rule_never_occurs'],
  ['FREQ=MONTHLY;BYDAY=MO;BYSETPOS=6', 'rule_never_occurs'],
  ['FREQ=YEARLY;BYWEEKNO=1;BYMONTH=6', 'rule_never_occurs'],
  ['FREQ=DAILY;UNTIL=20261231', 'rule_never_occurs'],
  ['FREQ=SECONDLY', 'rule_too_frequent'],
  ['FREQ=SECONDLY;INTERVAL=59', 'rule_too_frequent'],
  ['FREQ=YEARLY;BYSECOND=0,30', 'rule_too_frequent'],
  ['', 'invalid_rule'],
  ['every day', 'invalid_rule'],
  ['FREQ=DAILY;INTERVAL=0', 'invalid_rule'],
  ['FREQ=DAILY;COUNT=2;UNTIL=20300101', 'invalid_rule'],
  ['FREQ=DAILY;UNTIL=20300230', 'invalid_rule'],
  ['FREQ=DAILY;BYHOUR=24', 'invalid_rule'],
  ['FREQ=DAILY;BYHOUR=1 2', 'invalid_rule'],
  ['FREQ=DAILY;FREQ=WEEKLY', 'invalid_rule'],
  ['FREQ=WEEKLY;BYDAY=2MO', 'invalid_rule'],
  ['FREQ=DAILY\nEXDATE:20270105T070000', 'invalid_rule'],
  ['DTSTART:20300131T0730\nRRULE:FREQ=DAILY', 'invalid_rule'],
  ['DTSTART:20300131\nDTSTART:20300201\nRRULE:FREQ=DAILY', 'invalid_rule'],
  ['DTSTART:20300230T073000\nRRULE:FREQ=DAILY', 'invalid_start'],
  ['DTSTART;TZID=Mars/Olympus:20300131T073000\nRRULE:FREQ=DAILY', 'unknown_time_zone'],
  [{ start: '2027-02-30T07:00' }, 'invalid_start'],
  [{ start: '2027-01-01T07:00+02:00' }, 'invalid_start'],
  [{ time_zone: 'Europe/Atlantis' }, 'unknown_time_zone'],
])('%j is refused as %s', (given, code) => {
  const timing = { start: '2027-01-01T07:00', ...(typeof given === 'string' ? { rrule: given } : given) };
  expect(() => settle(timing, 'UTC')).toThrow(expect.objectContaining({ code }));
});

test.each(['SUMMARY:Bins', 'RRULE:FREQ=WEEKLY', 'DTEND;TZID=Europe/Berlin:20300201T103000'])(
  'a further line, %s, is named as the fault',
  (line) => expect(() => times(`RRULE:FREQ=DAILY\n${line}`, '2027-01-01T07:00', 'UTC', 1)).toThrow('one RRULE line'),
);

test.each<[Partial<TimingInput>, string]>([
  [{}, 'Once, on 1 January 2027 at 07:00'],
  [{ every_minutes: 120 }, 'Every 2 hours, from 1 January 2027 at 07:00'],
  [{ rrule: 'FREQ=DAILY;BYHOUR=7,19;COUNT=17' }, 'Every day at 07:00 and 19:00, 17 times'],
  [{ rrule: 'FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR' }, 'Every weekday at 07:00'],
  [{ rrule: 'FREQ=WEEKLY;INTERVAL=2;UNTIL=20270601' }, 'Every 2 weeks on Friday at 07:00, until 1 June 2027'],
  [{ rrule: 'FREQ=MONTHLY;BYDAY=-1SU' }, 'Every month on the last Sunday at 07:00'],
  [{ rrule: 'FREQ=MONTHLY;BYMONTHDAY=-1,12,22' }, 'Every month on the 12th, 22nd and last day at 07:00'],
  [{ rrule: 'FREQ=YEARLY' }, 'Every year on the 1st of January at 07:00'],
  [{ rrule: 'FREQ=YEARLY;BYMONTHDAY=15' }, 'Every year on the 15th of each month at 07:00'],
  [{ rrule: 'FREQ=YEARLY;BYDAY=MO' }, 'Every year on each Monday at 07:00'],
  [{ rrule: 'FREQ=MONTHLY;BYDAY=MO,1FR' }, 'Every month on each Monday and the 1st Friday at 07:00'],
  [{ rrule: 'FREQ=MONTHLY;BYDAY=FR;BYMONTHDAY=13' }, 'Every month on Friday if it is the 13th at 07:00'],
  [{ rrule: 'FREQ=HOURLY' }, 'Every hour on the hour'],
])('%j reads “%s”', (given, words) => {
  expect(preview({ start: '2027-01-01T07:00', count: 1, ...given }, 'UTC').description).toBe(words);
});

test('random rules agree with another implementation, from the start and from any later time', () => {
  const some = (name: string, values: unknown[]) =>
    fc.option(
      fc.subarray(values, { minLength: 1 }).map((list) => `${name}=${list}`),
      { freq: 2 },
    );
  const days = some('BYDAY', ['MO', 'WE', 'SA', 'SU']);
  const monthDays = some('BYMONTHDAY', [1, 15, 31, -1]);
  const rules = fc.oneof(
    fc.tuple(fc.constantFrom('MINUTELY', 'HOURLY', 'DAILY'), days, some('BYHOUR', [7, 23])),
    fc.tuple(fc.constant('WEEKLY'), days, fc.constantFrom('WKST=SU', 'WKST=TH', null), some('BYMONTH', [2, 12])),
    fc.tuple(
      fc.constantFrom('MONTHLY', 'YEARLY'),
      days,
      monthDays,
      some('BYMONTH', [1, 12]),
      some('BYSETPOS', [1, -1]),
    ),
    fc.tuple(fc.constantFrom('MONTHLY', 'YEARLY'), some('BYDAY', ['1MO', '-2FR', '4SU']), some('BYMINUTE', [0, 45])),
    fc.tuple(fc.constant('YEARLY'), fc.constantFrom('BYWEEKNO=1', 'BYWEEKNO=20,-1'), fc.constant('BYDAY=MO,SU')),
  );
  fc.assert(
    fc.property(rules, fc.constantFrom(1, 1, 5), fc.integer({ min: 0, max: 1500 }), (parts, interval, day) => {
      const rrule = `FREQ=${parts.filter(Boolean).join(';')};INTERVAL=${interval}`;
      const start = new Date(Date.UTC(2026, 0, day, 7, 30)).toISOString().slice(0, 19);
      const timing = { rrule, start, time_zone: 'UTC' };
      const ours = [...timesOf(timing).take(6)];
      fc.pre(ours.length === 6);
      const other = new RRuleTemporal({ rruleString: `DTSTART:${start.replace(/[-:]/g, '')}Z\nRRULE:${rrule}` });
      expect(ours, rrule).toEqual(other.all((_, index) => index < 6).map((time) => time.epochMilliseconds));
      expect([...timesOf(timing, ours[3]).take(2)], rrule).toEqual(ours.slice(4));
    }),
    { seed: 5545, numRuns: 300 },
  );
});

test.each([
  ['DTSTART;TZID=America/New_York:20300131T073000\r\nRRULE:FREQ=DAILY\r\n', '07:30', 'America/New_York'],
  ['rrule:freq=daily dtstart;value=date-time;tzid="asia/tokyo":20300131t073000', '07:30', 'Asia/Tokyo'],
  ['DTSTART:20300131T073000ZRRULE:FREQ=DAILY', '07:30', 'UTC'],
  ['FREQ=DAILY;DTSTART=20300131T073000', '07:30', 'Europe/Berlin'],
  ['DTSTART;VALUE=DATE:20300131\nRRULE:FREQ=DAILY', '09:15', 'Europe/Berlin'],
])('a pasted start counts: %j', (rrule, time, time_zone) => {
  const start = `2030-01-31T${time}:00`;
  expect(settle({ rrule, start: '2027-01-01T09:15' }, 'Europe/Berlin')).toEqual({
    rrule: 'FREQ=DAILY',
    start,
    time_zone,
  });
});
