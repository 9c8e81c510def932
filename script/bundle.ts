import { type BuildOptions, build } from 'esbuild';

type LeftOut = Pick<BuildOptions, 'external' | 'alias'>;

/** Bundles a program for Node, in memory. The benchmark builds its baseline with this too. */
export async function bundle(entryPoints: Record<string, string>, outdir: string, leftOut: LeftOut = {}) {
  const { outputFiles, metafile } = await build({
    entryPoints,
    outdir,
    ...leftOut,
    bundle: true,
    // Node keeps the source in memory. Names stay, for stack traces, and licences have a file of their own.
    minifyWhitespace: true,
    minifySyntax: true,
    legalComments: 'none',
    lineLimit: 200,
    splitting: true,
    format: 'esm',
    platform: 'node',
    target: 'node24',
    // Fastify and its plugins are CommonJS, and call `require` for Node's own modules.
    banner: {
      js: "#!/usr/bin/env node\nconst require = process.getBuiltinModule('node:module').createRequire(import.meta.url);",
    },
    write: false,
    metafile: true,
    logLevel: 'warning',
  });
  return { files: outputFiles.map(({ path, text }) => ({ path, code: text })), metafile };
}
