// The whole product on loopback: the scripted service, the Bridge and Home Assistant.
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type BridgeOptions, startBridge } from './bridge.ts';
import { startHomeAssistant } from './home-assistant.ts';
import { startModel } from './model.ts';

interface StackOptions {
  /** Keeps all state here. Without it, a temporary folder is used and removed at `stop`. */
  dir?: string;
  /** False leaves the Bridge signed out. */
  signIn?: boolean;
  bridge?: Pick<BridgeOptions, 'args' | 'env'>;
}

export type Stack = Awaited<ReturnType<typeof startStack>>;

/** Makes `dir`, or else a temporary folder that goes when `parts` is disposed. */
export function stateFolder(parts: AsyncDisposableStack, dir?: string): string {
  if (dir) {
    mkdirSync(dir, { recursive: true, mode: 0o700 });
    return dir;
  }
  const remove = (path: string) => rmSync(path, { recursive: true, force: true, maxRetries: 5 });
  return parts.adopt(mkdtempSync(join(tmpdir(), 'codex-bridge-stack-')), remove);
}

/** Has `parts` stop this one, before any that were started earlier. */
export function stopWith<T extends { stop(): Promise<unknown> }>(parts: AsyncDisposableStack, part: T): T {
  return parts.adopt(part, async () => void (await part.stop()));
}

export async function startStack(options: StackOptions = {}) {
  const parts = new AsyncDisposableStack();
  const stop = () => parts.disposeAsync();
  try {
    const dir = stateFolder(parts, options.dir);
    const model = stopWith(parts, await startModel());
    const bridge = stopWith(parts, await startBridge({ ...options.bridge, dir, model }));
    if (options.signIn !== false) await bridge.signIn();
    const ha = stopWith(parts, await startHomeAssistant({ dir: join(dir, 'home-assistant'), bridge }));
    return { dir, model, bridge, ha, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
