import { Refusal } from '../../contract/refusal.ts';

const FREQUENCIES = ['SECONDLY', 'MINUTELY', 'HOURLY', 'DAILY', 'WEEKLY', 'MONTHLY', 'YEARLY'] as const;
export type Frequency = (typeof FREQUENCIES)[number];

/** In the order of `Date.getUTCDay`. */
const WEEKDAYS = ['SU', 'MO', 'TU', 'WE', 'TH', 'FR', 'SA'];
const MAX_WHOLE = 100_000;
/** A list whose least is negative counts from the end, and has no zero. */
const LISTS = {
  BYSECOND: [0, 59],
  BYMINUTE: [0, 59],
  BYHOUR: [0, 23],
  BYMONTHDAY: [-31, 31],
  BYYEARDAY: [-366, 366],
  BYWEEKNO: [-53, 53],
  BYMONTH: [1, 12],
  BYSETPOS: [-366, 366],
} as const;

/** An RFC 5545 recurrence rule, under the standard's own names. Lists are sorted and have no repeats. */
export interface Rule extends Partial<Record<keyof typeof LISTS, number[]>> {
  FREQ: Frequency;
  INTERVAL: number;
  WKST: number;
  COUNT?: number;
  /** `time` is in UTC or on the wall clock. */
  UNTIL?: { time: number; utc: boolean };
  /** An `nth` of 0 means each. */
  BYDAY?: { weekday: number; nth: number }[];
}

const invalid = (why: string) => new Refusal(400, 'invalid_rule', `This rule cannot be used: ${why}.`);

const DTSTART = /DTSTART(?:;VALUE=DATE(?:-TIME)?|;TZID=([^:;]+))*[:=](\d{8})(?:T(\d{6})(Z)?)?(?![\dT])/;
/** What surrounds a rule in a document, in YAML or in code: spaces, invisible marks, quotes, brackets and escapes. */
const WRAPPING = /\\[RN]|[\s\p{Cf}"'`\u201c\u201d\u2018\u2019[\]\\]/gu;

/** Takes away what pasting adds, and gives what a DTSTART line says apart from the rule. */
export function readPasted(text: string) {
  // Without its space, BYHOUR=1 2 would mean noon.
  if (/\d \d/.test(text)) throw invalid('it has a space between two numbers. Separate a list with commas');
  const tidy = text.toUpperCase().replace(WRAPPING, '').replace(/[.,]$/, '');
  const [line = '', zone, date, time, utc] = DTSTART.exec(tidy) ?? [];
  const rest = tidy.replace(line, '');
  if (rest.includes('DTSTART')) throw invalid('give one DTSTART, such as DTSTART;TZID=Europe/Berlin:20300131T073000');
  const [other] = /EXDATE|RDATE|EXRULE/.exec(rest) ?? [];
  if (other) throw invalid(`${other} is not supported here. Paste only the RRULE and DTSTART lines`);
  const bare = rest.replace(/^[;,]*(?:RRULE:)+/, '');
  if (/[A-Z]:/.test(bare)) throw invalid('paste one RRULE line, such as RRULE:FREQ=DAILY, and at most its DTSTART');
  return { rrule: bare.split(';').filter(Boolean).join(';'), date, time, zone: utc ? 'UTC' : zone };
}

function whole(name: string, text: string, least: number, most: number): number {
  const value = Number(text);
  if (/^[+-]?\d+$/.test(text) && value >= least && value <= most && (least >= 0 || value !== 0)) return value;
  throw invalid(`${name} takes whole numbers from ${least} to ${most}${least < 0 ? ', except 0' : ''}`);
}

function weekdayOf(name: string, text: string): number {
  if (!WEEKDAYS.includes(text)) throw invalid(`${name} takes days such as MO or FR`);
  return WEEKDAYS.indexOf(text);
}

function untilOf(text: string): NonNullable<Rule['UNTIL']> {
  const [, year, month, day, hour = '23', minute = '59', second = '59', utc] =
    /^(\d{4})(\d\d)(\d\d)(?:T(\d\d)(\d\d)(\d\d)(Z)?)?$/.exec(text) ?? [];
  const iso = `${year}-${month}-${day}T${hour}:${minute}:${second}.000Z`;
  // Date would turn 30 February into a day in March.
  if (new Date(iso).toJSON() !== iso) throw invalid('UNTIL takes a date such as 20301231 or 20301231T170000Z');
  return { time: Date.parse(iso), utc: !!utc };
}

function partOf(name: string, value: string): unknown {
  const items = [...new Set(value.split(','))];
  switch (name) {
    case 'FREQ':
      if (!FREQUENCIES.includes(value as Frequency)) throw invalid('FREQ takes a word such as DAILY or WEEKLY');
      return value;
    case 'INTERVAL':
    case 'COUNT':
      return whole(name, value, 1, MAX_WHOLE);
    case 'UNTIL':
      return untilOf(value);
    case 'WKST':
      return weekdayOf(name, value);
    case 'BYDAY':
      return items.map((item) => ({
        weekday: weekdayOf(name, item.slice(-2)),
        nth: item.length > 2 ? whole('the number before a day', item.slice(0, -2), -53, 53) : 0,
      }));
  }
  if (!Object.hasOwn(LISTS, name)) throw invalid(`“${name.slice(0, 30)}” is not a part of an RFC 5545 rule`);
  const [least, most] = LISTS[name as keyof typeof LISTS];
  return [...new Set(items.map((item) => whole(name, item, least, most)))].sort((a, b) => a - b);
}

function checkCombination({ FREQ, COUNT, UNTIL, BYDAY, BYWEEKNO, BYYEARDAY, BYMONTHDAY }: Rule): void {
  if (!FREQ) throw invalid('it needs a FREQ, as in FREQ=DAILY');
  if (COUNT && UNTIL) throw invalid('give COUNT or UNTIL, not both');
  if (BYWEEKNO && FREQ !== 'YEARLY') throw invalid('BYWEEKNO needs FREQ=YEARLY');
  if (BYYEARDAY && ['DAILY', 'WEEKLY', 'MONTHLY'].includes(FREQ)) throw invalid(`BYYEARDAY does not go with ${FREQ}`);
  if (BYMONTHDAY && FREQ === 'WEEKLY') throw invalid('BYMONTHDAY does not go with WEEKLY');
  if (BYDAY?.some(({ nth }) => nth) && (BYWEEKNO || !['MONTHLY', 'YEARLY'].includes(FREQ))) {
    throw invalid('a numbered day such as 2MO needs MONTHLY, or YEARLY without BYWEEKNO');
  }
}

/** Reads a tidy rule. */
export function parseRule(text: string): Rule {
  const parts: Record<string, unknown> = {};
  for (const part of text ? text.split(';') : []) {
    const [name = '', ...value] = part.split('=');
    if (Object.hasOwn(parts, name)) throw invalid(`${name} is given twice`);
    parts[name] = partOf(name, value.join('='));
  }
  const rule = { INTERVAL: 1, WKST: WEEKDAYS.indexOf('MO'), ...parts } as Rule;
  checkCombination(rule);
  return rule;
}

/** Fills in what a rule leaves to its start, such as the weekday and the time of day. */
export function anchored(rule: Rule, wallStart: number): Rule {
  const start = new Date(wallStart);
  const isLongerThan = (other: Frequency) => FREQUENCIES.indexOf(rule.FREQ) > FREQUENCIES.indexOf(other);
  const implied: Partial<Rule> = {};
  if (isLongerThan('SECONDLY')) implied.BYSECOND = [start.getUTCSeconds()];
  if (isLongerThan('MINUTELY')) implied.BYMINUTE = [start.getUTCMinutes()];
  if (isLongerThan('HOURLY')) implied.BYHOUR = [start.getUTCHours()];
  if (isLongerThan('DAILY') && !rule.BYDAY && !rule.BYMONTHDAY && !rule.BYYEARDAY) {
    if (rule.FREQ === 'WEEKLY' || rule.BYWEEKNO) implied.BYDAY = [{ weekday: start.getUTCDay(), nth: 0 }];
    else implied.BYMONTHDAY = [start.getUTCDate()];
    if (rule.FREQ === 'YEARLY' && !rule.BYWEEKNO) implied.BYMONTH = [start.getUTCMonth() + 1];
  }
  return { ...implied, ...rule };
}
