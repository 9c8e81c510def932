import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { KINDS } from './kinds.ts';

const FAULTS = join(import.meta.dirname, '../../script/faults');

test('every promise holds through one fault of each kind', { timeout: 900_000 }, async ({ signal }) => {
  const kinds = Object.keys(KINDS);
  const { stdout } = await promisify(execFile)(FAULTS, ['--faults', String(kinds.length)], { signal });
  for (const kind of kinds) expect(stdout).toContain(`1  ${kind}\n`);
  expect(stdout).toContain('Every promise held');
});
