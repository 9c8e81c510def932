import type { Timing } from '../../contract/schedules.ts';
import type { Frequency, Rule } from './rule.ts';
import { ruleOf, wallOf, wallStartOf } from './timing.ts';

const UNITS: Record<Frequency, string> = {
  SECONDLY: 'second',
  MINUTELY: 'minute',
  HOURLY: 'hour',
  DAILY: 'day',
  WEEKLY: 'week',
  MONTHLY: 'month',
  YEARLY: 'year',
};
const DAYS = 'Sunday Monday Tuesday Wednesday Thursday Friday Saturday'.split(' ');
const MONTHS = 'January February March April May June July August September October November December'.split(' ');
const MOST_TIMES_LISTED = 8;

const listed = (words: unknown[]) =>
  words.length > 1 ? `${words.slice(0, -1).join(', ')} and ${words.at(-1)}` : String(words[0]);
const every = (count: number, unit: string) => (count === 1 ? `Every ${unit}` : `Every ${count} ${unit}s`);
const twoDigits = (value: number) => String(value).padStart(2, '0');

function ordinal(nth: number): string {
  if (nth < 0) return nth === -1 ? 'last' : `${ordinal(-nth)} to last`;
  const isTeen = Math.floor(nth / 10) % 10 === 1;
  return `${nth}${(!isTeen && ['th', 'st', 'nd', 'rd'][nth % 10]) || 'th'}`;
}

const ordinals = (list: number[]) => listed([...list.filter((n) => n > 0), ...list.filter((n) => n < 0)].map(ordinal));

function dateOf(wall: number): string {
  const date = new Date(wall);
  return `${date.getUTCDate()} ${MONTHS[date.getUTCMonth()]} ${date.getUTCFullYear()}`;
}

const momentOf = (wall: number) => `${dateOf(wall)} at ${new Date(wall).toISOString().slice(11, 16)}`;

function weekdaysOf(days: NonNullable<Rule['BYDAY']>, eachWeek: boolean): string {
  const each = eachWeek ? 'each ' : '';
  const named = days.map(({ weekday, nth }) => `${nth ? `the ${ordinal(nth)} ` : each}${DAYS[weekday]}`);
  const isWorkingWeek = named.length === 5 && DAYS.slice(1, 6).every((day) => named.includes(each + day));
  return isWorkingWeek ? 'weekdays' : listed(named);
}

function timesOfDay({ FREQ, BYHOUR, BYMINUTE }: Rule): string {
  const times = (BYHOUR ?? []).flatMap((hour) => (BYMINUTE ?? []).map((min) => `${twoDigits(hour)}:${twoDigits(min)}`));
  if (times.length > 0 && times.length <= MOST_TIMES_LISTED) return `at ${listed(times)}`;
  const onTheHour = FREQ === 'HOURLY' && String(BYMINUTE) === '0';
  const minutes = BYMINUTE && (onTheHour ? 'on the hour' : `at minute ${listed(BYMINUTE)}`);
  return [minutes, BYHOUR && `in the hours from ${listed(BYHOUR.map((hour) => `${twoDigits(hour)}:00`))}`]
    .filter(Boolean)
    .join(' ');
}

function ruleInWords(rule: Rule, zone: string): string {
  const { FREQ, INTERVAL, BYDAY, BYMONTHDAY, BYYEARDAY, BYWEEKNO, BYMONTH, BYSETPOS, COUNT, UNTIL } = rule;
  // "Every year on Monday" would read as one run a year.
  const eachWeek = ['MONTHLY', 'YEARLY'].includes(FREQ) && !(BYMONTHDAY || BYYEARDAY || BYWEEKNO);
  const eachMonth = FREQ === 'YEARLY' && BYMONTHDAY && !(BYMONTH || BYYEARDAY || BYWEEKNO);
  const when = [
    every(INTERVAL, UNITS[FREQ]),
    BYDAY && `on ${weekdaysOf(BYDAY, eachWeek)}`,
    BYMONTHDAY &&
      `${BYDAY ? 'if it is' : 'on'} the ${ordinals(BYMONTHDAY)}${BYMONTHDAY.some((n) => n < 0) ? ' day' : ''}`,
    eachMonth && 'of each month',
    BYMONTH && `${BYMONTHDAY ? 'of' : 'in'} ${listed(BYMONTH.map((month) => MONTHS[month - 1]))}`,
    BYYEARDAY && `on the ${ordinals(BYYEARDAY)} day of the year`,
    BYWEEKNO && `in the ${ordinals(BYWEEKNO)} week`,
    timesOfDay(rule),
  ];
  const limits = [
    BYSETPOS && `only the ${ordinals(BYSETPOS)} of those in the ${UNITS[FREQ]}`,
    COUNT && (COUNT === 1 ? 'once' : `${COUNT} times`),
    UNTIL && `until ${dateOf(UNTIL.utc ? wallOf(UNTIL.time, zone) : UNTIL.time)}`,
  ];
  const phrase = when
    .filter(Boolean)
    .join(' ')
    .replace(/^Every (?:day|week) on weekdays/, 'Every weekday');
  return [phrase, ...limits].filter(Boolean).join(', ');
}

export function inWords(timing: Timing): string {
  const rule = ruleOf(timing);
  if (rule) return ruleInWords(rule, timing.time_zone);
  const start = momentOf(wallStartOf(timing));
  const minutes = timing.every_minutes;
  if (!minutes) return `Once, on ${start}`;
  return `${minutes % 60 ? every(minutes, 'minute') : every(minutes / 60, 'hour')}, from ${start}`;
}
