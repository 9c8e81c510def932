import { DAY_MS, HOUR_MS, momentOf } from '../../../bridge/src/figures/clock.ts';
import { between, type Period, type Step, stepFor } from '../../../bridge/src/figures/periods.ts';
import { METADATA, type Metadata, readStatistics } from '../../../bridge/src/figures/statistics.ts';
import type { Hass } from './hass.ts';

const FEW_ROWS = 2000;
const MAX_SERIES = 12;
/** An entity's id, or that of an imported statistic such as `tibber:energy`. */
const SERIES_ID = /^\w+[.:]\w+$/;

export interface ChartRequest extends Period {
  ids: string[];
  step?: Step;
}

/** A value, and the time for which it held. Null stands for a gap. */
export interface Span<Value = number | null> {
  start: number;
  end: number;
  value: Value;
}

export type Series = { id: string; name: string; unit: string } & (
  | {
      kind: 'line' | 'bars';
      spans: Span[];
      /** The lowest and the highest reading, where the spans are only means. */
      extremes?: number[];
    }
  | { kind: 'states'; spans: Span<string>[] }
);

/** A time without an offset is on the home's clock, as it is for the tools. */
function timeOf(text: string, timeZone: string): number {
  const [, day, time = '00:00'] = /^(\d{4}-\d\d-\d\d)(?:[T ]([\d:.]+))?$/.exec(text) ?? [];
  return day ? momentOf(Date.parse(`${day}T${time}Z`), timeZone) : Date.parse(text);
}

/** What a `chart` block asks for, or nothing while it is unfinished or malformed. */
export function parseChart(source: string, now: number, timeZone: string): ChartRequest | undefined {
  try {
    const { entity_ids: ids, start, end, period } = JSON.parse(source);
    const request = {
      ids: [...new Set<string>(ids)],
      start: timeOf(start, timeZone),
      end: end ? timeOf(end, timeZone) : now,
      ...(period === '5minute' && { step: period }),
    };
    const named = ids.length <= MAX_SERIES && ids.every((id: unknown) => typeof id === 'string' && SERIES_ID.test(id));
    return named && ids.length && request.start < request.end ? request : undefined;
  } catch {
    return undefined;
  }
}

/** A line has room for more steps than bars have. */
function stepOf({ start, end, step }: ChartRequest, isMeter: boolean): Step {
  if (step || isMeter) return step ?? stepFor({ start, end });
  if (end - start <= 31 * DAY_MS) return 'hour';
  return end - start <= 1100 * DAY_MS ? 'day' : 'month';
}

async function statistics(hass: Hass, kept: Metadata, request: ChartRequest) {
  const asked = { period: request, step: stepOf(request, kept.has_sum), timeZone: hass.config.time_zone };
  const { buckets, total } = await readStatistics(
    (command) => hass.connection.sendMessagePromise(command),
    kept,
    asked,
  );
  const spans = buckets.map(({ start, end, change, mean }) => ({
    start,
    end,
    value: (kept.has_sum ? change : mean) ?? null,
  }));
  return { spans, extremes: [total.min ?? [], total.max ?? []].flat() };
}

/** Reads backwards until the records end, in stretches that grow only while they hold few rows. */
async function recorded(hass: Hass, id: string, request: ChartRequest): Promise<Span<string>[]> {
  const newestFirst: Span<string>[] = [];
  const last = Math.min(request.end, Date.now());
  for (let end = last, length = 6 * HOUR_MS; end > request.start; ) {
    const start = Math.max(request.start, end - length);
    const history = await hass.connection.sendMessagePromise<Record<string, { s: string; lu: number }[]>>({
      type: 'history/history_during_period',
      // Home Assistant leaves out a row at either very end.
      ...between({ start, end: end + 1 }),
      entity_ids: [id],
      minimal_response: true,
      no_attributes: true,
    });
    const rows = history[id] ?? [];
    if (!rows.length) break;
    // Each stretch opens with the state that it began in, which the one before it gives properly.
    if ((newestFirst.at(-1)?.start ?? Infinity) < end + 1) newestFirst.pop();
    for (const { s, lu } of rows.reverse()) {
      newestFirst.push({ start: lu * 1000, end: newestFirst.at(-1)?.start ?? last, value: s });
    }
    if (rows.length < FEW_ROWS) length *= 2;
    end = start;
  }
  return newestFirst.reverse();
}

const numberOf = (state: string) => (state.trim() && Number.isFinite(Number(state)) ? Number(state) : null);

/** A meter shows what it counted in each period. Long times use statistics, which outlive the recorded states. */
export async function fetchSeries(hass: Hass, id: string, request: ChartRequest): Promise<Series> {
  const [kept] = await hass.connection.sendMessagePromise<Metadata[]>({ type: METADATA, statistic_ids: [id] });
  const { friendly_name, unit_of_measurement } = hass.states[id]?.attributes ?? {};
  const about = {
    id,
    name: String(friendly_name ?? kept?.name ?? id),
    unit: String(unit_of_measurement ?? kept?.display_unit_of_measurement ?? ''),
  };
  const isImported = id.includes(':');
  if (
    kept &&
    (kept.has_sum || isImported || request.end - request.start > 3 * DAY_MS || request.start < Date.now() - 7 * DAY_MS)
  ) {
    const { spans, extremes } = await statistics(hass, kept, request);
    if (spans.length) return { ...about, kind: kept.has_sum ? 'bars' : 'line', spans, extremes };
  }
  const states = isImported ? [] : await recorded(hass, id, request);
  const known = states.filter(({ value }) => value !== 'unknown' && value !== 'unavailable');
  if (!known.length || known.some(({ value }) => numberOf(value) === null))
    return { ...about, kind: 'states', spans: states };
  return { ...about, kind: 'line', spans: states.map((span) => ({ ...span, value: numberOf(span.value) })) };
}
