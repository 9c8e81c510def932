import * as z from 'zod';
import { Refusal } from '../../contract/refusal.ts';
import { stepFor } from '../../figures/periods.ts';
import { METADATA, STATISTICS } from '../../figures/statistics.ts';
import { defineTool } from '../../gate/tool.ts';
import type { Home } from '../../link/home.ts';
import type { Result } from '../../link/wire/requests.ts';
import type { Quota } from '../../workspaces/quota.ts';
import { energyEntries, energyIssues } from '../model/energy.ts';
import { compact, localTime, MAX_RESULT_CHARS, Offset, pageOf } from '../results.ts';
import { coveredBy, type Series, Step, seriesOf } from './buckets.ts';
import { Csv, exportCall, type Table, whole } from './csv.ts';
import { otherMeters } from './other-meters.ts';
import { chartOf, shownPeriod, timeFields, timesOf } from './period.ts';
import { look, type ReadTool, rounded, sum } from './tool.ts';

const PREFERENCES = 'energy/get_prefs';
const INFO = 'energy/info';
const MAX_DEVICES = 25;
const MAX_PROBLEMS = 20;
const MAX_CHARTED = 4;

export type Preferences = Result<typeof PREFERENCES>;
type MeterKey = keyof Preferences['energy_sources'][number];

/** What each meter of a source in the energy dashboard counts. Of a battery's, the first that are set count. */
const FLOWS: [source: string, flow: string, ...meters: MeterKey[][]][] = [
  ['grid', 'grid_import', ['stat_energy_from']],
  ['grid', 'grid_export', ['stat_energy_to']],
  ['solar', 'solar', ['stat_energy_from']],
  ['battery', 'battery_out', ['stat_energy_from'], ['stat_energy_to_home', 'stat_energy_to_grid']],
  ['battery', 'battery_in', ['stat_energy_to'], ['stat_energy_from_grid', 'stat_energy_from_solar']],
  ['home', 'home_meter', ['stat_energy_to']],
  ['gas', 'gas', ['stat_energy_from']],
  ['water', 'water', ['stat_energy_from']],
];
const CONSUMED: Record<string, number> = { grid_import: 1, solar: 1, battery_out: 1, grid_export: -1, battery_in: -1 };

interface Meter {
  flow: string;
  id: string;
}

/** `costSensors` are those that Home Assistant makes from a price, by meter. */
export function metersOf({ energy_sources }: Preferences, costSensors: Record<string, string>): Meter[] {
  return FLOWS.flatMap(([type, flow, ...choices]) =>
    energy_sources
      .filter((source) => source.type === type)
      .flatMap((source) => {
        const ids = choices.map((keys) => keys.flatMap((key) => source[key] ?? [])).find((set) => set.length) ?? [];
        const isExport = flow === 'grid_export';
        return ids.flatMap((id) => {
          const money = (isExport ? source.stat_compensation : source.stat_cost) ?? costSensors[id];
          return [{ flow, id }, ...(money ? [{ flow: `${flow}_${isExport ? 'earnings' : 'cost'}`, id: money }] : [])];
        });
      }),
  );
}

const totalOf = ({ buckets }: Series) => sum(buckets.map(({ change }) => change ?? 0));

/** Adds up the meters of each flow, and what the home consumed. Meters in different units stay apart. */
export function flowsOf(meters: Meter[], all: Series[]): Map<string, Map<number, number>> {
  const flows = new Map<string, Map<number, number>>();
  function add(name: string, { buckets }: Series, sign: number) {
    const byStart = flows.get(name) ?? new Map<number, number>();
    for (const { start, change } of buckets) byStart.set(start, (byStart.get(start) ?? 0) + sign * (change ?? 0));
    flows.set(name, byStart);
  }
  for (const { flow, id } of meters) {
    const series = all.find((each) => each.id === id);
    if (!series?.buckets.length) continue;
    add(series.unit ? `${flow} (${series.unit})` : flow, series, 1);
    const sign = CONSUMED[flow];
    if (sign) add('consumed (kWh)', series, sign);
  }
  return flows;
}

function tableOf(flows: Map<string, Map<number, number>>, timeZone: string): Table {
  const all = [...flows.values()];
  const starts = [...new Set(all.flatMap((byStart) => [...byStart.keys()]))].sort((a, b) => a - b);
  const cell = (value: number | undefined) => (value === undefined ? null : rounded(value));
  const rows = starts.map((start) => [localTime(start, timeZone), ...all.map((byStart) => cell(byStart.get(start)))]);
  return { columns: ['start', ...flows.keys()], rows };
}

/** The integration masks the id of a hidden meter. */
const isShown = (id: string) => /^\w+[.:]\w+$/.test(id);

async function dashboardOf(home: Home) {
  const preferences = await home.command({ type: PREFERENCES }).catch((error) => {
    if (!(error instanceof Refusal && error.code === 'not_found')) throw error;
  });
  const { cost_sensors } = await home.command({ type: INFO });
  const meters = preferences ? metersOf(preferences, cost_sensors).filter(({ id }) => isShown(id)) : [];
  const lists = [
    preferences?.device_consumption,
    preferences?.device_consumption_water,
    preferences?.device_consumption_gas,
  ];
  const devices = lists.flatMap((list) => list ?? []).filter((device) => isShown(device.stat_consumption));
  const others = await otherMeters(home, preferences);
  if (meters.length || devices.length) return { meters, devices, others };
  const advice = others ?? 'Search for meters with the query of home_statistics.';
  throw new Refusal(404, 'energy_not_set_up', `The energy dashboard is not set up. ${advice}`);
}

async function settingsOf(home: Home, offset: number | undefined) {
  const entries = energyEntries(await home.operation('energy_read', {}));
  const rows = entries.map(({ type, id, stored }) => compact({ type, id, ...stored }));
  const problems = (await energyIssues(home, {})).slice(0, MAX_PROBLEMS);
  const other_meters = await otherMeters(home, entries);
  return { ...pageOf(rows, { offset, maxChars: MAX_RESULT_CHARS - 6000 }), ...compact({ problems, other_meters }) };
}

export function energyTool(home: Home, quota: Quota): ReadTool {
  const tool = defineTool({
    name: 'home_energy',
    group: 'home_read',
    description: 'The energy dashboard: grid, solar, battery, gas, water, cost and top devices.',
    gives:
      '{start?,end?,period?,totals?:Record<string,number>,devices?:{id,name?,part_of?,total:number,unit}[],devices_cut?,without_data?:string[],other_meters?,chart?:object,columns?:string[],problems?:unknown[]}&Page<unknown[]|object>',
    input: z.strictObject({
      ...timeFields('-7d'),
      period: Step.optional(),
      csv: Csv,
      settings: z.boolean().optional().describe('List its sources and devices instead'),
      offset: Offset,
    }),
    prepare({ period, csv, settings, offset, ...times }, turn) {
      if (settings) return look('energy settings', () => settingsOf(home, offset));
      const zone = home.status.time_zone;
      const asked = timesOf(times, '-7d', zone);
      const step = period ?? stepFor(asked);

      async function read() {
        const { meters, devices, others } = await dashboardOf(home);
        const ids = [...new Set([...meters.map(({ id }) => id), ...devices.map((each) => each.stat_consumption)])];
        return { meters, devices, others, ids, all: await seriesOf(home, ids, asked, step, true) };
      }

      async function everything() {
        const { meters, devices, all } = await read();
        const own = devices.map(({ stat_consumption: id }) => ({ flow: id, id }));
        return whole(tableOf(flowsOf([...meters, ...own], all), zone));
      }

      if (csv) return exportCall('energy', everything, turn, quota);
      return look('energy', async () => {
        const { meters, devices, others, ids, all } = await read();
        const flows = flowsOf(meters, all);
        const measured = new Map(all.filter(({ buckets }) => buckets.length).map((series) => [series.id, series]));
        const used = devices.flatMap(({ stat_consumption: id, name, included_in_stat: part_of }) => {
          const series = measured.get(id);
          return series ? [{ id, name, part_of, total: rounded(totalOf(series)), unit: series.unit }] : [];
        });
        used.sort((a, b) => b.total - a.total);
        const charted = [...meters.filter(({ flow }) => flow in CONSUMED), ...used].filter(({ id }) =>
          measured.has(id),
        );
        const covered = shownPeriod(coveredBy(all, asked), zone);
        const { columns, rows } = tableOf(flows, zone);
        return {
          ...covered,
          ...compact({
            period: step,
            totals: Object.fromEntries(
              [...flows].map(([name, byStart]) => [name, rounded(sum([...byStart.values()]))]),
            ),
            devices: used.slice(0, MAX_DEVICES),
            devices_cut: used.length > MAX_DEVICES ? `${used.length - MAX_DEVICES} smaller ones are in the csv.` : null,
            without_data: ids.filter((id) => !measured.has(id)),
            other_meters: others,
            chart: chartOf(
              charted.slice(0, MAX_CHARTED).map(({ id }) => id),
              covered,
              step,
            ),
          }),
          columns,
          ...pageOf(rows, { offset, maxChars: MAX_RESULT_CHARS - 6000 }),
        };
      });
    },
  });
  return { tool, uses: [PREFERENCES, INFO, STATISTICS, METADATA] };
}
