import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Plugin } from 'esbuild';
import { table } from './src/strings/table.ts';

const SOURCE = join(import.meta.dirname, 'src/');
const TABLE = join(SOURCE, 'strings/table.ts');
const PLACEHOLDER = /\$\{[^{}]*\}/g;
const TEMPLATE = /(?<=`)(?:[\w.-]|\$\{[^{}]*\})+(?=`)/g;

/** The keys that `code` spells out, and those that fit one of its templates, such as `chat.status.${status}`. */
export function keysNamedIn(code: string): string[] {
  const literals = new Set(code.match(/(?<=['"])[\w.-]+(?=['"])/g));
  const patterns = (code.match(TEMPLATE) ?? [])
    .map((template) => template.split(PLACEHOLDER))
    .filter((fixed) => fixed.join('').includes('.') && /\w/.test(fixed.join('')))
    .map((fixed) => new RegExp(`^${fixed.join('\0').replaceAll('.', '\\.').replaceAll('\0', '.+')}$`));
  return Object.keys(table).filter((key) => literals.has(key) || patterns.some((pattern) => pattern.test(key)));
}

/** The table starts empty in the browser, and each file adds the strings that it names. So they load with their screen. */
export const splitStrings: Plugin = {
  name: 'split-strings',
  setup(build) {
    build.onLoad({ filter: /\.ts$/ }, async ({ path }) => {
      if (path === TABLE) return { contents: 'export const table = {};' };
      if (!path.startsWith(SOURCE)) return undefined;
      const code = await readFile(path, 'utf8');
      const keys = keysNamedIn(code);
      if (keys.length === 0) return undefined;
      const strings = JSON.stringify(table, keys);
      const addition = `import { table as $table } from ${JSON.stringify(TABLE)}; Object.assign($table, ${strings});`;
      return { contents: addition + code, loader: 'ts' };
    });
  },
};
