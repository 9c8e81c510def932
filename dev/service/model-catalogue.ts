import { execFileSync } from 'node:child_process';
import { globSync, mkdtempDisposableSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export interface CatalogueModel extends Record<string, unknown> {
  slug: string;
}

export function codexPackage(): string {
  const [folder] = globSync(join(import.meta.dirname, '../../node_modules/@openai/codex-linux-*/vendor/*'));
  if (!folder) throw new Error('Codex is not installed. Run script/setup.');
  return folder;
}

/** OpenAI's catalogue as it was when this Codex was built. */
export function bundledCatalogue(): CatalogueModel[] {
  using home = mkdtempDisposableSync(join(tmpdir(), 'codex-bridge-catalogue-'));
  const printed = execFileSync(join(codexPackage(), 'bin/codex'), ['debug', 'models', '--bundled'], {
    env: { CODEX_HOME: home.path },
    encoding: 'utf8',
    stdio: 'pipe',
    maxBuffer: Number.POSITIVE_INFINITY,
  });
  return JSON.parse(printed).models;
}
