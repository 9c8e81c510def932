import { expect, test } from 'vitest';
import { errorCodes } from './error-codes.ts';
import { found, read } from './pages.ts';

const codes = errorCodes();
/** From the first cell of each row that has advice in its second. */
const listed = new Set(
  found(read('docs/guide/troubleshooting.md'), /^\| (`[^|]+) \| \S.* \|$/gm).flatMap((cell) => found(cell, /`(\w+)`/g)),
);

test('every error code has an entry in docs/guide/troubleshooting.md', () => {
  expect([...codes.difference(listed)]).toEqual([]);
});

// This also fails when the search of the source stops finding a kind of code.
test('every entry is for a code that the product still has', () => {
  expect([...listed.difference(codes)]).toEqual([]);
});
