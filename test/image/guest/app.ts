import assert from 'node:assert/strict';
import { chmodSync, existsSync, mkdirSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Chat } from '../../../bridge/src/contract/chats.ts';
import { BridgeClient } from '../../stack/bridge-client.ts';
import { type Step, say, script, startModel } from '../../stack/model.ts';
import { docker, loadImage, loadProfile, run, slowlyUntil } from './docker.ts';

export const SLUG = 'local_codex_bridge';
export const SUPERVISOR_TOKEN = 'planted-supervisor-token';
const OPTIONS = {
  enable_mcp: false,
  enable_local_mcp: false,
  enable_stdio_mcp: false,
  enable_browser: false,
  max_parallel_turns: 3,
  log_level: 'info',
};

export const model = await startModel();
await Promise.all([loadImage('app'), loadProfile('app', SLUG)]);

interface AppOptions {
  apparmor?: string;
  /** Holds `data` and `config`. */
  volumes?: string;
  options?: object;
}

/** The App's container. Only one runs at a time, because it shares the guest's loopback with the scripted model. */
export class App extends BridgeClient {
  static current: App | undefined;
  override url = 'http://127.0.0.1:8766';
  id = '';
  volumes = '';

  static async start({ apparmor = SLUG, volumes = mkdtempSync('/srv/app-'), options }: AppOptions = {}) {
    await App.current?.stop();
    const app = Object.assign(new App(), { volumes });
    for (const folder of ['/data', '/config']) mkdirSync(app.path(folder), { recursive: true });
    writeFileSync(app.path('/data/options.json'), JSON.stringify({ ...OPTIONS, ...options }));
    chmodSync(app.path('/data/options.json'), 0o600);
    app.id = await docker(
      ...['run', '--detach', '--init', '--oom-score-adj=200', '--tmpfs=/tmp', '--volume=/dev:/dev:ro'],
      ...[`--security-opt=apparmor=${apparmor}`, '--security-opt=seccomp=unconfined'],
      ...[`--volume=${app.path('/data')}:/data`, `--volume=${app.path('/config')}:/config`],
      ...[`--env=SUPERVISOR_TOKEN=${SUPERVISOR_TOKEN}`, `--env=HASSIO_TOKEN=${SUPERVISOR_TOKEN}`, '--env=TZ=UTC'],
      ...['--network=host', '--add-host=supervisor:127.0.0.1', 'app', '--scripted-service', model.url],
    );
    App.current = app;
    await app.#settle();
    return app;
  }

  /** Where the guest has a file of the container's volumes. */
  path = (...inContainer: string[]) => join(this.volumes, ...inContainer);

  log = () => run('sh', '-c', `docker logs --tail 30 ${this.id} 2>&1`);

  /** Gives the exit code. */
  async stop(): Promise<number> {
    App.current = undefined;
    await docker('stop', '--time=60', this.id);
    return Number(await docker('wait', this.id));
  }

  /** Has the model take one step, and gives what it saw of the result. */
  async act(chat: Chat, step: Step): Promise<string> {
    const prompt = `Step ${model.requests.length}.`;
    model.when(prompt, [step], [say('Done')]);
    const { id } = await this.send(chat, prompt);
    await slowlyUntil('the turn', async () => !/queued|running/.test((await this.get(`/v1/turns/${id}`)).status));
    assert.partialDeepStrictEqual(await this.get(`/v1/turns/${id}`), { status: 'completed' });
    return model.requestsFor(prompt).at(-1).outputs.at(-1);
  }

  /** Runs a command to its end, in code mode as the default model does, and gives its output. */
  shell(chat: Chat, cmd: string): Promise<string> {
    return this.act(
      chat,
      script(`let step = await tools.exec_command(${JSON.stringify({ cmd })}), output = step.output;
        while (step.session_id) {
          step = await tools.write_stdin({ session_id: step.session_id, chars: '' });
          output += step.output;
        }
        text(output);`),
    );
  }

  async #settle(): Promise<void> {
    const live = () => fetch(`${this.url}/live`).catch(() => false);
    const pid = await docker('inspect', '-f', '{{.State.Pid}}', this.id);
    await slowlyUntil('the App to listen', () => {
      assert(existsSync(`/proc/${pid}`), 'The App exited');
      return live();
    });
    this.token = readFileSync(this.path('/data/bridge/token'), 'utf8').trim();
    await slowlyUntil('the proof', async () => (await this.get('/v1/health')).status !== 'starting');
  }
}

let shared: App | undefined;

/** A ready, signed-in App. Scenarios that follow one another share it. */
export async function readyApp(): Promise<App> {
  if (shared && shared === App.current) return shared;
  const app = await App.start();
  assert.partialDeepStrictEqual(await app.get('/v1/health'), { status: 'ready', cause: null });
  await app.signIn();
  shared = app;
  return app;
}
