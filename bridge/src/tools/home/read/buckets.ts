// Home Assistant's long-term statistics, which come in whole hours, days, weeks or months of the home's clock.
import * as z from 'zod';
import { Refusal } from '../../../contract/refusal.ts';
import type { Home } from '../../../link/home.ts';
import type { Period } from '../results.ts';
import { between } from './period.ts';

export const STATISTICS = 'recorder/statistics_during_period';
export const METADATA = 'recorder/get_statistics_metadata';

export const Step = z.enum(['5minute', 'hour', 'day', 'week', 'month']);
type Step = z.infer<typeof Step>;

const HOURS: Record<Step, number> = { '5minute': 1 / 12, hour: 1, day: 24, week: 168, month: 730 };
const MAX_BUCKETS = 200_000;

export interface Bucket extends Period {
  mean?: number | null;
  min?: number | null;
  max?: number | null;
  change?: number | null;
}

export interface Series {
  id: string;
  unit: string | null;
  buckets: Bucket[];
}

interface Metadata {
  statistic_id: string;
  display_unit_of_measurement: string | null;
  unit_class: string | null;
}

const hoursOf = ({ start, end }: Period) => (end - start) / 3_600_000;

export function stepFor(period: Period): Step {
  if (hoursOf(period) <= 49) return 'hour';
  return hoursOf(period) <= 93 * 24 ? 'day' : 'month';
}

/** One series for each id that has statistics. With `inKwh`, meters that count in other units can be added up. */
export async function seriesOf(home: Home, ids: string[], period: Period, step: Step, inKwh = false) {
  if ((hoursOf(period) / HOURS[step]) * ids.length > MAX_BUCKETS) {
    const message = `That is more than ${MAX_BUCKETS} values. Ask for a shorter time or a longer period.`;
    throw new Refusal(400, 'too_many_values', message);
  }
  const known = await home.command<Metadata[]>({ type: METADATA, statistic_ids: ids });
  return Array.fromAsync(known, async ({ statistic_id: id, ...metadata }): Promise<Series> => {
    const converted = inKwh && metadata.unit_class === 'energy';
    const answer = await home.command<Record<string, Bucket[]>>({
      type: STATISTICS,
      // Home Assistant would add the whole day that begins at the very end.
      ...between({ ...period, end: period.end - 1 }),
      statistic_ids: [id],
      period: step,
      types: ['mean', 'min', 'max', 'change'],
      ...(converted && { units: { energy: 'kWh' } }),
    });
    return { id, unit: converted ? 'kWh' : metadata.display_unit_of_measurement, buckets: answer[id] ?? [] };
  });
}

/** What the figures really cover, which is more than was asked for when that ends inside a bucket. */
export function coveredBy(all: Series[], asked: Period): Period {
  const starts = all.flatMap(({ buckets }) => buckets[0]?.start ?? []);
  const ends = all.flatMap(({ buckets }) => buckets.at(-1)?.end ?? []);
  return starts.length ? { start: Math.min(...starts), end: Math.min(Math.max(...ends), Date.now()) } : asked;
}
