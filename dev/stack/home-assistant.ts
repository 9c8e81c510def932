import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, existsSync, mkdirSync, openSync, readFileSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { dirname, join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { HomeAccess } from '../../bridge/src/contract/home.ts';
import { furnishHouse, HOUSE_CONFIGURATION, writeHouse } from '../demo/house.ts';
import { type Accounts, type BridgeAddress, connectBridge, isRunning, onboard } from './home-assistant-api.ts';
import { writeConfig } from './home-assistant-config.ts';

const PYTHON = join(import.meta.dirname, '../../script/python');
const RESTART_EXIT_CODE = 100;
const START_LIMIT_MS = 240_000;
const STOP_LIMIT_MS = 30_000;

interface HomeAssistantOptions {
  /** Becomes the configuration folder. The same one again keeps all state. */
  dir: string;
  /** Nothing reads the folder after `stop`, which then does not wait for Home Assistant to save. */
  throwaway?: boolean;
  /** Without one, the integration is not added. */
  bridge?: BridgeAddress;
  /** Added to this process's environment. */
  env?: NodeJS.ProcessEnv;
  port?: number;
  /** Another copy to run in place of the checkout's. */
  integration?: string;
  /** YAML to append to configuration.yaml. */
  configuration?: string;
  /** What set-up answers when asked what Codex may do in the home. The default is `off`. */
  access?: HomeAccess;
  /** Adds the house of `house.ts`. */
  house?: boolean;
  /** Written last, by path within the configuration folder. */
  files?: Record<string, string>;
}

export interface HomeAssistant extends Accounts {
  url: string;
  config: string;
  restart(signal?: NodeJS.Signals): Promise<void>;
  stop(): Promise<void>;
}

/** Fails if the wanted port is taken, so that nothing here talks to somebody else's Home Assistant. */
export async function freePort(wanted = 0): Promise<number> {
  const server = createServer().listen(wanted, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

class CoreProcess {
  readonly #config: string;
  readonly #log: string;
  readonly #env: NodeJS.ProcessEnv;
  #child: ChildProcess | undefined;

  constructor(config: string, env: NodeJS.ProcessEnv = {}) {
    this.#env = { ...process.env, ...env };
    this.#config = config;
    this.#log = join(config, 'console.log');
  }

  start(): void {
    const log = openSync(this.#log, 'w');
    const child = spawn(
      PYTHON,
      ['-P', '-m', 'homeassistant', '--config', this.#config, '--skip-pip', '--log-no-color'],
      {
        env: this.#env,
        stdio: ['ignore', log, log],
      },
    );
    closeSync(log);
    this.#child = child;
    const ended = (code: unknown) => {
      if (this.#child !== child) return;
      this.#child = undefined;
      // Home Assistant restarts by exiting, and leaves the rest to whoever started it.
      if (code === RESTART_EXIT_CODE) this.start();
    };
    child.once('exit', ended).once('error', ended);
  }

  async stop(signal?: NodeJS.Signals): Promise<void> {
    const child = this.#child;
    this.#child = undefined;
    if (!child) return;
    const overdue = setTimeout(() => child.kill('SIGKILL'), STOP_LIMIT_MS);
    child.kill(signal);
    await once(child, 'exit');
    clearTimeout(overdue);
  }

  async until(ready: () => Promise<boolean>): Promise<void> {
    const deadline = Date.now() + START_LIMIT_MS;
    while (!(await ready().catch(() => false))) {
      if (!this.#child || Date.now() > deadline) {
        const output = readFileSync(this.#log, 'utf8').slice(-4000);
        throw new Error(`Home Assistant did not start.\n${output || 'Run script/setup first.'}`);
      }
      await sleep(100);
    }
  }
}

async function loadAccounts(config: string, url: string, core: CoreProcess): Promise<Accounts> {
  const file = join(config, '.storage/stack_accounts');
  if (existsSync(file)) return JSON.parse(readFileSync(file, 'utf8'));
  // The frontend is set up after onboarding and the other APIs that are about to be used.
  await core.until(async () => (await fetch(`${url}/manifest.json`)).ok);
  const accounts = await onboard(url);
  writeFileSync(file, JSON.stringify(accounts), { mode: 0o600 });
  return accounts;
}

/** Real Home Assistant on loopback, onboarded and connected to the Bridge. */
export async function startHomeAssistant(options: HomeAssistantOptions): Promise<HomeAssistant> {
  const config = resolve(options.dir);
  const port = await freePort(options.port);
  const url = `http://127.0.0.1:${port}`;
  if (options.house) writeHouse(config);
  const extraYaml = (options.house ? HOUSE_CONFIGURATION : '') + (options.configuration ?? '');
  writeConfig(config, port, extraYaml, options.integration);
  for (const [path, text] of Object.entries(options.files ?? {})) {
    mkdirSync(dirname(join(config, path)), { recursive: true });
    writeFileSync(join(config, path), text);
  }

  const core = new CoreProcess(config, options.env);
  core.start();
  try {
    const accounts = await loadAccounts(config, url, core);
    const running = () => core.until(() => isRunning(url, accounts.adminToken));
    await running();
    if (options.house) await furnishHouse(url, accounts.adminToken);
    if (options.bridge) await connectBridge(url, accounts.adminToken, options.bridge, options.access);
    await running();
    return {
      ...accounts,
      url,
      config,
      stop: () => core.stop(options.throwaway ? 'SIGKILL' : 'SIGTERM'),
      async restart(signal) {
        await core.stop(signal);
        core.start();
        await running();
      },
    };
  } catch (error) {
    await core.stop();
    throw error;
  }
}
