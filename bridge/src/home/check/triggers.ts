// When a trigger would have fired, by the rules of Home Assistant's own state, numeric and time triggers.
import type { Period } from '../../figures/periods.ts';
import { type Config, isConfig, listed } from '../model/config.ts';
import type { Pieces } from '../recorded.ts';
import { localTime } from '../results.ts';

/** Says, as the end of a sentence, why a trigger cannot be replayed. */
export class CannotReplay extends Error {}

const MINUTE = 60_000;
const UNIT_MS = { days: 1440 * MINUTE, hours: 60 * MINUTE, minutes: MINUTE, seconds: 1000, milliseconds: 1 };

const same = (one: unknown, other: unknown) => one === other || JSON.stringify(one) === JSON.stringify(other);

function holdOf({ for: given = 0 }: Config): number {
  const [hours, minutes, seconds] = String(given).split(':');
  const parts: Config = isConfig(given) ? given : minutes ? { hours, minutes, seconds } : { seconds: given };
  const total = Object.entries(UNIT_MS).reduce((sum, [unit, ms]) => sum + Number(parts[unit] ?? 0) * ms, 0);
  if (Number.isNaN(total)) throw new CannotReplay('its duration is a template');
  return total;
}

/** If a step from one value to the next sets a trigger off, what must then stay true for its duration. */
type Rule = (old: unknown, value: unknown) => ((later: unknown) => boolean) | false;

/** Counts the steps whose rule holds for `hold` ms, all of them in the past. */
async function countHeld(pieces: Pieces, rule: Rule, hold: number, end: number): Promise<number> {
  let waiting: { due: number; holds: (later: unknown) => boolean }[] = [];
  let count = 0;
  let last: { value: unknown } | undefined;
  for await (const samples of pieces) {
    for (const sample of samples) {
      const { at, value } = sample;
      for (; (waiting[0]?.due ?? Infinity) <= at; count++) waiting.shift();
      if (waiting.length && !same(last?.value, value)) waiting = waiting.filter(({ holds }) => holds(value));
      const holds = last && rule(last.value, value);
      if (holds) waiting.push({ due: at + hold, holds });
      last = sample;
    }
  }
  return count + waiting.filter(({ due }) => due <= end).length;
}

function matcher(wanted: unknown, unwanted: unknown): (value: unknown) => boolean {
  const among = (values: unknown, value: unknown) => values === '*' || listed(values).some((each) => same(each, value));
  if (wanted != null) return (value) => among(wanted, value);
  return (value) => !among(unwanted, value);
}

export function countStateChanges(trigger: Config, pieces: Pieces, end: number): Promise<number> {
  const [from, to] = [matcher(trigger.from, trigger.not_from), matcher(trigger.to, trigger.not_to)];
  // With none of these, even a change of attributes fires it.
  const needsChange = ['from', 'to', 'not_from', 'not_to', 'attribute'].some((key) => key in trigger);
  const leaves = 'from' in trigger && !('to' in trigger);
  const rule: Rule = (old, value) =>
    from(old) &&
    to(value) &&
    !(needsChange && same(old, value)) &&
    ((later) => (leaves ? !same(later, old) : same(later, value)));
  return countHeld(pieces, rule, holdOf(trigger), end);
}

export function countCrossings(trigger: Config, pieces: Pieces, end: number): Promise<number> {
  if (trigger.value_template) throw new CannotReplay('its value is a template');
  const [above, below] = [Number(trigger.above ?? -Infinity), Number(trigger.below ?? Infinity)];
  if (Number.isNaN(above) || Number.isNaN(below)) throw new CannotReplay('its limit is another entity');
  const isInside = (value: unknown) => value != null && Number(value) > above && Number(value) < below;
  return countHeld(pieces, (old, value) => isInside(value) && !isInside(old) && isInside, holdOf(trigger), end);
}

/** Counts the seconds of a period that `secondsIn` picks from each minute, given as a UTC date that reads as local. */
function countOnClock({ start, end }: Period, timeZone: string, secondsIn: (minute: Date) => number[]): number {
  let count = 0;
  let shift: number | undefined;
  for (let minute = start - (start % MINUTE); minute < end; minute += MINUTE) {
    // Clocks change only on a quarter of an hour.
    if (shift === undefined || minute % (15 * MINUTE) === 0) {
      shift = Date.parse(`${localTime(minute, timeZone).slice(0, 19)}Z`) - minute;
    }
    const times = secondsIn(new Date(minute + shift)).map((second) => minute + second * 1000);
    count += times.filter((time) => time >= start && time < end).length;
  }
  return count;
}

const WEEKDAYS = ['sun', 'mon', 'tue', 'wed', 'thu', 'fri', 'sat'];

export function countTimes(trigger: Config, period: Period, timeZone: string): number {
  const times = listed(trigger.at).map((at) => {
    if (!/^\d\d?:\d\d?(?::\d\d?)?$/.test(String(at))) throw new CannotReplay('its time is an entity or a template');
    return String(at).split(':').map(Number);
  });
  const days = listed(trigger.weekday ?? WEEKDAYS);
  return countOnClock(period, timeZone, (clock) =>
    times
      .filter(([hour, minute]) => hour === clock.getUTCHours() && minute === clock.getUTCMinutes())
      .filter(() => days.includes(WEEKDAYS[clock.getUTCDay()]))
      .map(([, , second = 0]) => second),
  );
}

function fits(pattern: unknown, value: number): boolean {
  const text = String(pattern ?? '*');
  return text === '*' || (text.startsWith('/') ? value % Number(text.slice(1)) === 0 : value === Number(text));
}

export function countPattern(trigger: Config, period: Period, timeZone: string): number {
  const minutes = trigger.minutes ?? (trigger.hours == null ? '*' : 0);
  const pattern = trigger.seconds ?? 0;
  const seconds = Array.from({ length: 60 }, (_, second) => second).filter((second) => fits(pattern, second));
  return countOnClock(period, timeZone, (clock) =>
    fits(trigger.hours, clock.getUTCHours()) && fits(minutes, clock.getUTCMinutes()) ? seconds : [],
  );
}
