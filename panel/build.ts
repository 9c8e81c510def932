import { mkdir, readdir, rm, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { build } from 'esbuild';
import { bundleNotices, NOTICES_FILE } from '../script/notices.ts';
import { oneFirstChunk } from './one-first-chunk.ts';
import { copyPdfAssets } from './pdf-assets.ts';
import { splitIcons } from './split-icons.ts';
import { splitStrings } from './split-strings.ts';

const OUTPUT = join(import.meta.dirname, '../integration/codex_bridge/panel');
const KEEP_MS = 24 * 60 * 60 * 1000;

/** Names carry a content hash, because Home Assistant's service worker serves a known name from its cache. */
export async function buildPanel(output = OUTPUT): Promise<void> {
  const { outputFiles, metafile } = await build({
    absWorkingDir: import.meta.dirname,
    entryPoints: ['src/main.ts'],
    outdir: output,
    entryNames: 'panel-[hash]',
    chunkNames: 'chunk-[hash]',
    bundle: true,
    plugins: [splitIcons, splitStrings, oneFirstChunk],
    splitting: true,
    minify: true,
    format: 'esm',
    target: 'es2022',
    write: false,
    metafile: true,
  });
  await mkdir(output, { recursive: true });
  await writeFile(join(output, NOTICES_FILE), bundleNotices(metafile, import.meta.dirname));
  const pdfAssets = await copyPdfAssets(output);
  await Promise.all(outputFiles.map((file) => writeFile(file.path, file.contents)));

  // A running Home Assistant still names the bundle that it started with, so recent ones stay.
  for (const name of await readdir(output)) {
    const path = join(output, name);
    const isStale = path !== pdfAssets && Date.now() - (await stat(path)).mtimeMs > KEEP_MS;
    if (isStale) await rm(path, { force: true, recursive: true });
  }
}
