import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Paths } from '../settings/paths.ts';
import type { CodexSetting } from './configuration.ts';
import { Connection, UNWATCHED } from './connection.ts';
import { initialize } from './initialize.ts';
import { prepareLaunch } from './launch.ts';
import { forgetPolicy } from './policy.ts';

const REVOKE_TIMEOUT_MS = 15_000;

async function revoke(paths: Paths, setting: CodexSetting): Promise<void> {
  const codex = new Connection(prepareLaunch(paths, setting), UNWATCHED);
  const timer = setTimeout(() => codex.kill(), REVOKE_TIMEOUT_MS);
  try {
    await initialize(codex);
    await codex.request('account/logout', undefined);
  } finally {
    clearTimeout(timer);
    codex.kill();
    await codex.closed;
  }
}

/** Signs out while no Codex serves. One is started only to tell OpenAI, and the sign-in goes even if that fails. */
export async function signOutAlone(paths: Paths, setting: CodexSetting): Promise<void> {
  await revoke(paths, setting).catch(() => {});
  rmSync(join(paths.codexHome, 'auth.json'), { force: true });
  forgetPolicy(paths);
}
