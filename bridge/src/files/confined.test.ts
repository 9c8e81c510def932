import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { readText } from './confined.ts';

const outside = mkdtempSync(join(tmpdir(), 'confined-'));
const root = join(outside, 'root');
mkdirSync(join(root, 'folder'), { recursive: true });
writeFileSync(join(outside, 'secret'), 'secret');
writeFileSync(join(root, 'folder/Küche.md'), '\uFEFFgrüß dich');
writeFileSync(join(root, 'empty'), '');
writeFileSync(join(root, 'latin1'), Buffer.from('grüß', 'latin1'));
writeFileSync(join(root, 'large'), Buffer.alloc(1024 * 1024 + 1));
symlinkSync(join(outside, 'secret'), join(root, 'file-link'));
symlinkSync(outside, join(root, 'folder-link'));
execFileSync('mkfifo', [join(root, 'fifo')]);
afterAll(() => rmSync(outside, { recursive: true }));

test('reads text, without its byte order mark', async () => {
  expect(await readText(root, 'folder/Küche.md')).toBe('grüß dich');
  expect(await readText(root, 'empty')).toBe('');
});

test.each([
  ['../secret', 'invalid_path'],
  [join(outside, 'secret'), 'invalid_path'],
  ['folder//Küche.md', 'invalid_path'],
  ['./empty', 'invalid_path'],
  ['a\\b', 'invalid_path'],
  ['a\0b', 'invalid_path'],
  ['file-link', 'not_a_regular_file'],
  ['folder-link/secret', 'not_a_regular_file'],
  ['fifo', 'not_a_regular_file'],
  ['folder', 'not_a_regular_file'],
  ['latin1', 'not_utf8'],
  ['large', 'file_too_large'],
  ['absent', 'not_found'],
])('refuses %j as %s', (path, code) => expect(readText(root, path)).rejects.toMatchObject({ code }));
