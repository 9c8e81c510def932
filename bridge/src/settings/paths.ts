import { join } from 'node:path';
import { Refusal } from '../contract/refusal.ts';
import { privateFolder } from '../files/private.ts';

/** The App's fixed layout. The Dockerfile and the AppArmor profile name the same places. */
export const APP = {
  options: '/data/options.json',
  data: '/data/bridge',
  clearances: '/data/bridge/codex-temp/cleared',
  workspaces: '/config/workspaces',
  codex: '/opt/codex',
  mcpPackages: '/opt/mcp-packages',
  requirements: '/etc/codex/requirements.toml',
  shim: '/opt/codex-bridge/sandbox',
  bubblewrap: '/usr/bin/bwrap',
  /** Holds a copy of bubblewrap for each kind of worker. Its path selects the AppArmor child. */
  launchers: '/usr/libexec/codex-bridge',
  startRecord: '/run/codex-bridge/start.json',
};

export type Paths = ReturnType<typeof preparePaths>;

/** Creates the state folders and gives every place where the Bridge keeps something. */
export function preparePaths(dataFolder: string, workspacesFolder: string | undefined) {
  const data = privateFolder(dataFolder);
  const workspaces = privateFolder(workspacesFolder ?? join(data, 'workspaces'));
  if (`${data}/`.startsWith(`${workspaces}/`)) {
    throw new Refusal(400, 'data_in_workspaces', 'The data folder must not be, or lie inside, the workspaces folder.');
  }
  return {
    data,
    workspaces,
    token: join(data, 'token'),
    lock: join(data, 'bridge.lock'),
    database: join(data, 'bridge.sqlite'),
    spool: privateFolder(join(data, 'spool')),
    codexHome: privateFolder(join(data, 'codex')),
    codexRequirements: privateFolder(join(data, 'codex-requirements')),
    codexShim: privateFolder(join(data, 'codex-shim')),
    codexTemp: privateFolder(join(data, 'codex-temp')),
    clearances: join(data, 'codex-temp/cleared'),
    // Dot names cannot collide with a workspace's.
    scratch: privateFolder(join(workspaces, '.scratch')),
    proof: privateFolder(join(workspaces, '.proof')),
  };
}
