import type { Hass } from './hass.ts';

const HOUR_MS = 3_600_000;
const DAY_MS = 24 * HOUR_MS;
const MAX_SERIES = 12;
/** An entity's id, or that of an imported statistic such as `tibber:energy`. */
const SERIES_ID = /^\w+[.:]\w+$/;

export interface ChartRequest {
  ids: string[];
  start: number;
  end: number;
}

/** A value, and the time for which it held. Null stands for a gap. */
export interface Span<Value = number | null> {
  start: number;
  end: number;
  value: Value;
}

export type Series = { id: string; name: string; unit: string } & (
  | { kind: 'line' | 'bars'; spans: Span[] }
  | { kind: 'states'; spans: Span<string>[] }
);

/** What a `chart` block asks for, or nothing while it is unfinished or malformed. */
export function parseChart(source: string, now: number): ChartRequest | undefined {
  try {
    const { entity_ids: ids, start, end } = JSON.parse(source);
    const request = { ids: [...new Set<string>(ids)], start: Date.parse(start), end: end ? Date.parse(end) : now };
    const named = ids.length <= MAX_SERIES && ids.every((id: unknown) => typeof id === 'string' && SERIES_ID.test(id));
    return named && ids.length && request.start < request.end ? request : undefined;
  } catch {
    return undefined;
  }
}

function periodFor(length: number, summed: boolean) {
  if (length <= (summed ? 2 : 31) * DAY_MS) return 'hour';
  return length <= (summed ? 93 : 1100) * DAY_MS ? 'day' : 'month';
}

const during = ({ start, end }: ChartRequest) => ({
  start_time: new Date(start).toISOString(),
  end_time: new Date(end).toISOString(),
});

async function statistics(hass: Hass, id: string, request: ChartRequest, type: 'change' | 'mean'): Promise<Span[]> {
  type Row = { start: number; end: number; change?: number | null; mean?: number | null };
  const rows = await hass.connection.sendMessagePromise<Record<string, Row[]>>({
    type: 'recorder/statistics_during_period',
    ...during(request),
    statistic_ids: [id],
    period: periodFor(request.end - request.start, type === 'change'),
    types: [type],
  });
  return (rows[id] ?? []).map((row) => ({ start: row.start, end: row.end, value: row[type] ?? null }));
}

async function recorded(hass: Hass, id: string, request: ChartRequest): Promise<Span<string>[]> {
  const history = await hass.connection.sendMessagePromise<Record<string, { s: string; lu: number }[]>>({
    type: 'history/history_during_period',
    ...during(request),
    entity_ids: [id],
    minimal_response: true,
    no_attributes: true,
  });
  const rows = history[id] ?? [];
  const last = Math.min(request.end, Date.now());
  return rows.map(({ s, lu }, index) => ({
    start: lu * 1000,
    end: (rows[index + 1]?.lu ?? last / 1000) * 1000,
    value: s,
  }));
}

const numberOf = (state: string) => (state.trim() && Number.isFinite(Number(state)) ? Number(state) : null);

/** A meter shows what it counted in each period. Long times use statistics, which outlive the recorded states. */
export async function fetchSeries(hass: Hass, id: string, request: ChartRequest): Promise<Series> {
  const [kept] = await hass.connection.sendMessagePromise<
    { has_sum: boolean; name: string | null; display_unit_of_measurement: string | null }[]
  >({ type: 'recorder/get_statistics_metadata', statistic_ids: [id] });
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
    const spans = await statistics(hass, id, request, kept.has_sum ? 'change' : 'mean');
    if (spans.length) return { ...about, kind: kept.has_sum ? 'bars' : 'line', spans };
  }
  const states = isImported ? [] : await recorded(hass, id, request);
  const known = states.filter(({ value }) => value !== 'unknown' && value !== 'unavailable');
  if (!known.length || known.some(({ value }) => numberOf(value) === null))
    return { ...about, kind: 'states', spans: states };
  return { ...about, kind: 'line', spans: states.map((span) => ({ ...span, value: numberOf(span.value) })) };
}
