import { afterAll, beforeEach } from 'vitest';
import { type BridgeOptions, startBridge } from './bridge.ts';
import { startModel } from './model.ts';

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
