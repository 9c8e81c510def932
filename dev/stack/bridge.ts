// Runs the built Bridge as its own process, with real Codex and real bubblewrap below it.
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { Network } from '../../test/stack/network.ts';
import { BridgeClient } from './bridge-client.ts';

const BUNDLE = join(import.meta.dirname, '../../dist/codex-bridge.js');
const LOG_TAIL = 200_000;

export interface BridgeOptions {
  /** Holds `data/` and `workspaces/`. Without it, a temporary folder is used and removed at `stop`. */
  dir?: string;
  /** The scripted service. Null means OpenAI's real one. */
  model: { url: string } | null;
  /** Runs it inside this test network. Its URL works from outside too. */
  network?: Network;
  /** A command that prepares the Bridge's surroundings and then becomes it. */
  under?: string[];
  /** An installed copy to run in place of the checkout's. */
  bundle?: string;
  /** Without it, the product's default. */
  guardian?: 'all' | 'unattended' | 'off';
  /** More arguments for `serve`. */
  args?: string[];
  /** Added to this process's environment. */
  env?: NodeJS.ProcessEnv;
  /** False returns as soon as the Bridge listens, without waiting for Codex and the proof. */
  settle?: boolean;
  /** Receives the log as it is written. */
  onLog?: (text: string) => void;
}

export class Bridge extends BridgeClient {
  readonly dir: string;
  readonly data: string;
  readonly workspaces: string;
  /** Its `TMPDIR`, where a killed Bridge leaves a folder. */
  readonly temporary = mkdtempSync(join(tmpdir(), 'codex-bridge-tmp-'));
  pid = 0;
  tokenFile = '';
  /** The latest of what the Bridge wrote to stderr, across restarts. */
  log = '';
  /** Settles with the exit code of the current process, or null if a signal ended it. */
  exited: Promise<number | null> = Promise.resolve(null);

  readonly #options: BridgeOptions;
  #child: ChildProcess | undefined;

  constructor(options: BridgeOptions) {
    super();
    this.#options = options;
    this.dir = options.dir ?? mkdtempSync(join(tmpdir(), 'codex-bridge-'));
    this.data = join(this.dir, 'data');
    this.workspaces = join(this.dir, 'workspaces');
  }

  /** Starts the Bridge on the same data and port, after stopping it if it still runs. */
  async restart(): Promise<void> {
    await this.kill('SIGTERM');
    const { url, token_file } = JSON.parse(await this.#launch());
    this.url = url;
    this.tokenFile = token_file;
    this.token = readFileSync(token_file, 'utf8').trim();
    if (this.#options.settle !== false) await this.waitForHealth();
  }

  /** Ends the process and keeps its data. Gives the exit code. */
  kill(signal: NodeJS.Signals = 'SIGKILL'): Promise<number | null> {
    this.#child?.kill(signal);
    return this.exited;
  }

  async stop(): Promise<void> {
    await this.kill('SIGTERM');
    rmSync(this.temporary, { recursive: true, force: true });
    if (!this.#options.dir) rmSync(this.dir, { recursive: true, force: true, maxRetries: 5 });
  }

  /** Gives the line that the Bridge prints once it listens. */
  async #launch(): Promise<string> {
    const { model, bundle = BUNDLE, guardian, args = [], env, onLog, network, under = [] } = this.#options;
    const port = this.url ? new URL(this.url).port : String((await network?.expose()) ?? 0);
    if (model) await network?.borrow(Number(new URL(model.url).port));
    const serve = ['serve', '--data', this.data, '--workspaces', this.workspaces, '--port', port];
    if (guardian) serve.push('--guardian', guardian);
    if (model) serve.push('--scripted-service', model.url);
    const [program = '', ...command] = [
      ...under,
      ...(network?.enter ?? []),
      process.execPath,
      bundle,
      ...serve,
      ...args,
    ];
    const child = spawn(program, command, {
      env: { ...process.env, TMPDIR: this.temporary, ...network?.env, ...env },
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    this.#child = child;
    this.pid = child.pid ?? 0;
    this.exited = once(child, 'close').then(([code]) => code);
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      this.log = (this.log + text).slice(-LOG_TAIL);
      onLog?.(text);
    });
    for await (const line of createInterface({ input: child.stdout })) return line;
    throw new Error(`The Bridge exited with code ${await this.exited} before it listened:\n${this.log}`);
  }
}

/** Returns once health is past `starting`. The Bridge is not signed in until `signIn`. */
export async function startBridge(options: BridgeOptions): Promise<Bridge> {
  const bridge = new Bridge(options);
  try {
    await bridge.restart();
  } catch (error) {
    await bridge.stop();
    throw error;
  }
  return bridge;
}
