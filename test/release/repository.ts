import { execFile } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll } from 'vitest';

const ROOT = join(import.meta.dirname, '../..');

// What `npm test` or a git hook exports would point npm and git back at the real checkout.
const inherited = Object.entries(process.env).filter(([name]) => !/^(GIT_|npm_config_local_prefix$)/.test(name));
const env = { ...Object.fromEntries(inherited), GIT_CONFIG_GLOBAL: '/dev/null', npm_config_offline: 'true' };

export async function run(cwd: string, program: string, ...args: string[]): Promise<string> {
  return (await promisify(execFile)(program, args, { cwd, env })).stdout.trim();
}

/** Lends the checkout's packages to another folder, without the checkout's caches. */
export function linkPackages(folder: string): void {
  mkdirSync(join(folder, 'node_modules'));
  for (const name of readdirSync(join(ROOT, 'node_modules'))) {
    if (!name.startsWith('.')) symlinkSync(join(ROOT, 'node_modules', name), join(folder, 'node_modules', name));
  }
}

/** A repository of its own with the checkout's source files, as they are now. `scratch` is the folder around it. */
export async function throwawayRepository() {
  const scratch = mkdtempSync(join(tmpdir(), 'codex-bridge-repository-'));
  afterAll(() => rmSync(scratch, { recursive: true, force: true }));
  const folder = join(scratch, 'source');
  const git = (...args: string[]) => run(folder, 'git', ...args);
  const commit = async (files: Record<string, string> = {}) => {
    for (const [path, text] of Object.entries(files)) {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      writeFileSync(join(folder, path), text);
    }
    await git('add', '--all');
    await git('commit', '--message', 'Change');
  };
  const listed = await run(ROOT, 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard');
  for (const path of listed.split('\0')) {
    if (path && existsSync(join(ROOT, path))) cpSync(join(ROOT, path), join(folder, path));
  }
  await git('init', '--initial-branch', 'main');
  await git('config', 'user.name', 'Test');
  await git('config', 'user.email', 'test@example.invalid');
  await commit();
  return { scratch, folder, git, commit };
}
