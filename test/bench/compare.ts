import { type ScriptedModel, startModel } from '../../dev/service/model.ts';
import { stateFolder, stopWith } from '../../dev/stack/parts.ts';
import { startBareSide } from './bare-side.ts';
import { startBridgeSide } from './bridge-side.ts';
import { startMcpSides } from './mcp-sides.ts';
import type { Measure, Side } from './measure.ts';
import { type Report, ratioRow } from './report.ts';
import { alternate, median } from './samples.ts';
import { bundleWithoutRules } from './without-rules.ts';

async function startSides(measure: Measure, model: ScriptedModel, parts: AsyncDisposableStack): Promise<[Side, Side]> {
  if (measure.baseline === 'direct MCP') return startMcpSides(model, parts);
  const baseline =
    measure.baseline === 'without rules'
      ? startBridgeSide(model, { bundle: bundleWithoutRules(parts) })
      : startBareSide(model, stateFolder(parts));
  return [stopWith(parts, await baseline), stopWith(parts, await startBridgeSide(model, { args: measure.args ?? [] }))];
}

/** Samples a measure on both sides. They are new, so that neither has been warmed up by an earlier measure. */
export const compare =
  (measure: Measure): Report =>
  async (add, parts) => {
    const model = stopWith(parts, await startModel());
    const [before, after] = await startSides(measure, model, parts);
    const { baseline, bridge } = await alternate(measure.samples, {
      baseline: await measure.prepare(before, model),
      bridge: await measure.prepare(after, model),
    });
    add(ratioRow(measure.title, measure.unit, median(baseline), median(bridge), measure.target));
  };
