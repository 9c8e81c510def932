// What the checkup asks about the Codex that is installed.
import { execFile } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import manifest from '../../../package.json' with { type: 'json' };
import { APP, type Paths } from '../settings/paths.ts';
import { type CodexSetting, configToml } from './configuration.ts';
import { imageFiles } from './image.ts';
import { confinementFiles } from './launch.ts';

export function alteredFiles(paths: Paths, setting: CodexSetting): string[] {
  const config = configToml(setting, setting.appStart ? APP.shim : paths.codexShim);
  return [
    { path: join(paths.codexHome, 'config.toml'), content: config },
    ...(setting.appStart ? imageFiles() : confinementFiles(paths, setting)),
  ]
    .filter(({ path, content }) => !existsSync(path) || !readFileSync(path).equals(Buffer.from(content)))
    .map(({ path }) => path);
}

export async function codexVersions(paths: Paths, { packageFolder }: CodexSetting) {
  const env = { HOME: paths.codexTemp, CODEX_HOME: paths.codexHome };
  const { stdout } = await promisify(execFile)(join(packageFolder, 'bin/codex'), ['--version'], {
    env,
    timeout: 60_000,
  });
  return { installed: stdout.trim().split(' ').at(-1) ?? '', pinned: manifest.dependencies['@openai/codex'] };
}
