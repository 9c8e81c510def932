import { globSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { keysNamedIn } from './split-strings.ts';
import { table } from './src/strings/table.ts';

test('a file gets the strings that it spells out or builds, and no others', () => {
  expect(keysNamedIn(`t(busy ? 'common.loading' : "common.cancel")`)).toEqual(['common.cancel', 'common.loading']);
  expect(keysNamedIn(`html\`\${t(\`chat.status.\${status}\`)}\``)).toContain('chat.status.running');
  expect(keysNamedIn(`\`\${name}.\${extension}\`; \`\${count}\`; 'common'`)).toEqual([]);
});

test('every string is named by some file, so none is left out of the bundle', () => {
  const files = globSync(`${import.meta.dirname}/src/**/*.ts`).filter((path) => !/\/strings\/|\.test\.ts$/.test(path));
  const named = new Set(files.flatMap((path) => keysNamedIn(readFileSync(path, 'utf8'))));
  expect(Object.keys(table).filter((key) => !named.has(key))).toEqual([]);
});
