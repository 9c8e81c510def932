import * as z from 'zod';
import { Refusal } from '../../contract/refusal.ts';
import { type Period, STEP_MS } from '../../figures/periods.ts';
import { type Bucket, type Figures, METADATA, readStatistics } from '../../figures/statistics.ts';
import type { Home } from '../../link/home.ts';
import { compact } from '../results.ts';
import { rounded } from './tool.ts';

export const Step = z
  .enum(['5minute', 'hour', 'day', 'week', 'month'])
  .describe('Of a row; the first and last may be partial');
export const FIGURES = ['mean', 'min', 'max', 'change'] as const;

const MAX_BUCKETS = 200_000;

export interface Series {
  id: string;
  unit: string | null;
  buckets: Bucket[];
}

export const cellsOf = (figures: Figures) =>
  FIGURES.map((name) => (figures[name] == null ? null : rounded(figures[name])));

export const shownFigures = (figures: Figures) =>
  compact(Object.fromEntries(cellsOf(figures).map((cell, index) => [FIGURES[index], cell])));

/** One series for each id that has statistics. With `inKwh`, meters that count in other units can be added up. */
export async function seriesOf(home: Home, ids: string[], period: Period, step: z.infer<typeof Step>, inKwh = false) {
  if (((period.end - period.start) / STEP_MS[step]) * ids.length > MAX_BUCKETS) {
    const message = `That is more than ${MAX_BUCKETS} values. Ask for a shorter time or a longer period.`;
    throw new Refusal(400, 'too_many_values', message);
  }
  const known = await home.command({ type: METADATA, statistic_ids: ids });
  return Array.fromAsync(known, async (metadata) => {
    const converted = inKwh && metadata.unit_class === 'energy';
    const asked = { period, step, timeZone: home.status.time_zone, ...(converted && { units: { energy: 'kWh' } }) };
    return {
      id: metadata.statistic_id,
      unit: converted ? 'kWh' : metadata.display_unit_of_measurement,
      ...(await readStatistics((command) => home.command(command), metadata, asked)),
    };
  });
}

/** What the figures really cover, in whole hours and without the steps at either end that have none. */
export function coveredBy(all: Series[], asked: Period): Period {
  const starts = all.flatMap(({ buckets }) => buckets[0]?.start ?? []);
  const ends = all.flatMap(({ buckets }) => buckets.at(-1)?.end ?? []);
  return starts.length ? { start: Math.min(...starts), end: Math.min(Math.max(...ends), Date.now()) } : asked;
}
