import { cp, readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';

const PACKAGE = join(import.meta.dirname, '../node_modules/pdfjs-dist');

/** Copies PDF.js's worker, fonts and decoders with their licences, but not QuickJS, its scripting engine. */
export async function copyPdfAssets(output: string): Promise<string> {
  const { version } = JSON.parse(await readFile(join(PACKAGE, 'package.json'), 'utf8'));
  const folder = join(output, `pdfjs-${version}`);
  const worker = join(folder, 'worker.js');
  // The worker goes last, so it marks a whole copy.
  if (await stat(worker).catch(() => false)) return folder;
  for (const name of ['cmaps', 'standard_fonts', 'wasm', 'iccs']) {
    await cp(join(PACKAGE, name), join(folder, name), {
      recursive: true,
      filter: (path) => !/quickjs[^/]*$/i.test(path),
    });
  }
  await cp(join(PACKAGE, 'legacy/build/pdf.worker.min.mjs'), worker);
  return folder;
}
