import { mkdir, readdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { build } from 'esbuild';

const OUTPUT = join(import.meta.dirname, '../integration/codex_bridge/panel');

/** Names carry a content hash, because Home Assistant's service worker serves a known name from its cache. */
export async function buildPanel(): Promise<void> {
  const { outputFiles } = await build({
    absWorkingDir: import.meta.dirname,
    entryPoints: ['src/main.ts'],
    outdir: OUTPUT,
    entryNames: 'panel-[hash]',
    chunkNames: 'chunk-[hash]',
    bundle: true,
    splitting: true,
    minify: true,
    format: 'esm',
    target: 'es2022',
    write: false,
  });
  await mkdir(OUTPUT, { recursive: true });
  await Promise.all(outputFiles.map((file) => writeFile(file.path, file.contents)));

  // Old files go last, so that a running Home Assistant never finds the folder empty.
  const current = new Set(outputFiles.map((file) => file.path));
  const stale = (await readdir(OUTPUT)).map((name) => join(OUTPUT, name)).filter((path) => !current.has(path));
  await Promise.all(stale.map((path) => rm(path, { force: true })));
}
