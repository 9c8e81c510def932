// The product has no switch that turns its rules off, so the benchmark cuts them out of a copy of the bundle.
import { globSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const ROOT = join(import.meta.dirname, '../..');
/** Each function, and what it returns at once in the copy. */
const CUTS = {
  readCommand: '{ findings: [], onlyLooks: false }',
  scanLongText: '{ verdict: "allow", reasons: [] }',
  previewOfCommand: '"command"',
};

/** Gives the copy's entry file. It lies inside the checkout, from where it finds Codex. */
export function bundleWithoutRules(parts: AsyncDisposableStack): string {
  const cache = join(ROOT, 'node_modules/.cache');
  mkdirSync(cache, { recursive: true });
  const folder = mkdtempSync(join(cache, 'without-rules-'));
  parts.defer(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, 'package.json'), '{"type":"module"}');
  const uncut = new Set(Object.keys(CUTS));
  for (const file of globSync('*.js', { cwd: join(ROOT, 'dist') })) {
    let code = readFileSync(join(ROOT, 'dist', file), 'utf8');
    for (const [name, result] of Object.entries(CUTS)) {
      const cut = code.replace(new RegExp(`function ${name}\\([^]*?\\)\\s*\\{`), `$& return ${result};`);
      if (cut !== code) uncut.delete(name);
      code = cut;
    }
    writeFileSync(join(folder, file), code);
  }
  if (uncut.size > 0) throw new Error(`The bundle has no function ${[...uncut].join(', ')}`);
  return join(folder, 'codex-bridge.js');
}
