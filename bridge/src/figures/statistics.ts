// Long-term statistics, for the tools and the panel's chart alike. A period holds the hours that begin within it.
// Home Assistant would widen it to whole days or months, and does not say how many hours are behind a mean.
import { DAY_MS } from './clock.ts';
import { Mean } from './mean.ts';
import { between, type Period, STEP_MS, type Step, stepAround } from './periods.ts';

export const STATISTICS = 'recorder/statistics_during_period';
export const METADATA = 'recorder/get_statistics_metadata';

const CIRCULAR = 2;
const ROWS_IN_A_PIECE = 4000;

export interface Metadata {
  statistic_id: string;
  name: string | null;
  display_unit_of_measurement: string | null;
  unit_class: string | null;
  has_sum: boolean;
  /** Zero when there is no mean. */
  mean_type: number;
}

export interface Figures {
  mean?: number | null;
  min?: number | null;
  max?: number | null;
  change?: number | null;
}

export type Bucket = Period & Figures;

export interface Asked {
  period: Period;
  step: Step;
  timeZone: string;
  /** By class, such as `{ energy: 'kWh' }`. */
  units?: Record<string, string>;
}

/** A figure that equals a secret reaches the tools as a mask, and does not count. */
type Row = Period & { [Name in keyof Figures]?: Figures[Name] | string | undefined };

type Command = ReturnType<typeof between> & {
  type: typeof STATISTICS;
  statistic_ids: string[];
  period: Step;
  types: string[];
  units?: Record<string, string>;
};
type Send = (command: Command) => Promise<Record<string, Row[]>>;

function tally(isCircular: boolean) {
  const mean = new Mean(isCircular);
  const figures: Figures = {};
  return {
    add(row: Row) {
      if (typeof row.mean === 'number') mean.add(row.mean, row.end - row.start);
      if (typeof row.min === 'number') figures.min = Math.min(row.min, figures.min ?? Infinity);
      if (typeof row.max === 'number') figures.max = Math.max(row.max, figures.max ?? -Infinity);
      if (typeof row.change === 'number') figures.change = row.change + (figures.change ?? 0);
    },
    figures: (): Figures => ({ ...figures, mean: mean.value }),
  };
}

/** Short stretches that make up a period, each with the rows to ask for. A meter's whole days add up as they are. */
function* piecesOf(period: Period, finest: Step, byDays: boolean, timeZone: string): Generator<[Period, Step]> {
  const dayOf = (time: number) => stepAround(time, 'day', timeZone);
  // Nothing is recorded beyond these, though prices are imported ahead.
  const last = Math.min(period.end, Date.now() + 366 * DAY_MS);
  for (let start = Math.max(period.start, 0); start < last; ) {
    let end = Math.min(last, start + ROWS_IN_A_PIECE * STEP_MS[finest]);
    const hasWholeDays = byDays && dayOf(start).start === start && dayOf(end).start > start;
    if (byDays) end = hasWholeDays ? dayOf(end).start : Math.min(end, dayOf(start).end);
    yield [{ start, end }, hasWholeDays ? 'day' : finest];
    start = end;
  }
}

/** The figures of each step that has any, and of them all. The first and the last step are cut to the period. */
export async function readStatistics(send: Send, metadata: Metadata, { period, step, timeZone, units }: Asked) {
  const { statistic_id: id, mean_type } = metadata;
  const finest = step === '5minute' ? step : 'hour';
  const roundedUp = (time: number) => Math.ceil(time / STEP_MS[finest]) * STEP_MS[finest];
  const buckets: Bucket[] = [];
  const total = tally(mean_type === CIRCULAR);
  let open: { whole: Period; shown: Period; sums: typeof total } | undefined;
  const close = () => open && buckets.push({ ...open.shown, ...open.sums.figures() });

  for (const [piece, rows] of piecesOf(period, finest, step !== finest && !mean_type, timeZone)) {
    const command: Command = {
      type: STATISTICS,
      // Home Assistant would add the whole day that begins at the very end.
      ...between(rows === 'day' ? { ...piece, end: piece.end - 1 } : piece),
      statistic_ids: [id],
      period: rows,
      types: ['mean', 'min', 'max', 'change'],
      ...(units && { units }),
    };
    for (const row of (await send(command))[id] ?? []) {
      if (!open || row.start >= open.whole.end) {
        close();
        const whole = step === finest ? row : stepAround(row.start, step, timeZone);
        const start = whole.start < period.start ? Math.min(roundedUp(period.start), row.start) : whole.start;
        const end = whole.end > period.end ? roundedUp(period.end) : whole.end;
        open = { whole, shown: { start, end }, sums: tally(mean_type === CIRCULAR) };
      }
      open.sums.add(row);
      total.add(row);
    }
  }
  close();
  return { buckets, total: total.figures() };
}
