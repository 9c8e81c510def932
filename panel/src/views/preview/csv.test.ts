import { expect, test } from 'vitest';
import { tableOf } from './csv.ts';

test.each([
  ['commas', 'Room,Use\nHall,"1,5"\n'],
  ['semicolons, decimal commas, a BOM and CRLF', '\uFEFFRoom;Use\r\nHall;1,5\r\n\r\n'],
  ['a line of spaces', 'Room,Use\n  \nHall,"1,5"\n'],
  ['tabs', 'Room\tUse\nHall\t1,5'],
  ['every field quoted', '"Room";"Use"\n"Hall";"1,5"\n'],
  ["Excel's hint", 'sep=;\nRoom;Use\nHall;1,5\n'],
])('reads %s', (_name, text) => {
  const rows = [
    ['Room', 'Use'],
    ['Hall', '1,5'],
  ];
  expect(tableOf(text)).toEqual({ rows, cut: false, badRow: undefined });
});

test.each([
  [['1,5', '2,5']],
  [['Use', '1,5', '2,5']],
  [['Use', ...Array(40).fill('-21,75')]],
  [['Use', '1,5', '2', '3,25']],
  [['Use', '1.200,5 kWh', '2,5 kWh']],
])('one column of decimal commas stays one: %j', (lines) => {
  expect(tableOf(`${lines.join('\r\n')}\r\n`).rows).toEqual(lines.map((line) => [line]));
});

test.each([',', ';', '\t', '|'])('two columns are split at %j despite a title or a footer', (delimiter) => {
  const table = [
    ['Room', 'Use'],
    ['Hall', '15'],
  ];
  for (const rows of [
    [['Energy'], ...table],
    [...table, ['End']],
  ]) {
    expect(tableOf(rows.map((row) => row.join(delimiter)).join('\r\n')).rows).toEqual(rows);
  }
});

test('keeps quotes, line breaks and delimiters inside a field', () => {
  expect(tableOf('a,b\n"say ""hi"";\nthen go",2\n').rows[1]).toEqual(['say "hi";\nthen go', '2']);
});

test('names the row with an open quote, unless the text was cut there', () => {
  expect(tableOf('a,b\n1,"open\n').badRow).toBe(2);
  expect(tableOf('a,b\n1,"open\n', true)).toEqual({ rows: [['a', 'b']], cut: true, badRow: undefined });
});

test('says when rows were left off', () => {
  const { rows, cut } = tableOf('a,b\n'.repeat(900));
  expect([rows.length, cut]).toEqual([500, true]);
});
