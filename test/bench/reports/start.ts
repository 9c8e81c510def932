import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { startModel } from '../../../dev/service/model.ts';
import { startBridge } from '../../../dev/stack/bridge.ts';
import { stateFolder, stopWith } from '../../../dev/stack/parts.ts';
import { startBareSide } from '../bare-side.ts';
import { type Report, ratioRow } from '../report.ts';
import { alternate, median } from '../samples.ts';

/** The tests' usual 50 ms would be half of the baseline. */
const LOOK_MS = 5;

export default (async (add, parts) => {
  const model = stopWith(parts, await startModel());
  const { bare, bridge } = await alternate(15, {
    async bare() {
      const side = await startBareSide(model, stateFolder(parts));
      await side.stop();
      return side.startMs;
    },
    async bridge() {
      await using own = new AsyncDisposableStack();
      const began = performance.now();
      const started = stopWith(own, await startBridge({ model, guardian: 'off', settle: false }));
      const status = async () => (await started.get('/v1/health')).status;
      while ((await status()) === 'starting') await sleep(LOOK_MS);
      const took = performance.now() - began;
      assert.equal(await status(), 'ready');
      return took;
    },
  });
  add(ratioRow('Start to ready, proof included', 'ms', median(bare), median(bridge), 4));
}) satisfies Report;
