// The peak memory of Home Assistant and of the Bridge while the tools read a history, and one ten times as long.
import { setTimeout as sleep } from 'node:timers/promises';
import { call, say } from '../../../dev/service/model.ts';
import { findProcess } from '../../stack/processes.ts';
import { recordRows } from '../../stack/recorded-rows.ts';
import { forgetPeak, peakMiB } from '../kernel.ts';
import { startLinked } from '../linked.ts';
import { limitRow, type Report, ratioRow } from '../report.ts';

const SENSORS = 12;
const ROWS = 17_000;
const LOGBOOK_ROWS = 5000;
const DAY_MS = 86_400_000;

export default (async (add, parts) => {
  const { model, bridge, ha } = await startLinked(parts);
  const core = findProcess(process.pid, 'python', ha.config);
  if (!core) throw new Error('Home Assistant’s process was not found');
  const pids = [core, bridge.pid];
  const chat = await bridge.newChat({ model: 'gpt-5.5' });
  let prompts = 0;

  async function use(name: string, args: object) {
    const prompt = `Task ${++prompts}.`;
    model.when(prompt, [call(name, args, 'mcp__tools')], [say('Done')]);
    const { id } = await bridge.send(chat, prompt);
    // An export can outlast the patience of `runTurn`.
    while (['queued', 'running'].includes((await bridge.get(`/v1/turns/${id}`)).status)) await sleep(500);
    const output = model.requestsFor(prompt).at(-1)?.outputs[0] ?? '';
    const [, seconds, result] = /^Wall time: ([\d.]+) .*\nOutput:\s*(\{.*)/s.exec(output) ?? [];
    if (!result) throw new Error(`${name} failed: ${output}`);
    return { seconds: Number(seconds), ...JSON.parse(result) };
  }

  async function measure(scale: number) {
    const start = Date.now() - 9 * DAY_MS;
    const spread = (count: number) => ({ count, start, every: (8 * DAY_MS) / count });
    const entity_ids = Array.from({ length: SENSORS }, (_, number) => `sensor.power_${scale}_${number}`);
    for (const id of entity_ids) recordRows(ha.config, id, { ...spread(ROWS * scale), state: 'n * 37 % 3001 / 10.0' });
    const door = `binary_sensor.door_${scale}`;
    recordRows(ha.config, door, { ...spread(LOGBOOK_ROWS * scale), state: "iif(n % 2, 'on', 'off')" });

    pids.forEach(forgetPeak);
    const asked = { entity_ids, start: '-10d' };
    const summary = await use('home_history', asked);
    const page = await use('home_history', { ...asked, view: 'changes' });
    const csv = await use('home_history', { ...asked, view: 'csv' });
    const logbook = await use('home_logbook', { entity_ids: [door], start: '-10d', csv: true });
    const counts = [summary.items.at(-1).changes + 1, csv.rows / SENSORS, logbook.rows + 1];
    if (`${counts}` !== `${[ROWS * scale, ROWS * scale, LOGBOOK_ROWS * scale]}` || !page.next_offset) {
      throw new Error(`Rows are missing: ${counts}`);
    }
    const [home = 0, own = 0] = pids.map(peakMiB);
    return { home, own, summary: summary.seconds, page: page.seconds, csv: csv.seconds };
  }

  const [short, long] = [await measure(1), await measure(10)];
  add(ratioRow('Peak RSS of HA, with ten times the rows', 'MiB', short.home, long.home, 1.2));
  add(ratioRow('Peak RSS of the Bridge, with ten times the rows', 'MiB', short.own, long.own, 1.2));
  add(limitRow('Peak RSS of the Bridge', 'MiB', long.own, 250));
  add(ratioRow('A summary of ten times the rows', 's', short.summary, long.summary));
  add(ratioRow('Their first page of changes', 's', short.page, long.page));
  add(ratioRow('Their export', 's', short.csv, long.csv));
}) satisfies Report;
