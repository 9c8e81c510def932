import { build } from 'esbuild';

const COMMENT_LINE = /^\s*(\/\/|[/(]?\*).*/gm;

/** Node keeps a file's source, in two bytes a character if a single one is not ASCII. esbuild escapes only code. */
const narrowed = (code: string) =>
  code.replace(COMMENT_LINE, (line) =>
    line.replace(/[\u0080-\uffff]/g, (wide) => `\\u${wide.charCodeAt(0).toString(16).padStart(4, '0')}`),
  );

/** Bundles a program for Node, in memory. The benchmark builds its baseline with this too. */
export async function bundle(entryPoints: Record<string, string>, outdir: string, external: string[] = []) {
  const { outputFiles, metafile } = await build({
    entryPoints,
    outdir,
    external,
    bundle: true,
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
  return { files: outputFiles.map(({ path, text }) => ({ path, code: narrowed(text) })), metafile };
}
