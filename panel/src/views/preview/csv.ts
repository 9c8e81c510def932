import Papa from 'papaparse';

const MAX_ROWS = 500;
const MAX_COLUMNS = 50;
/** In order of preference: where semicolons separate, commas are decimal marks. */
const DELIMITERS = ['\t', ';', ',', '|'];

export interface Table {
  rows: string[][];
  /** Rows or columns were left off. */
  cut: boolean;
  /** The first row whose quotes do not pair up, counted from 1. */
  badRow: number | undefined;
}

const parse = (text: string, delimiter: string, preview: number) =>
  Papa.parse<string[]>(text, { delimiter, preview, skipEmptyLines: true });

/** The delimiter that gives the most rows of one width. */
function delimiterOf(text: string): string {
  const scores = DELIMITERS.map((delimiter) => {
    const widths = parse(text, delimiter, 20).data.map((row) => row.length);
    return Math.max(0, ...widths.map((width) => (width > 1 ? widths.filter((each) => each === width).length : 0)));
  });
  return DELIMITERS[scores.indexOf(Math.max(...scores))] ?? ',';
}

/** `truncated` says that the text stops short of the file's end, so its last row may be partial. */
export function tableOf(text: string, truncated = false): Table {
  // Excel's way of naming the delimiter.
  const [hint = '', named] = /^sep=(.)\r?\n/.exec(text) ?? [];
  const body = text.slice(hint.length);
  const { data, errors, meta } = parse(body, named ?? delimiterOf(body), MAX_ROWS + 1);
  const rows = data.slice(0, Math.min(MAX_ROWS, truncated ? Math.max(1, data.length - 1) : data.length));
  const bad = errors.find(({ type, row = 0 }) => type === 'Quotes' && (!truncated || row < rows.length));
  return {
    rows: rows.map((row) => row.slice(0, MAX_COLUMNS)),
    cut: truncated || meta.truncated || data.length > MAX_ROWS || rows.some((row) => row.length > MAX_COLUMNS),
    badRow: bad && (bad.row ?? 0) + 1,
  };
}
