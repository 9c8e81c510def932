// What script/release and script/stage-app share. Both run in the root of the checkout.
import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { buildPanel } from '../panel/build.ts';

export const INTEGRATION = 'integration/codex_bridge';
/** Its place in Home Assistant's configuration folder, and in a release. */
export const INSTALLED_INTEGRATION = 'custom_components/codex_bridge';

export interface App {
  folder: string;
  /** The image's name, without registry or owner. */
  name: string;
  /** The folder that holds its Dockerfile, and from which it is built. */
  context: string;
}

/** Every `*_app` folder with a manifest. One without a Dockerfile of its own uses the root's. */
export function listApps(): App[] {
  return fs
    .globSync('*_app/config.yaml')
    .sort()
    .map(dirname)
    .map((folder) => ({
      folder,
      name: folder.replace(/_app$/, '').replaceAll('_', '-'),
      context: fs.existsSync(join(folder, 'Dockerfile')) ? folder : '.',
    }));
}

export function git(args: string[], env: NodeJS.ProcessEnv = {}): string {
  return execFileSync('git', args, { encoding: 'utf8', stdio: 'pipe', env: { ...process.env, ...env } }).trim();
}

/** Copies only what git tracks below `from`, so that no state, token or stale build can be shipped. */
export function copyTracked(from: string, to: string, leaveOut?: RegExp): void {
  for (const path of git(['-C', from, 'ls-files', '-z']).split('\0')) {
    if (path && !leaveOut?.test(path) && fs.existsSync(join(from, path))) fs.cpSync(join(from, path), join(to, path));
  }
}

export async function writeIntegration(folder: string): Promise<void> {
  copyTracked(INTEGRATION, folder);
  await buildPanel(join(folder, 'panel'));
}

/** Sets top-level keys of a YAML file, or removes those that are null. Comments stay. */
export function setYamlKeys(file: string, values: Record<string, string | null>): void {
  const lines = fs.readFileSync(file, 'utf8').trimEnd().split('\n');
  const kept = lines.filter((line) => !Object.keys(values).some((key) => line.startsWith(`${key}:`)));
  const added = Object.entries(values).flatMap(([key, value]) => (value ? `${key}: ${JSON.stringify(value)}` : []));
  fs.writeFileSync(file, `${[...kept, ...added].join('\n')}\n`);
}

/** Runs a script's work, and reports a failure as a message. */
export async function runScript(work: () => unknown): Promise<void> {
  try {
    await work();
  } catch (error) {
    console.error((error as Error).message);
    process.exitCode = 1;
  }
}
