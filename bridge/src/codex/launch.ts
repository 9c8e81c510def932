import { lstatSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { Refusal } from '../contract/refusal.ts';
import { privateFolder, replacePrivateFile } from '../files/private.ts';
import { FIRST_TO_GO, underLimits } from '../sandbox/limits.ts';
import { withPrivateEtc } from '../sandbox/private-etc.ts';
import { CANARY_VARIABLE } from '../sandbox/proof.ts';
import { type GeneratedFile, shimFiles } from '../sandbox/shim.ts';
import { requireProof } from '../sandbox/start-record.ts';
import { APP, type Paths } from '../settings/paths.ts';
import { builtInSkillFiles } from './built-in-skills.ts';
import {
  type CodexSetting,
  configToml,
  MODEL_CACHE,
  requirementsToml,
  SYSTEM_PATH,
  TIME_ZONE,
  tokenEndpoints,
} from './configuration.ts';
import type { Launch } from './connection.ts';

/** Finds the native package that npm installed beside the Bridge. */
export function installedCodexFolder(): string {
  const target = `${process.arch === 'arm64' ? 'aarch64' : 'x86_64'}-unknown-linux-musl`;
  try {
    const manifest = createRequire(import.meta.url).resolve(`@openai/codex-linux-${process.arch}/package.json`);
    return join(dirname(manifest), 'vendor', target);
  } catch {
    throw new Refusal(500, 'codex_missing', 'Codex is not installed. The Bridge needs Linux on x86-64 or arm64.');
  }
}

/** Outside the App, the data folder holds what the image would. */
export function confinementFiles(paths: Paths, setting: CodexSetting): GeneratedFile[] {
  return [
    { path: join(paths.codexRequirements, 'requirements.toml'), content: requirementsToml(setting) },
    ...shimFiles(paths.codexShim, join(setting.packageFolder, 'codex-resources/bwrap'), paths.clearances),
    ...builtInSkillFiles(paths.codexRequirements),
  ];
}

/** Not synced, since every start writes them afresh. */
function writeConfinement(paths: Paths, setting: CodexSetting): void {
  for (const { path, content, executable } of confinementFiles(paths, setting)) {
    privateFolder(dirname(path));
    rmSync(path, { force: true });
    writeFileSync(path, content, { mode: executable ? 0o700 : 0o600, flag: 'wx' });
  }
}

/** Codex would save each image there and give the model that path, which no command can reach. A file stops both. */
function blockImageFolder({ codexHome }: Paths): void {
  const folder = join(codexHome, 'generated_images');
  const found = lstatSync(folder, { throwIfNoEntry: false });
  if (found?.isFile()) return;
  // It may hold the only copy of a picture.
  if (found) renameSync(folder, `${folder}.${Date.now()}`);
  replacePrivateFile(folder, '');
}

/** Codex rewrites its list of models, some 700 kB, every few minutes even when idle. That would wear an SD card. */
function divertModelCache({ codexHome }: Paths, { fleeting }: CodexSetting): void {
  const cache = join(codexHome, MODEL_CACHE);
  rmSync(cache, { force: true });
  if (fleeting) symlinkSync(join(fleeting, MODEL_CACHE), cache);
}

/** Writes Codex's configuration, and says how to start it with nothing of the Bridge's own environment. */
export function prepareLaunch(paths: Paths, setting: CodexSetting): Launch {
  const { packageFolder, scriptedService, appStart } = setting;
  if (appStart) requireProof(appStart, 'image');
  else writeConfinement(paths, setting);
  rmSync(paths.clearances, { recursive: true, force: true });
  privateFolder(paths.clearances);
  blockImageFolder(paths);
  divertModelCache(paths, setting);
  const shimFolder = appStart ? APP.shim : paths.codexShim;
  replacePrivateFile(join(paths.codexHome, 'config.toml'), configToml(setting, shimFolder));
  // Commands and scripts inherit both. In the App a command has no /proc in which to raise its own score.
  const codex = [...FIRST_TO_GO, ...underLimits(), join(packageFolder, 'bin/codex'), 'app-server', '--strict-config'];
  const codexPath = `${shimFolder}:${SYSTEM_PATH}`;
  const { renew, revoke } = tokenEndpoints(scriptedService);
  return {
    command: appStart ? codex : withPrivateEtc(paths.codexRequirements, codexPath, codex),
    cwd: paths.codexTemp,
    env: {
      // The Bridge's own serves only to find the outer bubblewrap.
      PATH: appStart ? codexPath : (process.env.PATH ?? SYSTEM_PATH),
      HOME: paths.codexTemp,
      TMPDIR: paths.codexTemp,
      CODEX_HOME: paths.codexHome,
      ...TIME_ZONE,
      [CANARY_VARIABLE]: '1',
      CODEX_REFRESH_TOKEN_URL_OVERRIDE: setting.renewalRelay?.url ?? renew,
      // Otherwise Codex would look for it beside the relay.
      CODEX_REVOKE_TOKEN_URL_OVERRIDE: revoke,
      ...(scriptedService && { CODEX_APP_SERVER_LOGIN_ISSUER: scriptedService }),
    },
  };
}
