import { expect, test } from 'vitest';
import { ERROR_CODES } from '../../bridge/src/contract/error-codes.ts';
import { integrationCodes, writtenInTypeScript } from './error-codes.ts';
import { found, read } from './pages.ts';

const codes = new Set<string>(ERROR_CODES);
/** From the first cell of each row that has advice in its second. */
const listed = new Set(
  found(read('docs/guide/troubleshooting.md'), /^\| (`[^|]+) \| \S.* \|$/gm).flatMap((cell) => found(cell, /`(\w+)`/g)),
);

test('every error code has an entry in docs/guide/troubleshooting.md', () => {
  expect([...codes.difference(listed)]).toEqual([]);
});

test('every entry is for a listed code', () => {
  expect([...listed.difference(codes)]).toEqual([]);
});

test('the integration gives only listed codes', () => {
  expect([...integrationCodes().difference(codes)]).toEqual([]);
});

// This also fails when the search of the source stops finding a kind of code.
test('the product still gives every listed code', () => {
  const isWritten = writtenInTypeScript();
  expect([...codes.difference(integrationCodes())].filter((code) => !isWritten(code))).toEqual([]);
});
