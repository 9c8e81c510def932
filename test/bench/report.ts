/** One line of the table. */
export interface Row {
  title: string;
  baseline?: string;
  result: string;
  ratio?: number;
  target?: { text: string; met: boolean };
}

/** The default export of each file in `reports/`. It may add a row as a promise, for which only the run's end waits. */
export type Report = (add: (row: Row | Promise<Row>) => void, parts: AsyncDisposableStack) => Promise<void>;

const shown = (value: number, unit: string) =>
  `${value.toLocaleString('en', { maximumFractionDigits: value < 10 ? 2 : value < 100 ? 1 : 0 })} ${unit}`.trim();

/** A figure as a multiple of its baseline, which may be at most `target`. */
export function ratioRow(title: string, unit: string, baseline: number, value: number, target?: number): Row {
  const ratio = value / baseline;
  const row = { title, baseline: shown(baseline, unit), result: shown(value, unit), ratio };
  return target === undefined ? row : { ...row, target: { text: `${target} ×`, met: ratio <= target } };
}

/** A figure that may be at most `limit`, whatever its baseline. */
export function limitRow(title: string, unit: string, value: number, limit?: number, baseline?: number): Row {
  const row = { title, result: shown(value, unit), ...(baseline !== undefined && { baseline: shown(baseline, unit) }) };
  return limit === undefined ? row : { ...row, target: { text: shown(limit, unit), met: value <= limit } };
}
