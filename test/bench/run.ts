// Runs each measure on the Bridge and on bare Codex, and prints a Markdown table. Exits with 1 if a target is missed.
import { readdirSync } from 'node:fs';
import { availableParallelism, cpus, loadavg } from 'node:os';
import { basename, join } from 'node:path';
import { startModel } from '../stack/model.ts';
import { stateFolder, stopWith } from '../stack/parts.ts';
import { startBareSide } from './bare-side.ts';
import { startBridgeSide } from './bridge-side.ts';
import { reportBrowser } from './browser.ts';
import { reportHome } from './home.ts';
import { startMcpSides } from './mcp-sides.ts';
import { type Measure, median } from './measure.ts';
import { reportScanTime } from './scan-time.ts';
import { bundleWithoutRules } from './without-rules.ts';

const row = (...cells: (string | number)[]) => console.log(`| ${cells.join(' | ')} |`);

const SCAN = 'scan-time';
const BROWSER = 'browser';
const HOME = 'home';
const known = [
  ...readdirSync(join(import.meta.dirname, 'measures')).map((file) => basename(file, '.ts')),
  SCAN,
  BROWSER,
  HOME,
];
const chosen = process.argv.length > 2 ? process.argv.slice(2) : known;
if (chosen.some((name) => !known.includes(name))) {
  console.error(`Choose measures from: ${known.join(', ')}`);
  process.exit(2);
}

await using parts = new AsyncDisposableStack();
const model = stopWith(parts, await startModel());
const bareSide = stopWith(parts, await startBareSide(model, stateFolder(parts)));
const bridgeSide = stopWith(parts, await startBridgeSide(model));

async function compare(measure: Measure) {
  await using own = new AsyncDisposableStack();
  // Two new Bridges, so that neither has been warmed up by an earlier measure.
  const started = async (bundle?: string) => stopWith(own, await startBridgeSide(model, bundle));
  let [before, after] = [bareSide, bridgeSide];
  if (measure.baseline === 'without rules') [before, after] = [await started(bundleWithoutRules(own)), await started()];
  if (measure.baseline === 'direct MCP') [before, after] = await startMcpSides(model, own);
  const baseline = { sample: await measure.prepare(before, model), values: [] as number[] };
  const bridge = { sample: await measure.prepare(after, model), values: [] as number[] };
  for (let round = 0; round < measure.samples; round += 1) {
    // The sides take turns to go first, so that drift and left-over work fall on both alike.
    for (const side of round % 2 ? [baseline, bridge] : [bridge, baseline]) side.values.push(await side.sample());
  }
  return { baseline: median(baseline.values), bridge: median(bridge.values) };
}

console.log(`${availableParallelism()} cores, ${cpus()[0]?.model}, load ${loadavg()[0]?.toFixed(1)} at the start\n`);
const columns = ['Measure', 'Samples', 'Baseline', 'Bridge', 'Ratio', 'Target'];
row(...columns);
row(...columns.map(() => '---'));
for (const name of chosen.filter((each) => ![SCAN, BROWSER, HOME].includes(each))) {
  const measure: Measure = (await import(`./measures/${name}.ts`)).default;
  const { baseline, bridge } = await compare(measure);
  const { title, samples, unit, target } = measure;
  const met = !target || bridge / baseline <= target;
  const medians = [baseline, bridge].map((value) => `${Math.round(value)} ${unit}`);
  row(
    title,
    samples,
    ...medians,
    (bridge / baseline).toFixed(2),
    target ? `${target}, ${met ? 'met' : 'MISSED'}` : 'none',
  );
  if (!met) process.exitCode = 1;
}
if (chosen.includes(SCAN) && !reportScanTime(row)) process.exitCode = 1;
if (chosen.includes(BROWSER) && !(await reportBrowser(row))) process.exitCode = 1;
if (chosen.includes(HOME) && !(await reportHome(row))) process.exitCode = 1;
