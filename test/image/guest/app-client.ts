import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Chat } from '../../../bridge/src/contract/chats.ts';
import { type Step, say, script, startModel } from '../../../dev/service/model.ts';
import { BridgeClient } from '../../../dev/stack/bridge-client.ts';
import { slowlyUntil } from './system.ts';

export const SLUG = 'local_codex_bridge';
export const DIAL = `bash -c 'exec 3<>/dev/tcp/127.0.0.1/8766'`;
const OPTIONS = {
  enable_mcp: false,
  enable_local_mcp: false,
  enable_stdio_mcp: false,
  enable_browser: false,
  max_parallel_turns: 3,
  log_level: 'info',
};

export const model = await startModel(JSON.parse(readFileSync('/job/models.json', 'utf8')));

/** Speaks to the App on the guest's loopback, however it was started. */
export class AppClient extends BridgeClient {
  override url = 'http://127.0.0.1:8766';
  /** The guest's folder that holds `data` and `config`. */
  volumes = '/';

  /** Where the guest has a file of the App's volumes. */
  path = (...inApp: string[]) => join(this.volumes, ...inApp);

  /** What the Supervisor does before each start. */
  prepareVolumes(options: object = {}): void {
    for (const folder of ['/data', '/config']) mkdirSync(this.path(folder), { recursive: true });
    writeFileSync(this.path('/data/options.json'), JSON.stringify({ ...OPTIONS, ...options }), { mode: 0o600 });
  }

  /** Waits until the App with this process has passed or failed its proof. */
  async settle(pid: number): Promise<void> {
    await slowlyUntil('the App to listen', () => {
      assert(existsSync(`/proc/${pid}`), 'The App exited');
      return fetch(`${this.url}/live`).catch(() => false);
    });
    this.token = readFileSync(this.path('/data/bridge/token'), 'utf8').trim();
    await slowlyUntil('the proof', async () => (await this.get('/v1/health')).status !== 'starting');
  }

  async becomeReady(): Promise<void> {
    assert.partialDeepStrictEqual(await this.get('/v1/health'), { status: 'ready', cause: null });
    const account = async () => (await this.get('/v1/account')).status;
    await slowlyUntil('the account', async () => (await account()) !== 'unknown');
    if ((await account()) === 'signed_out') await this.post('/v1/account/login');
    await slowlyUntil('the sign-in', async () => (await account()) === 'signed_in');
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

  /** Runs it from a file, because the gate would stop these words before they reached the sandbox. */
  attempt(chat: Chat, cmd: string): Promise<string> {
    writeFileSync(this.path(chat.workspace, 'attempt.sh'), cmd);
    return this.shell(chat, 'bash attempt.sh');
  }

  async assertConfined(chat: Chat): Promise<void> {
    const label = `perl -e '$b="\\0"x512; $s=pack("L",512); syscall(459,100,$b,$s,0); print unpack("x32 Z*",$b)'`;
    const output = await this.attempt(chat, `${label}; ${DIAL}; unshare --user true`);
    assert(output.includes(`${SLUG}//commands (enforce)`), output);
    assert.match(output, /socket: (Operation not permitted|Permission denied)/);
    assert.match(output, /unshare failed: Operation not permitted/);
  }
}
