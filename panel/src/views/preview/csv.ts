import Papa from 'papaparse';

const MAX_ROWS = 500;
const MAX_COLUMNS = 50;
/** In order of preference: where semicolons separate, commas are decimal marks. */
const delimitersToGuess = ['\t', ';', ',', '|'];
// For a file of one column, in which no delimiter is found. A comma there is a decimal mark.
Object.assign(Papa, { DefaultDelimiter: ';' });
/** With no heading these could be two columns, but left whole they are true either way. */
const isDecimal = (line: string) => /^-?\d+,\d+$/.test(line);

function delimiterOf(body: string): string {
  if (body.trim().split(/\s+/).every(isDecimal)) return ';';
  const guess = (text: string) => Papa.parse(text, { delimitersToGuess, preview: 1, skipEmptyLines: 'greedy' });
  const { meta, errors } = guess(body);
  if (!errors.some(({ type }) => type === 'Delimiter')) return meta.delimiter;
  // The parser wants two cells a line on average, which two columns miss if a title or a footer has one.
  const [heading = ''] = /^.*[\t;,|].*$/m.exec(body) ?? [];
  return /^\W?\d[\d. ]*,\d/.test(heading) ? ';' : guess(heading).meta.delimiter;
}

export interface Table {
  rows: string[][];
  /** Rows or columns were left off. */
  cut: boolean;
  /** The first row whose quotes do not pair up, counted from 1. */
  badRow: number | undefined;
}

/** `truncated` says that the text stops short of the file's end, so its last row may be partial. */
export function tableOf(text: string, truncated = false): Table {
  // Excel's way of naming the delimiter.
  const [hint = '', named] = /^sep=(.)\r?\n/.exec(text) ?? [];
  const body = text.slice(hint.length);
  const options = { delimiter: named ?? delimiterOf(body), preview: MAX_ROWS + 1, skipEmptyLines: 'greedy' as const };
  const { data, errors, meta } = Papa.parse<string[]>(body, options);
  const rows = data.slice(0, Math.min(MAX_ROWS, truncated ? Math.max(1, data.length - 1) : data.length));
  const bad = errors.find(({ type, row = 0 }) => type === 'Quotes' && (!truncated || row < rows.length));
  return {
    rows: rows.map((row) => row.slice(0, MAX_COLUMNS)),
    cut: truncated || meta.truncated || data.length > MAX_ROWS || rows.some((row) => row.length > MAX_COLUMNS),
    badRow: bad && (bad.row ?? 0) + 1,
  };
}
