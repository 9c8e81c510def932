import { Temporal } from 'temporal-polyfill';
import { Refusal } from '../../contract/refusal.ts';
import type { Timing, TimingInput } from '../../contract/schedules.ts';
import { END_OF_TIME, MINUTE, wallTimes } from './expand.ts';
import { anchored, parseRule, type Rule, readPasted } from './rule.ts';

const EARLIEST_YEAR = 1970;
/** How many of a rule's first times are checked for crowding. */
const SAMPLE = 200;

const zoned = (instant: number, zone: string) =>
  Temporal.Instant.fromEpochMilliseconds(instant).toZonedDateTimeISO(zone);

export const wallOf = (instant: number, zone: string) => instant + zoned(instant, zone).offsetNanoseconds / 1e6;
export const wallStartOf = ({ start }: Timing) => Date.parse(`${start}Z`);
export const withOffset = (instant: number, zone: string) => zoned(instant, zone).toString({ timeZoneName: 'never' });

/** A time that comes twice is its first; one that the clocks skip is the moment at which they jump. */
function instantOf(wall: number, zone: string): number {
  const time = zoned(wall, 'UTC').toPlainDateTime().toZonedDateTime(zone, { disambiguation: 'earlier' });
  const exists = wallOf(time.epochMilliseconds, zone) === wall;
  return (exists ? time : (time.getTimeZoneTransition('next') ?? time)).epochMilliseconds;
}

export const ruleOf = (timing: Timing): Rule | undefined =>
  timing.rrule === undefined ? undefined : anchored(parseRule(timing.rrule), wallStartOf(timing));

function* ruleTimes(rule: Rule, start: number, zone: string, after: number): Generator<number> {
  const { COUNT, UNTIL } = rule;
  const from = after < 0 ? start : wallOf(after, zone);
  const until = UNTIL ? (UNTIL.utc ? UNTIL.time : instantOf(UNTIL.time, zone)) : END_OF_TIME;
  let previous = after;
  for (const wall of COUNT ? wallTimes(rule, start).take(COUNT) : wallTimes(rule, start, from)) {
    if (wall < from) continue;
    const instant = instantOf(wall, zone);
    if (instant > until) return;
    // The times in a gap all land on one instant.
    if (instant > previous) yield instant;
    previous = Math.max(previous, instant);
  }
}

/** The instants later than `after`, in order. */
export function* timesOf(timing: Timing, after = Number.NEGATIVE_INFINITY): Generator<number> {
  const rule = ruleOf(timing);
  if (rule) return yield* ruleTimes(rule, wallStartOf(timing), timing.time_zone, after);
  const first = instantOf(wallStartOf(timing), timing.time_zone);
  if (first > after) yield first;
  if (!timing.every_minutes) return;
  const step = timing.every_minutes * MINUTE;
  const steps = Math.max(0, Math.floor((after - first) / step)) + 1;
  for (let time = first + steps * step; time < END_OF_TIME; time += step) yield time;
}

export function nextTime(timing: Timing, after: number): number | null {
  const [next = null] = timesOf(timing, after);
  return next;
}

function zoneOf(name: string): string {
  try {
    return zoned(0, name.trim()).timeZoneId;
  } catch {
    throw new Refusal(400, 'unknown_time_zone', 'That time zone is not known. Use a name such as Europe/Berlin.');
  }
}

function startOf(text: string): string {
  try {
    // Temporal would drop an offset without a word.
    if (/[T ].*[-+Z[]/i.test(text.trim())) throw new RangeError();
    const start = Temporal.PlainDateTime.from(text.trim());
    if (start.year < EARLIEST_YEAR || start.year >= new Date(END_OF_TIME).getUTCFullYear()) throw new RangeError();
    return start.toString({ smallestUnit: 'second' });
  } catch {
    const message =
      'The start must be a local date and time from 1970 to 2199 with no offset, such as 2030-01-31T07:30.';
    throw new Refusal(400, 'invalid_start', message);
  }
}

function checkRule(rule: Rule, timing: Timing): void {
  let previous = Number.NEGATIVE_INFINITY;
  for (const wall of wallTimes(rule, wallStartOf(timing)).take(SAMPLE)) {
    if (wall - previous < MINUTE)
      throw new Refusal(400, 'rule_too_frequent', 'A schedule can run once a minute at most.');
    previous = wall;
  }
  if (!Number.isFinite(previous) || timesOf(timing).next().done) {
    throw new Refusal(400, 'rule_never_occurs', 'This rule never occurs. Check its days, and when it ends.');
  }
}

/** Checks a timing as a person gave it, and puts it in its stored form. What a pasted DTSTART says wins. */
export function settle({ start, time_zone, rrule, every_minutes }: TimingInput, homeZone: string): Timing {
  if (rrule !== undefined && every_minutes) {
    throw new Refusal(400, 'invalid_request', 'Give a rule or an interval, not both.');
  }
  const pasted = rrule === undefined ? undefined : readPasted(rrule);
  const timeOfDay = () => startOf(start).slice(-8).replaceAll(':', '');
  const timing: Timing = {
    start: startOf(pasted?.date ? `${pasted.date}T${pasted.time ?? timeOfDay()}` : start),
    time_zone: zoneOf(pasted?.zone ?? time_zone ?? homeZone),
    ...(pasted && { rrule: pasted.rrule }),
    ...(every_minutes && { every_minutes }),
  };
  const rule = ruleOf(timing);
  if (rule) checkRule(rule, timing);
  return timing;
}
