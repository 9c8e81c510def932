// The licence notices that travel with a bundle.
import { readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Metafile } from 'esbuild';

export const NOTICES_FILE = 'THIRD-PARTY-NOTICES.txt';

const read = (...path: string[]) => readFileSync(join(...path), 'utf8').trim();

function notice(folder: string, suppliedText?: string): string {
  const { name, version, license, author } = JSON.parse(read(folder, 'package.json'));
  const files = readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile() && /^(licen[cs]e|copying|notice)/i.test(entry.name))
    .map((entry) => read(folder, entry.name));
  const text = suppliedText ?? files.join('\n\n');
  if (!text && !license) throw new Error(`${name} states no licence, so it cannot be shipped`);
  const declared = `The package has no licence file. It declares ${license}. Author: ${author?.name ?? author ?? 'not named'}`;
  return `${name} ${version} (${license ?? 'see below'})\n\n${text || declared}`;
}

/** Codex is shipped beside the Bridge, and its npm package holds no licence text. */
export function codexNotice(): string {
  return notice(
    join(import.meta.dirname, '../node_modules/@openai/codex'),
    read(import.meta.dirname, 'licences/codex.txt'),
  );
}

/** One notice for each package with code in the bundle. `workingDir` is the one that esbuild was given. */
export function bundleNotices({ outputs }: Metafile, workingDir: string, ...more: string[]): string {
  const inputs = Object.values(outputs).flatMap((output) => Object.keys(output.inputs));
  const folders = new Set(inputs.flatMap((path) => path.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []));
  const notices = new Set([...more, ...[...folders].map((folder) => notice(resolve(workingDir, folder)))]);
  const heading = 'Codex Bridge ships with the following third-party software.';
  return `${[heading, ...[...notices].sort()].join(`\n\n${'='.repeat(80)}\n`)}\n`;
}
