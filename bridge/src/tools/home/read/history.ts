import * as z from 'zod';
import { defineTool } from '../../../gate/tool.ts';
import type { Home } from '../../../link/home.ts';
import type { Quota } from '../../../workspaces/quota.ts';
import { compact, localTime, Offset, type Period, pageOf, withLocalTimes } from '../results.ts';
import { exportCall, type Table } from './csv.ts';
import { between, chartOf, shownPeriod, Times, timesOf } from './period.ts';
import { type Point, summarise } from './summarise.ts';
import { Ids, look, type ReadTool } from './tool.ts';

const HISTORY = 'history/history_during_period';
const LOGBOOK = 'logbook/get_events';

interface Recorded {
  s: string;
  a?: Record<string, unknown>;
  /** Seconds since 1970. */
  lu: number;
}

async function pointsOf(home: Home, id: string, attribute: string | undefined, period: Period): Promise<Point[]> {
  const recorded = await home.command<Record<string, Recorded[]>>({
    type: HISTORY,
    ...between(period),
    entity_ids: [id],
    significant_changes_only: !attribute,
    minimal_response: !attribute,
    no_attributes: !attribute,
  });
  const textOf = (value: unknown) => (typeof value === 'string' ? value : JSON.stringify(value));
  return (recorded[id] ?? [])
    .map(({ s, a, lu }) => ({ at: lu * 1000, value: attribute ? textOf(a?.[attribute] ?? 'unknown') : s }))
    .filter(({ value }, index, all) => value !== all[index - 1]?.value);
}

const History = z.strictObject({
  entity_ids: Ids,
  ...Times,
  attribute: z.string().optional(),
  view: z.enum(['summary', 'changes', 'csv']).optional(),
  offset: Offset,
});

export function historyTool(home: Home, quota: Quota): ReadTool {
  const tool = defineTool({
    name: 'home_history',
    group: 'home_read',
    description:
      'Recorded states of entities, or one attribute; usually the last 10 days are kept. Default: the last 24 hours, ' +
      'as a summary (min, max, mean, trend, time in each state). "changes" lists each; "csv" saves all in the workspace.',
    input: History,
    prepare({ entity_ids, attribute, view, offset, ...times }, turn) {
      const zone = home.status.time_zone;
      const period = timesOf(times, '-24h', zone);
      const ids = [...new Set(entity_ids)];
      // One entity at a time, so that no answer is large and the recorder is not crowded.
      const each = <Result>(use: (id: string, points: Point[]) => Result) =>
        Array.fromAsync(ids, async (id) => use(id, await pointsOf(home, id, attribute, period)));

      async function changes(): Promise<Table> {
        const all = (await each((id, points) => points.map((point) => ({ id, ...point })))).flat();
        const rows = all.sort((a, b) => a.at - b.at).map(({ at, id, value }) => [localTime(at, zone), id, value]);
        return { columns: ['time', 'entity_id', attribute ?? 'state'], rows };
      }

      if (view === 'csv') return exportCall('history', changes, turn, quota);
      return look(ids.join(', '), async () => {
        const shown = shownPeriod(period, zone);
        const head = { ...shown, ...(!attribute && { chart: chartOf(ids, shown) }) };
        if (view === 'changes') {
          const { columns, rows } = await changes();
          return { ...head, columns, ...pageOf(rows, { offset, limit: 200 }) };
        }
        const { states } = await home.snapshot();
        const summaries = await each((id, points) => ({
          ...compact({ entity_id: id, unit: attribute ? null : states.get(id)?.attributes.unit_of_measurement }),
          ...(points.length || states.has(id)
            ? summarise(points, Math.min(period.end, Date.now()), zone)
            : { error: 'There is no such entity.' }),
        }));
        return { ...head, ...pageOf(summaries, { offset }) };
      });
    },
  });
  return { tool, uses: [HISTORY] };
}

interface Happening extends Record<string, unknown> {
  when: number;
}

const LOGBOOK_COLUMNS = ['time', 'entity_id', 'name', 'what', 'cause'];

function causeOf(entry: Happening): string {
  const action = entry.context_service && `action ${entry.context_domain}.${entry.context_service}`;
  const by = entry.context_entity_id ?? entry.context_name;
  const detail = entry.context_source ?? entry.context_state;
  return [by, detail && `(${detail})`, action, entry.context_user_id && 'by a user'].filter(Boolean).join(' ');
}

export function logbookTool(home: Home, quota: Quota): ReadTool {
  const tool = defineTool({
    name: 'home_logbook',
    group: 'home_read',
    description: 'What happened and what caused it, newest first. Default: the whole home, the last 24 hours.',
    input: z.strictObject({ entity_ids: Ids.optional(), ...Times, csv: z.boolean().optional(), offset: Offset }),
    prepare({ entity_ids, csv, offset, ...times }, turn) {
      const zone = home.status.time_zone;
      const period = timesOf(times, '-24h', zone);
      const read = () => home.command<Happening[]>({ type: LOGBOOK, ...between(period), ...compact({ entity_ids }) });
      const rowOf = (entry: Happening) => [
        localTime(entry.when * 1000, zone),
        entry.entity_id ?? null,
        entry.name ?? null,
        withLocalTimes(entry.message ?? entry.state ?? null, zone),
        causeOf(entry) || null,
      ];
      const columns = LOGBOOK_COLUMNS;
      if (csv) return exportCall('logbook', async () => ({ columns, rows: (await read()).map(rowOf) }), turn, quota);
      return look(entity_ids?.join(', ') ?? 'the whole home', async () => ({
        ...shownPeriod(period, zone),
        columns,
        ...pageOf((await read()).reverse(), { offset, show: rowOf }),
      }));
    },
  });
  return { tool, uses: [LOGBOOK] };
}
