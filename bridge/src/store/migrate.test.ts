import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { Database } from './database.ts';
import { openDatabase } from './migrate.ts';

const folder = mkdtempSync(join(tmpdir(), 'migrate-'));
afterAll(() => rmSync(folder, { recursive: true }));

const FIRST = "CREATE TABLE notes (text TEXT); INSERT INTO notes VALUES ('kept')";
const SECOND = 'ALTER TABLE notes ADD pinned INTEGER DEFAULT 0';
const notes = (...migrations) => [{ feature: 'notes', migrations }];

function existing(name, schemas) {
  const path = join(folder, name);
  openDatabase(path, schemas).close();
  return path;
}

test('applies only what is new, after keeping a copy', () => {
  const path = existing('upgrade', notes(FIRST));
  expect(openDatabase(path, notes(FIRST, SECOND)).all('SELECT * FROM notes')).toEqual([{ text: 'kept', pinned: 0 }]);
  expect(new Database(`${path}.before-migration`).all('SELECT * FROM notes')).toEqual([{ text: 'kept' }]);
});

test('a migration that fails changes nothing', () => {
  const path = existing('failing', notes(FIRST));
  expect(() => openDatabase(path, notes(FIRST, SECOND, 'NOT SQL'))).toThrow();
  expect(openDatabase(path, notes(FIRST)).all('SELECT * FROM notes')).toEqual([{ text: 'kept' }]);
});

test.each([
  ['a newer migration', notes(FIRST)],
  ['an unknown feature', []],
])('data with %s is refused untouched', (name, older) => {
  const path = existing(name, notes(FIRST, SECOND));
  const before = readFileSync(path);
  expect(() => openDatabase(path, older)).toThrow(/newer Codex Bridge/);
  expect(readFileSync(path)).toEqual(before);
});

test('a damaged file is refused untouched', () => {
  const path = join(folder, 'damaged');
  writeFileSync(path, 'not a database '.repeat(100));
  expect(() => openDatabase(path, notes(FIRST))).toThrow(/left as it is/);
  expect(readFileSync(path, 'utf8')).toBe('not a database '.repeat(100));
});
