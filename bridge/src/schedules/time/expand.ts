// Expands a rule on the wall clock, which is counted like UTC: in milliseconds, with no clock changes.
import type { Frequency, Rule } from './rule.ts';

const SECOND = 1000;
export const MINUTE = 60 * SECOND;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;
/** Every search ends here, so a rule that never occurs costs a known amount. */
export const END_OF_TIME = Date.UTC(2200, 0);
const WITHIN_A_DAY: Partial<Record<Frequency, number>> = { SECONDLY: SECOND, MINUTELY: MINUTE, HOURLY: HOUR };

const modulo = (value: number, by: number) => ((value % by) + by) % by;
const dayOf = (time: number) => Math.floor(time / DAY);
const firstDayOf = (year: number, month = 0) => Date.UTC(year, month) / DAY;
const weekdayOf = (day: number) => modulo(day + 4, 7);
const weekStartOf = (day: number, { WKST }: Rule) => day - modulo(weekdayOf(day) - WKST, 7);
/** Whether the list names this one of `length`, counting from either end. */
const names = (list: number[], index: number, length: number) =>
  list.includes(index + 1) || list.includes(index - length);

/** Week 1 is the first with four days in the year, so it holds 4 January. */
const firstWeekOf = (year: number, rule: Rule) => weekStartOf(firstDayOf(year) + 3, rule);

function isInWeeks(day: number, weeks: number[], rule: Rule): boolean {
  const start = weekStartOf(day, rule);
  const year = new Date((start + 3) * DAY).getUTCFullYear();
  const first = firstWeekOf(year, rule);
  return names(weeks, (start - first) / 7, (firstWeekOf(year + 1, rule) - first) / 7);
}

function isWanted(day: number, rule: Rule): boolean {
  const { FREQ, BYMONTH, BYMONTHDAY, BYYEARDAY, BYWEEKNO, BYDAY } = rule;
  const date = new Date(day * DAY);
  const [year, month] = [date.getUTCFullYear(), date.getUTCMonth()];
  if (BYMONTH && !BYMONTH.includes(month + 1)) return false;
  const [monthStart, monthEnd] = [firstDayOf(year, month), firstDayOf(year, month + 1)];
  if (BYMONTHDAY && !names(BYMONTHDAY, day - monthStart, monthEnd - monthStart)) return false;
  const [yearStart, yearEnd] = [firstDayOf(year), firstDayOf(year + 1)];
  if (BYYEARDAY && !names(BYYEARDAY, day - yearStart, yearEnd - yearStart)) return false;
  const [start, end] = FREQ === 'MONTHLY' || BYMONTH ? [monthStart, monthEnd] : [yearStart, yearEnd];
  const places = [0, Math.floor((day - start) / 7) + 1, -Math.ceil((end - day) / 7)];
  const today = weekdayOf(day);
  if (BYDAY && !BYDAY.some(({ weekday, nth }) => weekday === today && places.includes(nth))) return false;
  return !BYWEEKNO || isInWeeks(day, BYWEEKNO, rule);
}

/** The times within a day, hour or minute that the rule's shorter parts name. */
function timesWithin(span: number, { BYHOUR = [], BYMINUTE = [], BYSECOND = [] }: Rule): number[] {
  const parts = [BYHOUR.map((n) => n * HOUR), BYMINUTE.map((n) => n * MINUTE), BYSECOND.map((n) => n * SECOND)];
  return parts
    .slice([DAY, HOUR, MINUTE, SECOND].indexOf(span))
    .reduce((times, part) => times.flatMap((time) => part.map((more) => time + more)), [0]);
}

/** The indexes that BYSETPOS picks from a set of this size, in order. */
function picked(positions: number[], size: number): number[] {
  const indexes = positions.filter((at) => Math.abs(at) <= size).map((at) => (at > 0 ? at - 1 : size + at));
  return [...new Set(indexes)].sort((a, b) => a - b);
}

/** The first day of the nth day, week, month or year from the start's. */
function periodStart(rule: Rule, start: Date, nth: number): number {
  const [year, day] = [start.getUTCFullYear(), dayOf(start.getTime())];
  if (rule.FREQ === 'DAILY') return day + nth;
  if (rule.FREQ === 'WEEKLY') return weekStartOf(day, rule) + 7 * nth;
  if (rule.FREQ === 'MONTHLY') return firstDayOf(year, start.getUTCMonth() + nth);
  return rule.BYWEEKNO ? firstWeekOf(year + nth, rule) : firstDayOf(year + nth);
}

function* byPeriod(rule: Rule, start: Date, from: number): Generator<number> {
  const { FREQ, INTERVAL, BYSETPOS } = rule;
  const times = timesWithin(DAY, rule);
  const longest = { WEEKLY: 7, MONTHLY: 31, YEARLY: 366 }[FREQ as string] ?? 1;
  // One period early, since a year's last week can end in the next.
  const passed = Math.floor((from - start.getTime()) / (longest * DAY) / INTERVAL) - 1;
  for (
    let nth = Math.max(passed * INTERVAL, INTERVAL > 1 ? 0 : -1);
    periodStart(rule, start, nth) * DAY < END_OF_TIME;
    nth += INTERVAL
  ) {
    const days: number[] = [];
    const end = periodStart(rule, start, nth + 1);
    for (let day = periodStart(rule, start, nth); day < end; day++) if (isWanted(day, rule)) days.push(day * DAY);
    if (BYSETPOS) {
      for (const index of picked(BYSETPOS, days.length * times.length)) {
        yield (days[Math.floor(index / times.length)] ?? 0) + (times[index % times.length] ?? 0);
      }
    } else {
      for (const day of days) if (day + DAY > from) for (const time of times) yield day + time;
    }
  }
}

function* byDay(rule: Rule, unit: number, start: number, from: number): Generator<number> {
  const { INTERVAL, BYHOUR, BYMINUTE, BYSECOND, BYSETPOS } = rule;
  const all = timesWithin(unit, rule);
  const within = BYSETPOS ? picked(BYSETPOS, all.length).map((index) => all[index] ?? 0) : all;
  const allows = (list: number[] | undefined, part: number, time: number) =>
    !list || part < unit || list.includes(Math.floor(time / part) % 60);
  const step = INTERVAL * unit;
  // Days whose first step falls at the same time have the same times.
  const timesByPhase = new Map<number, number[]>();
  for (let day = dayOf(from); day * DAY < END_OF_TIME; day++) {
    const phase = modulo(start - modulo(start, unit) - day * DAY, step);
    if (phase >= DAY || !isWanted(day, rule)) continue;
    const times = timesByPhase.get(phase) ?? [];
    if (!timesByPhase.has(phase)) {
      for (let time = phase; time < DAY; time += step) {
        if (!allows(BYHOUR, HOUR, time) || !allows(BYMINUTE, MINUTE, time) || !allows(BYSECOND, SECOND, time)) continue;
        times.push(...within.map((more) => time + more));
      }
      timesByPhase.set(phase, times);
    }
    for (const time of times) yield day * DAY + time;
  }
}

/** An anchored rule's times from `from` on, in order. COUNT and UNTIL are the caller's to apply. */
export function wallTimes(rule: Rule, start: number, from = start): IteratorObject<number> {
  const earliest = Math.max(start, from);
  const unit = WITHIN_A_DAY[rule.FREQ];
  const times = unit ? byDay(rule, unit, start, earliest) : byPeriod(rule, new Date(start), earliest);
  return times.filter((time) => time >= earliest);
}
