import { mkdtempDisposableSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { stateFolder, stopWith } from '../../../dev/stack/parts.ts';
import { startBareSide } from '../bare-side.ts';
import { throughHomeAssistant } from '../bridge-side.ts';
import { overTree, writeBack, writtenMB } from '../kernel.ts';
import { startLinked } from '../linked.ts';
import type { Side } from '../measure.ts';
import { limitRow, type Report } from '../report.ts';

const IDLE_MS = 10 * 60_000;

/** From the end of a chat, so that its search index and the unloading of its thread count too. */
async function idleAfterChat(side: Side): Promise<() => number> {
  await side.loadedChat();
  writeBack(side.dir);
  const before = overTree(side.pid, writtenMB);
  return () => overTree(side.pid, writtenMB) - before;
}

// Other reports may run meanwhile: the kernel counts by process, and these only sleep.
export default (async (add, parts) => {
  // The App's /tmp is memory too.
  const TMPDIR = parts.use(mkdtempDisposableSync('/dev/shm/codex-bridge-')).path;
  const { model, bridge, socket } = await startLinked(parts, { bridge: { env: { TMPDIR } } });
  const bare = await idleAfterChat(stopWith(parts, await startBareSide(model, stateFolder(parts))));
  const written = await idleAfterChat(await throughHomeAssistant(bridge, socket));
  async function wait() {
    await using _ = parts.move();
    await sleep(IDLE_MS);
    await bridge.waitForHealth('ready');
    return limitRow('Bytes written in ten idle minutes, Codex included', 'MB', written(), 1, bare());
  }
  add(wait());
}) satisfies Report;
