import { mkdir, readdir, rm, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { build } from 'esbuild';

const OUTPUT = join(import.meta.dirname, '../integration/codex_bridge/panel');
const KEEP_MS = 24 * 60 * 60 * 1000;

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

  // A running Home Assistant still names the bundle that it started with, so recent ones stay.
  for (const name of await readdir(OUTPUT)) {
    const path = join(OUTPUT, name);
    if (Date.now() - (await stat(path)).mtimeMs > KEEP_MS) await rm(path, { force: true });
  }
}
