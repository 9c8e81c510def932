import { once } from 'node:events';
import { existsSync, mkdtempDisposableSync, readFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { askNobody } from '../codex/connection.ts';
import { APP_GATE_PORT, imageFiles } from '../codex/image.ts';
import { installedCodexFolder } from '../codex/launch.ts';
import { CodexRuntime } from '../codex/runtime.ts';
import type { Health } from '../contract/system.ts';
import { Feed } from '../events/feed.ts';
import { type AppStart, newStart } from '../sandbox/start-record.ts';
import { APP, preparePaths } from '../settings/paths.ts';
import { loadToken } from '../settings/token.ts';

const ignore = () => {};

function currentAppStart(): AppStart | undefined {
  if (!existsSync(APP.startRecord)) return undefined;
  return { ...newStart(APP.startRecord, imageFiles()), id: JSON.parse(readFileSync(APP.startRecord, 'utf8')).id };
}

/** Runs the proof on a Codex of its own in throwaway folders, so a running Bridge and its sign-in are left alone. */
export async function proveOnTrial(): Promise<void> {
  const appStart = currentAppStart();
  // In the App, AppArmor permits only the App's own folders.
  using data = mkdtempDisposableSync(join(appStart ? join(APP.data, 'codex-temp') : tmpdir(), 'codex-bridge-proof-'));
  using workspaces = mkdtempDisposableSync(join(appStart ? join(APP.workspaces, '.proof') : data.path, 'trial-'));
  const paths = preparePaths(data.path, workspaces.path);
  await loadToken(paths.token);
  await using target = createServer((socket) => socket.destroy()).listen(0, '127.0.0.1');
  await once(target, 'listening');

  const setting = {
    packageFolder: appStart ? APP.codex : installedCodexFolder(),
    gateOrigin: `http://127.0.0.1:${appStart ? APP_GATE_PORT : (target.address() as AddressInfo).port}`,
    scriptedService: undefined,
    appStart,
  };
  const feed = new Feed();
  const settled = new Promise<Health>((resolve) => feed.on('health.updated', ({ health }) => resolve(health)));
  const runtime = new CodexRuntime({
    paths,
    setting,
    feed,
    log: { debug: ignore, info: ignore, warn: ignore, error: ignore },
    askPerson: askNobody,
  });
  runtime.start();
  const { cause } = await settled;
  await runtime.stop();
  if (cause) throw new Error(cause.message);
}
