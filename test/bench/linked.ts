import { createConnection, createLongLivedTokenAuth } from 'home-assistant-js-websocket';
import { startModel } from '../../dev/service/model.ts';
import { type BridgeOptions, startBridge } from '../../dev/stack/bridge.ts';
import { startHomeAssistant } from '../../dev/stack/home-assistant.ts';
import { stateFolder, stopWith } from '../../dev/stack/parts.ts';
import { until } from '../../dev/stack/wait.ts';

interface Choices {
  bridge?: Partial<BridgeOptions>;
  files?: Record<string, string>;
  configuration?: string;
}

/** A signed-in Bridge, linked to a real Home Assistant that holds the house, and an administrator's socket to that. */
export async function startLinked(parts: AsyncDisposableStack, choices: Choices = {}) {
  const model = stopWith(parts, await startModel());
  const bridge = stopWith(parts, await startBridge({ model, guardian: 'off', ...choices.bridge }));
  await bridge.signIn();
  const dir = stateFolder(parts);
  const ha = stopWith(parts, await startHomeAssistant({ ...choices, dir, bridge, house: true, access: 'change' }));
  const socket = await createConnection({ auth: createLongLivedTokenAuth(ha.url, ha.adminToken) });
  parts.defer(() => socket.close());
  await until('the link', async () => (await bridge.get('/v1/home')).connected);
  return { model, bridge, ha, socket };
}
