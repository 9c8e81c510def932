import { DAY_MS, HOUR_MS, momentOf, offsetAt } from './clock.ts';

/** Milliseconds since 1970. The end is not part of it. */
export interface Period {
  start: number;
  end: number;
}

export const STEP_MS = { '5minute': HOUR_MS / 12, hour: HOUR_MS, day: DAY_MS, week: 7 * DAY_MS, month: 730 * HOUR_MS };
export type Step = keyof typeof STEP_MS;

/** The step that gives a readable number of rows or bars. */
export function stepFor({ start, end }: Period): Step {
  if (end - start <= 49 * HOUR_MS) return 'hour';
  return end - start <= 93 * DAY_MS ? 'day' : 'month';
}

/** The step that holds a moment. Hours are those of UTC, as Home Assistant keeps them. A week begins on Monday. */
export function stepAround(time: number, step: Step, timeZone: string): Period {
  if (step === '5minute' || step === 'hour') {
    const start = Math.floor(time / STEP_MS[step]) * STEP_MS[step];
    return { start, end: start + STEP_MS[step] };
  }
  const clock = new Date(time + offsetAt(time, timeZone));
  const midnight = (months: number, day: number) =>
    momentOf(Date.UTC(clock.getUTCFullYear(), clock.getUTCMonth() + months, day), timeZone);
  if (step === 'month') return { start: midnight(0, 1), end: midnight(1, 1) };
  const first = clock.getUTCDate() - (step === 'week' ? (clock.getUTCDay() + 6) % 7 : 0);
  return { start: midnight(0, first), end: midnight(0, first + (step === 'week' ? 7 : 1)) };
}

/** As Home Assistant's commands take it. */
export const between = ({ start, end }: Period) => ({
  start_time: new Date(start).toISOString(),
  end_time: new Date(end).toISOString(),
});
