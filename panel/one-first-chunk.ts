import { join, relative } from 'node:path';
import type { Plugin } from 'esbuild';

const HERE = import.meta.dirname;

/**
 * esbuild makes a chunk for each set of screens that share code, which would cut the first load into dozens of files that
 * compress badly. With every lazy module importing the entry, all of the first load belongs to one set.
 */
export const oneFirstChunk: Plugin = {
  name: 'one-first-chunk',
  setup(build) {
    build.onResolve({ filter: /^\..*\.ts$/ }, ({ kind, path, resolveDir }) =>
      kind === 'dynamic-import' ? { path: relative(HERE, join(resolveDir, path)), namespace: 'lazy' } : undefined,
    );
    build.onLoad({ filter: /./, namespace: 'lazy' }, ({ path }) => ({
      contents: `import './src/main.ts'; export * from './${path}';`,
      resolveDir: HERE,
    }));
  },
};
