// What both Codex and the features stand on. It loads quickly, so that Codex can start while the features load.
import { mkdtempDisposableSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type CodexSetting, tokenEndpoints } from './codex/configuration.ts';
import { APP_GATE_PORT } from './codex/image.ts';
import { installedCodexFolder } from './codex/launch.ts';
import { openRenewalRelay } from './codex/renewal-relay.ts';
import type { SettingsPatch } from './contract/system.ts';
import type { Allowed } from './feature/feature.ts';
import { openMcpEndpoint } from './gate/mcp-endpoint.ts';
import type { Supervisor } from './link/discovery.ts';
import type { AppStart } from './sandbox/start-record.ts';
import type { ServerOptions } from './server/server.ts';
import { APP, preparePaths } from './settings/paths.ts';
import { loadToken } from './settings/token.ts';
import { lockData } from './store/lock.ts';
import { StateFiles } from './store/state-files.ts';

export interface BridgeOptions extends ServerOptions {
  data: string;
  workspaces: string | undefined;
  host: string;
  port: number;
  settings: SettingsPatch;
  features: Allowed;
  /** The folder of the stdio MCP packages, outside the App. */
  mcpPackages?: string | undefined;
  /** In place of a quarter of the machine's. */
  commandMemoryBytes?: number | undefined;
  /** In place of half a minute. */
  guardianWaitMs?: number | undefined;
  scriptedService: string | undefined;
  /** Set in the App. */
  appStart?: AppStart;
  /** Set in the App, and by `serve --supervisor`. */
  supervisor?: Supervisor | undefined;
}

/** It only spares the disk, so the Bridge also runs where the temporary folder is missing or read-only. */
function fleetingFolder() {
  try {
    return mkdtempDisposableSync(join(tmpdir(), 'codex-bridge-'));
  } catch {
    return undefined;
  }
}

export type Ground = Awaited<ReturnType<typeof openGround>>;

export async function openGround(options: BridgeOptions, opened: AsyncDisposableStack) {
  const { scriptedService, appStart } = options;
  const paths = preparePaths(options.data, options.workspaces);
  opened.defer(lockData(paths.lock));
  const token = await loadToken(paths.token);
  const endpoint = await openMcpEndpoint(appStart ? APP_GATE_PORT : 0);
  opened.defer(endpoint.close);
  const stateFiles = new StateFiles(paths.data);
  const renewalRelay = await openRenewalRelay(tokenEndpoints(scriptedService).renew, stateFiles.signIn);
  opened.defer(renewalRelay.close);
  const packageFolder = appStart ? APP.codex : installedCodexFolder();
  const fleeting = opened.use(fleetingFolder())?.path;
  const setting: CodexSetting = {
    packageFolder,
    gateOrigin: endpoint.origin,
    renewalRelay,
    scriptedService,
    appStart,
    fleeting,
  };
  return { options, paths, stateFiles, token, endpoint, setting };
}
