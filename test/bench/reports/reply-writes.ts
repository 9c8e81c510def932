import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { startModel } from '../../../dev/service/model.ts';
import { stateFolder, stopWith } from '../../../dev/stack/parts.ts';
import { startBareSide } from '../bare-side.ts';
import { startBridgeSide } from '../bridge-side.ts';
import { overTree, writeBack, writtenMB } from '../kernel.ts';
import type { Side } from '../measure.ts';
import { pacedReply } from '../paced.ts';
import { limitRow, type Report } from '../report.ts';

const REPLIES = 3;
/** Codex goes on writing for a moment after a turn. */
const AFTERMATH_MS = 3000;

export default (async (add, parts) => {
  const model = stopWith(parts, await startModel());

  async function mostWritten(side: Side, catchUp?: () => Promise<unknown>) {
    const settle = () => sleep(AFTERMATH_MS).then(catchUp);
    const prompt = await side.loadedChat();
    await settle();
    const most = { own: 0, all: 0 };
    for (let reply = 0; reply < REPLIES; reply += 1) {
      writeBack(side.dir);
      const [own, all] = [writtenMB(side.pid), overTree(side.pid, writtenMB)];
      await pacedReply(model, prompt, 500);
      await settle();
      most.own = Math.max(most.own, writtenMB(side.pid) - own);
      most.all = Math.max(most.all, overTree(side.pid, writtenMB) - all);
    }
    assert.ok(most.own > 0, 'The kernel counted no writes');
    return most;
  }

  const bareSide = stopWith(parts, await startBareSide(model, stateFolder(parts)));
  const side = stopWith(parts, await startBridgeSide(model));
  // A search makes the Bridge write its index now, and not a minute later.
  const [bare, bridge] = await Promise.all([
    mostWritten(bareSide),
    mostWritten(side, () => side.bridge.get('/v1/search?q=talk')),
  ]);
  add(limitRow('Bytes the Bridge writes for a 500-delta reply', 'MB', bridge.own, 0.5));
  add(limitRow('The same, Codex included', 'MB', bridge.all, 1.5, bare.all));
}) satisfies Report;
