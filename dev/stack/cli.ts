// script/stack, which is also behind `npm start` and `npm run demo`.
import { once } from 'node:events';
import { createServer } from 'node:net';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { demoConversation } from '../demo/demo.ts';
import { walkThroughHall } from '../demo/demo-home.ts';
import { startModel } from '../service/model.ts';
import { startRelay } from '../service/model-relay.ts';
import { type Bridge, startBridge } from './bridge.ts';
import { startHomeAssistant } from './home-assistant.ts';
import { stateFolder, stopWith } from './parts.ts';

const USAGE = `Usage: script/stack [OPTION...]

Runs Home Assistant, the Bridge and Codex on loopback, until Ctrl+C or SIGTERM.

  --json       print one line of JSON with addresses and tokens when ready
  --no-ha      leave Home Assistant out
  --dir DIR    keep all state in DIR (default: a temporary folder)
  --port N     Home Assistant's port (default: any free one)
  --model URL  use a scripted service that is already running
  --chatgpt    use OpenAI's real service; you sign in from the panel`;

const DEMO_HINT = 'The model is scripted. Log in and ask: Why does the hall light not come on?';

type Options = ReturnType<typeof readOptions>;
type HomeAssistant = Awaited<ReturnType<typeof startHomeAssistant>>;

function readOptions() {
  const flag = { type: 'boolean' } as const;
  const value = { type: 'string' } as const;
  const { values } = parseArgs({
    options: { json: flag, 'no-ha': flag, chatgpt: flag, help: flag, dir: value, model: value, port: value },
  });
  if (values.chatgpt && values.model) throw new Error('Choose either --chatgpt or --model.');
  if (values.model && !URL.canParse(values.model)) throw new Error('--model takes a URL.');
  const port = values.port === undefined ? undefined : Number(values.port);
  if (port !== undefined && !(Number.isInteger(port) && port > 0 && port < 65_536)) {
    throw new Error('--port takes a number from 1 to 65535.');
  }
  return { ...values, port, dir: values.dir && resolve(values.dir) };
}

async function requireFreePort(port: number) {
  const probe = createServer().listen(port, '127.0.0.1');
  await once(probe, 'listening').catch((error) => {
    throw new Error(`Port ${port} is not free (${error.code}). Choose another, as in: npm start -- --port 8200`);
  });
  await once(probe.close(), 'close');
}

async function chooseModel(parts: AsyncDisposableStack, options: Options) {
  if (options.chatgpt) return null;
  if (options.model) return stopWith(parts, await startRelay(options.model));
  const model = stopWith(parts, await startModel());
  model.fallback = demoConversation;
  return model;
}

function asJson(bridge: Bridge, ha?: HomeAssistant): string {
  return JSON.stringify({
    bridge_url: bridge.url,
    bridge_token: bridge.token,
    bridge_pid: bridge.pid,
    data: bridge.data,
    ...(ha && { ha_url: ha.url, ha_config: ha.config, admin_token: ha.adminToken, user_token: ha.userToken }),
  });
}

function forPeople({ chatgpt }: Options, bridge: Bridge, ha?: HomeAssistant): string {
  const rows = ha
    ? { Open: `${ha.url}/codex`, Username: ha.login.username, Password: ha.login.password }
    : { Bridge: bridge.url, 'Token file': bridge.tokenFile };
  return [
    `\nCodex Bridge is ready. ${chatgpt ? 'Sign in with ChatGPT in the panel.' : DEMO_HINT}\n`,
    ...Object.entries({ ...rows, Workspaces: bridge.workspaces }).map(([name, text]) => `  ${name.padEnd(12)}${text}`),
    '\nPress Ctrl+C to stop.',
  ].join('\n');
}

async function run(options: Options) {
  // A signal during start-up takes effect when the part that is starting can be stopped cleanly.
  const stopping = new AbortController();
  const stopped = once(stopping.signal, 'abort');
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => stopping.abort());

  await using parts = new AsyncDisposableStack();
  if (options.port && !options['no-ha']) await requireFreePort(options.port);
  const dir = stateFolder(parts, options.dir);
  const model = await chooseModel(parts, options);

  console.error('Starting the Bridge and Codex');
  const onLog = (text: string) => process.stderr.write(text);
  const bridge = stopWith(parts, await startBridge({ dir, model, args: ['--log-level', 'warn'], onLog }));
  const health = await bridge.waitForHealth();
  if (health.status !== 'ready') console.error(`Codex cannot work here: ${health.cause?.message ?? health.status}`);
  else if (model) await bridge.signIn();
  if (stopping.signal.aborted) return;

  let ha: HomeAssistant | undefined;
  if (!options['no-ha']) {
    console.error('Starting Home Assistant');
    const home = { dir: join(dir, 'home-assistant'), house: true, access: 'change' } as const;
    ha = stopWith(parts, await startHomeAssistant({ ...home, bridge, port: options.port }));
    await walkThroughHall(ha);
  }
  if (stopping.signal.aborted) return;

  console.log(options.json ? asJson(bridge, ha) : forPeople(options, bridge, ha));
  // Signal handlers do not keep Node alive, and the stack stays up even if its Bridge is killed.
  parts.adopt(
    setInterval(() => {}, 3_600_000),
    clearInterval,
  );
  await stopped;
}

try {
  const options = readOptions();
  if (options.help) console.log(USAGE);
  else await run(options);
} catch (error) {
  console.error((error as Error).message);
  process.exitCode = 1;
}
