// Boils an entity's history down to what answers most questions, whatever its length.
import { compact, localTime } from '../results.ts';
import { rounded, sum } from './tool.ts';

export interface Point {
  at: number;
  value: string;
}

interface Stretch extends Point {
  until: number;
}

const NO_READING = new Set(['unavailable', 'unknown', '']);
const TREND_STEPS = 12;
const MAX_STATES = 10;
const LAST_CHANGES = 10;

const lengthOf = (stretches: Stretch[]) => sum(stretches.map(({ at, until }) => until - at));
const minutesOf = (stretches: Stretch[]) => Math.round(lengthOf(stretches) / 6000) / 10;

/** Weighted by time, since a sensor reports more often while it changes. */
function meanOf(readings: Stretch[], from: number, to: number): number | null {
  let [area, length] = [0, 0];
  for (const { at, until, value } of readings) {
    const overlap = Math.max(0, Math.min(until, to) - Math.max(at, from));
    area += overlap * Number(value);
    length += overlap;
  }
  return length ? rounded(area / length) : null;
}

function ofNumbers(readings: Stretch[], start: number, end: number, timeZone: string) {
  const extreme = (sign: number) => {
    const { value, at } = readings.reduce((best, each) => (sign * (+each.value - +best.value) > 0 ? each : best));
    return { value: Number(value), at: localTime(at, timeZone) };
  };
  const step = (end - start) / TREND_STEPS;
  const steps = Array.from({ length: TREND_STEPS }, (_, index) => start + index * step);
  return {
    first: Number(readings[0]?.value),
    last: Number(readings.at(-1)?.value),
    min: extreme(-1),
    max: extreme(1),
    mean: meanOf(readings, start, end),
    trend: { step_minutes: rounded(step / 60_000), means: steps.map((from) => meanOf(readings, from, from + step)) },
  };
}

/** `points` are in order, and the first is the value that the period began with. */
export function summarise(points: Point[], end: number, timeZone: string) {
  const [first] = points;
  if (!first) return { note: 'Nothing was recorded in this period. Older data may be in home_statistics.' };
  const stretches = points.map((point, index) => ({ ...point, until: points[index + 1]?.at ?? end }));
  const readings = stretches.filter(({ value }) => !NO_READING.has(value));
  const isNumeric = readings.length > 0 && readings.every(({ value }) => Number.isFinite(Number(value)));
  const named = isNumeric ? stretches.filter(({ value }) => NO_READING.has(value)) : stretches;
  const states = [...Map.groupBy(named, ({ value }) => value)]
    .map(([state, all]) => ({ state, times: all.length, minutes: minutesOf(all) }))
    .sort((a, b) => b.minutes - a.minutes);
  const latest = points.slice(-LAST_CHANGES).map(({ at, value }) => [localTime(at, timeZone), value]);
  return compact({
    recorded_from: localTime(first.at, timeZone),
    changes: points.length - 1,
    ...(isNumeric ? ofNumbers(readings, first.at, end, timeZone) : { latest }),
    states: states.slice(0, MAX_STATES),
    cut: states.length > MAX_STATES ? `${states.length - MAX_STATES} more states. Use view "changes".` : null,
  });
}
