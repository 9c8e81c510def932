// Backs the App up and restores it as the Supervisor does, with the manifest's own hooks and excludes.
import { execFile } from 'node:child_process';
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join, matchesGlob, relative } from 'node:path';
import { promisify } from 'node:util';
import { parse } from 'yaml';
import type { Bridge } from '../../dev/stack/bridge.ts';

const ROOT = join(import.meta.dirname, '../..');

export const manifest = parse(readFileSync(join(ROOT, 'codex_bridge_app/config.yaml'), 'utf8'));
export const SLUG = `local_${manifest.slug}`;

/** Each of the Bridge's folders, by its name in the App's `/data` or `/config`. */
const foldersOf = (bridge: Bridge) => Object.entries({ bridge: bridge.data, workspaces: bridge.workspaces });

/** Like Python's `Path.match`, this compares the last parts of the path. */
const isExcluded = (path: string) =>
  manifest.backup_exclude.some((pattern: string) =>
    matchesGlob(path.split('/').slice(-pattern.split('/').length).join('/'), pattern),
  );

export async function runHook(bridge: Bridge, hook: 'backup_pre' | 'backup_post'): Promise<void> {
  const [program, ...args] = (manifest[hook] as string).split(' ');
  const mounted = args.map((arg) => (arg === '/data/bridge' ? bridge.data : arg));
  await promisify(execFile)(process.execPath, [join(ROOT, `dist/${program}.js`), ...mounted]);
}

/** All there is to a cold backup. Gives the folder that stands for the archive. */
export function copyFiles(bridge: Bridge): string {
  const archive = mkdtempSync(join(bridge.dir, 'archive-'));
  for (const [name, folder] of foldersOf(bridge)) {
    const filter = (path: string) => !isExcluded(join(SLUG, name, relative(folder, path)));
    cpSync(folder, join(archive, name), { recursive: true, verbatimSymlinks: true, filter });
  }
  return archive;
}

/** Every path that a backup would list now. It fails if one of them has gone when its turn comes. */
export function listedForBackup(bridge: Bridge): string[] {
  const below = (folder: string, name: string): string[] =>
    readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
      const [path, inner] = [join(folder, entry.name), join(name, entry.name)];
      if (isExcluded(inner)) return [];
      return entry.isDirectory() ? [path, ...below(path, inner)] : [path];
    });
  return foldersOf(bridge).flatMap(([name, folder]) => below(folder, join(SLUG, name)));
}

/** Archives both folders `times` times with the Supervisor's own library, and gives the names in the last archive. */
export async function archiveWithSecuretar(bridge: Bridge, times: number): Promise<string[]> {
  const job = { slug: SLUG, folders: foldersOf(bridge), excludes: manifest.backup_exclude, times };
  const args = [join(import.meta.dirname, 'supervisor_archive.py'), JSON.stringify(job)];
  return JSON.parse((await promisify(execFile)(join(ROOT, '.tools/venv/bin/python'), args)).stdout);
}

export async function hotBackup(bridge: Bridge): Promise<string> {
  await runHook(bridge, 'backup_pre');
  try {
    return copyFiles(bridge);
  } finally {
    await runHook(bridge, 'backup_post');
  }
}

/** Stops the Bridge, replaces its folders and starts it again. */
export async function restoreBackup(bridge: Bridge, archive: string): Promise<void> {
  await bridge.kill('SIGTERM');
  for (const [name, folder] of foldersOf(bridge)) {
    rmSync(folder, { recursive: true });
    cpSync(join(archive, name), folder, { recursive: true, verbatimSymlinks: true });
  }
  await bridge.restart();
}
