import { expect, test } from 'vitest';
import { diffLines } from './diff.ts';

const kinds = (diff: string) =>
  diffLines(diff)
    .map(({ kind }) => kind)
    .join(' ');

test('a changed line that looks like a file name is still a change', () => {
  expect(kinds('--- a\n+++ a\n@@ -1,2 +1,2 @@\n x\n--- y\n+++ z\n--- b\n')).toBe(
    'file file hunk same removed added file',
  );
  expect(kinds('*** Begin Patch\n*** Add File: a\n+++ z\n*** End Patch\n')).toBe('hunk file added hunk');
});
