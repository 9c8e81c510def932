import { readFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import * as icons from '@mdi/js';
import type { Plugin } from 'esbuild';

const LIBRARY = fileURLToPath(import.meta.resolve('@mdi/js'));

/** The icons are one module, which would bring every screen's into the first load. This gives each file its own. */
export const splitIcons: Plugin = {
  name: 'split-icons',
  setup(build) {
    build.onResolve({ filter: /^@mdi\/js$/ }, async ({ importer }) => {
      const names = new Set((await readFile(importer, 'utf8')).match(/\bmdi[A-Z]\w*/g));
      return { path: LIBRARY, suffix: `?${[...names]}`, sideEffects: false };
    });
    build.onLoad({ filter: /@mdi\/js\// }, ({ suffix }) => {
      const names = suffix.slice(1).split(',');
      const wanted = Object.entries(icons).filter(([name]) => names.includes(name));
      return { contents: wanted.map(([name, path]) => `export const ${name} = '${path}';`).join('\n') };
    });
  },
};
