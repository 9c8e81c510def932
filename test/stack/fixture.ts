import { randomUUID } from 'node:crypto';
import { createConnection, createLongLivedTokenAuth, type HassEntity } from 'home-assistant-js-websocket';
import { afterAll, beforeEach } from 'vitest';
import type { HomeAccess } from '../../bridge/src/contract/home.ts';
import { call, say, startModel } from '../../dev/service/model.ts';
import { type BridgeOptions, startBridge } from '../../dev/stack/bridge.ts';
import { startHomeAssistant } from '../../dev/stack/home-assistant.ts';
import { type HomeOptions, setHomeOptions } from '../../dev/stack/home-assistant-api.ts';
import { stateFolder, stopWith } from '../../dev/stack/parts.ts';
import { until } from '../../dev/stack/wait.ts';

/** One scripted service and one Bridge for a whole test file. A failing test prints what the Bridge logged. */
export async function bridgeForFile({ signIn = true, ...options }: Partial<BridgeOptions> & { signIn?: boolean } = {}) {
  const model = await startModel();
  const bridge = await startBridge({ model, ...options });
  afterAll(async () => {
    await bridge.stop();
    await model.stop();
  });
  beforeEach(({ onTestFailed }) => {
    bridge.log = '';
    onTestFailed(() => console.error(bridge.log));
  });
  if (signIn) await bridge.signIn();
  return { model, bridge };
}

interface HomeChoices {
  access?: HomeAccess;
  /** By path within the configuration folder. They replace the house's own, even `configuration.yaml`. */
  files?: Record<string, string>;
  /** YAML to append to configuration.yaml. */
  configuration?: string;
  /** Added to Home Assistant's environment. */
  env?: NodeJS.ProcessEnv;
  /** More arguments for the Bridge's `serve`. */
  args?: string[];
}

/** Like `bridgeForFile`, and linked to a real Home Assistant that holds the house. */
export async function homeForFile({ access = 'change', args = [], ...choices }: HomeChoices = {}) {
  const { model, bridge } = await bridgeForFile({ args });
  const parts = new AsyncDisposableStack();
  afterAll(() => parts.disposeAsync());
  const dir = stateFolder(parts);
  const home = { ...choices, dir, bridge, access, house: true, throwaway: true };
  const ha = stopWith(parts, await startHomeAssistant(home));
  const socket = await createConnection({ auth: createLongLivedTokenAuth(ha.url, ha.adminToken) });
  parts.defer(() => socket.close());

  /** Waits for the link, as a test must after restarting either side. */
  const linked = () => until('the link', async () => socket.connected && (await bridge.get('/v1/home')).connected);
  await linked();

  /** Runs a WebSocket command as the administrator. */
  // biome-ignore lint/suspicious/noExplicitAny: a test asserts on the shape of a reply, so it need not declare it
  const ws = <T = any>(message: { type: string; [field: string]: unknown }) => socket.sendMessagePromise<T>(message);
  const act = (action: string, service_data: object = {}) => {
    const [domain, service] = action.split('.');
    return ws({ type: 'call_service', domain, service, service_data });
  };

  /** Has real Codex start calling one tool, in a new chat unless one is given. `output` waits for the turn to end. */
  async function beginTool(name: string, args: object = {}, given?: { id: string }) {
    const chat = given ?? (await bridge.newChat({ model: 'gpt-5.5' }));
    const prompt = `Task ${randomUUID()}`;
    model.when(prompt, [call(name, args, 'mcp__tools')], [say('Done')]);
    const turn = await bridge.send(chat, prompt);
    const output = async () => {
      await bridge.waitForTurn(turn, 'completed');
      // Codex puts its own timing before what a tool returns.
      return (model.requestsFor(prompt).at(-1)?.outputs[0] ?? '').replace(/^Wall time: .*\nOutput:\s*/, '');
    };
    return { chat, turn, prompt, output };
  }

  return {
    model,
    bridge,
    ha,
    linked,
    ws,
    act,
    beginTool,
    callTool: async (...asked: Parameters<typeof beginTool>) => (await beginTool(...asked)).output(),
    stateOf: async (id: string) => (await ws<HassEntity[]>({ type: 'get_states' })).find((s) => s.entity_id === id),
    /** Makes one of the house's devices report this state, which may be `unavailable`. */
    setState: (entity_id: string, state: string | number) => act('house.set', { entity_id, state: String(state) }),
    /** Changes the integration's options, and waits for the new link. They must differ from the present ones. */
    async setOptions(options: HomeOptions) {
      const { seq } = await bridge.get('/v1/notes');
      await setHomeOptions(ha.url, ha.adminToken, options);
      await until('the link to drop', async () => (await bridge.get('/v1/notes')).seq > seq);
      await until('the new link', async () => {
        const status = await bridge.get('/v1/home');
        return status.connected && status.access === options.access;
      });
    },
  };
}
