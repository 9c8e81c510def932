// Boils an entity's history down to what answers most questions, in memory that does not grow with its length.
import { Mean } from '../../figures/mean.ts';
import type { Pieces, Sample } from '../recorded.ts';
import { compact, localTime } from '../results.ts';
import { rounded } from './tool.ts';

type Point = Sample<string>;

const NO_READING = new Set(['unavailable', 'unknown', '']);
const TREND_STEPS = 12;
const MAX_STATES = 10;
const MAX_COUNTED_STATES = 1000;
const LAST_CHANGES = 10;

const shownMean = ({ value }: Mean) => (value === null ? null : rounded(value));

/** Means are weighted by time, since a sensor reports more often while it changes. */
function numbersFrom(start: number, end: number, isBearing: boolean) {
  const step = (end - start) / TREND_STEPS;
  const mean = new Mean(isBearing);
  const trend = Array.from({ length: TREND_STEPS }, () => new Mean(isBearing));
  let seen: { first: number; last: number; min: Sample<number>; max: Sample<number> } | undefined;
  return {
    add(value: number, at: number, until: number) {
      seen ??= { first: value, last: value, min: { value, at }, max: { value, at } };
      seen.last = value;
      if (value < seen.min.value) seen.min = { value, at };
      if (value > seen.max.value) seen.max = { value, at };
      mean.add(value, until - at);
      for (let index = Math.floor((at - start) / step); index < TREND_STEPS; index++) {
        const from = start + index * step;
        if (from >= until) break;
        trend[index]?.add(value, Math.max(0, Math.min(until, from + step) - Math.max(at, from)));
      }
    },
    shown: (timeZone: string) =>
      seen && {
        ...seen,
        min: { ...seen.min, at: localTime(seen.min.at, timeZone) },
        max: { ...seen.max, at: localTime(seen.max.at, timeZone) },
        mean: shownMean(mean),
        trend: { step_minutes: rounded(step / 60_000), means: trend.map(shownMean) },
      },
  };
}

/** The first of `changes` is the value that the period began with. Gives nothing if there is none. */
export async function summarise(changes: Pieces<string>, end: number, timeZone: string, isBearing = false) {
  const counted = new Map<string, { times: number; ms: number }>();
  let numbers: ReturnType<typeof numbersFrom> | undefined;
  let [hasText, hasUncounted, count] = [false, false, 0];
  let first: Point | undefined;
  let held: Point | undefined;
  let latest: Point[] = [];

  function add({ at, value }: Point, until: number) {
    numbers ??= numbersFrom(at, end, isBearing);
    const isReading = !NO_READING.has(value);
    if (isReading && Number.isFinite(Number(value))) numbers.add(Number(value), at, until);
    else hasText ||= isReading;
    const state = counted.get(value);
    if (state) {
      state.times++;
      state.ms += until - at;
    } else if (counted.size < MAX_COUNTED_STATES || !isReading) counted.set(value, { times: 1, ms: until - at });
    else hasUncounted = true;
  }

  for await (const points of changes) {
    for (const point of points) {
      if (held) add(held, point.at);
      held = point;
    }
    first ??= points[0];
    count += points.length;
    latest = [...latest, ...points.slice(-LAST_CHANGES)].slice(-LAST_CHANGES);
  }
  if (!first || !held) return undefined;
  add(held, Math.max(end, held.at));

  const figures = hasText ? undefined : numbers?.shown(timeZone);
  const states = [...counted]
    .filter(([state]) => !figures || NO_READING.has(state))
    .map(([state, { times, ms }]) => ({ state, times, minutes: Math.round(ms / 6000) / 10 }))
    .sort((a, b) => b.minutes - a.minutes);
  const more = hasUncounted
    ? `Only the first ${MAX_COUNTED_STATES} states were counted`
    : `${states.length - MAX_STATES} more states`;
  return {
    recorded_from: localTime(first.at, timeZone),
    ...compact({
      changes: count - 1,
      ...(figures ?? { latest: latest.map(({ at, value }) => [localTime(at, timeZone), value]) }),
      states: states.slice(0, MAX_STATES),
      cut: states.length > MAX_STATES ? `${more}. Use view "changes".` : null,
    }),
  };
}
