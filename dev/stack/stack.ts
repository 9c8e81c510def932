// The whole product on loopback: the scripted service, the Bridge and Home Assistant.
import { join } from 'node:path';
import { startModel } from '../service/model.ts';
import { type BridgeOptions, startBridge } from './bridge.ts';
import { startHomeAssistant } from './home-assistant.ts';
import { stateFolder, stopWith } from './parts.ts';

interface StackOptions {
  /** Keeps all state here. Without it, a temporary folder is used and removed at `stop`. */
  dir?: string;
  /** False leaves the Bridge signed out. */
  signIn?: boolean;
  bridge?: Pick<BridgeOptions, 'args' | 'env' | 'guardian' | 'network'>;
}

export async function startStack(options: StackOptions = {}) {
  const parts = new AsyncDisposableStack();
  const stop = () => parts.disposeAsync();
  try {
    const dir = stateFolder(parts, options.dir);
    const model = stopWith(parts, await startModel());
    const bridge = stopWith(parts, await startBridge({ ...options.bridge, dir, model }));
    if (options.signIn !== false) await bridge.signIn();
    const home = { dir: join(dir, 'home-assistant'), throwaway: !options.dir, bridge };
    const ha = stopWith(parts, await startHomeAssistant(home));
    return { dir, model, bridge, ha, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
