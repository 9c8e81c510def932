// Bare `codex app-server`: signed in, with the Bridge's permission profile, and with no gate, storage or HTTP.
// It shares no code with the Bridge, so a slow-down there cannot hide in the baseline.
import { spawn } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { stringify } from 'smol-toml';
import type { ScriptedModel } from '../../dev/service/model.ts';
import { codexPackage } from '../../dev/service/model-catalogue.ts';
import { type McpSetting, type Side, Stopwatch } from './measure.ts';

function configuration(service: string, mcp: McpSetting | undefined): string {
  const filesystem = {
    ':root': 'deny',
    ':minimal': 'read',
    [codexPackage()]: 'read',
    ':workspace_roots': { '.': 'write', '.git': 'write' },
  };
  return stringify({
    chatgpt_base_url: `${service}/backend-api`,
    openai_base_url: `${service}/v1`,
    cli_auth_credentials_store: 'file',
    allow_login_shell: false,
    check_for_update_on_startup: false,
    analytics: { enabled: false },
    agents: { enabled: false },
    features: { apps: false, plugins: false, shell_snapshot: false },
    default_permissions: 'work',
    permissions: { work: { filesystem } },
    ...(mcp && {
      mcp_servers: {
        direct: { url: mcp.url, required: true, default_tools_approval_mode: 'approve', omit_tools_from: ['deferred'] },
      },
    }),
  });
}

/** `startMs` runs from the spawn to the answer to `initialize`, in a new home. */
export async function startBareSide(
  model: ScriptedModel,
  dir: string,
  mcp?: McpSetting,
): Promise<Side & { startMs: number }> {
  const home = join(dir, 'home');
  const temp = join(dir, 'tmp');
  for (const folder of [home, temp]) mkdirSync(folder);
  writeFileSync(join(home, 'config.toml'), configuration(model.url, mcp));
  await mcp?.network.borrow(Number(new URL(model.url).port));
  const [program, ...command] = [...(mcp?.network.enter ?? []), join(codexPackage(), 'bin/codex')];
  const began = performance.now();
  const codex = spawn(program, [...command, 'app-server', '--strict-config'], {
    cwd: dir,
    env: {
      PATH: process.env.PATH,
      HOME: home,
      CODEX_HOME: home,
      TMPDIR: temp,
      RUST_LOG: 'off',
      ...mcp?.network.env,
      CODEX_APP_SERVER_LOGIN_ISSUER: model.url,
    },
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const exited = once(codex, 'exit');

  const messages = new EventEmitter();
  const watches = new Map<string, Stopwatch>();
  createInterface({ input: codex.stdout }).on('line', (line) => {
    const message = JSON.parse(line);
    const { method, params } = message;
    if (method === 'item/agentMessage/delta') watches.get(params.threadId)?.delta(params.delta);
    else if (method === 'turn/completed') watches.get(params.threadId)?.end(params.turn.status);
    else if (method !== 'error') messages.emit(method ?? `reply ${message.id}`, message);
  });

  let nextId = 0;
  const write = (message: object) => codex.stdin.write(`${JSON.stringify(message)}\n`);
  async function request(method: string, params: object) {
    const id = nextId++;
    write({ id, method, params });
    const [{ result, error }] = await once(messages, `reply ${id}`);
    if (error) throw new Error(`Bare Codex refused ${method}: ${error.message}`);
    return result;
  }

  await request('initialize', { clientInfo: { name: 'bench', version: '0' }, capabilities: { experimentalApi: true } });
  const startMs = performance.now() - began;
  write({ method: 'initialized' });
  await Promise.all([once(messages, 'account/updated'), request('account/login/start', { type: 'chatgptDeviceCode' })]);

  return {
    pid: codex.pid ?? 0,
    dir,
    startMs,
    async loadedChat() {
      const cwd = mkdtempSync(join(dir, 'workspace-'));
      const { thread } = await request('thread/start', { cwd, permissions: 'work', approvalPolicy: 'never' });
      const prompt = async (text: string) => {
        const watch = new Stopwatch();
        watches.set(thread.id, watch);
        const started = request('turn/start', { threadId: thread.id, input: [{ type: 'text', text }] });
        const [timed] = await Promise.all([watch.result, started]);
        return timed;
      };
      await prompt('Warm up');
      return prompt;
    },
    async stop() {
      codex.stdin.end();
      await exited;
    },
  };
}
