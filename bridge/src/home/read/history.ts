import * as z from 'zod';
import { HOUR_MS } from '../../figures/clock.ts';
import type { Period } from '../../figures/periods.ts';
import { METADATA, STATISTICS } from '../../figures/statistics.ts';
import { defineTool } from '../../gate/tool.ts';
import type { Home } from '../../link/home.ts';
import type { Quota } from '../../workspaces/quota.ts';
import { HISTORY, historiesOf } from '../recorded.ts';
import { compact, localTime, Offset, pageFrom, pageOf } from '../results.ts';
import { coveredBy, seriesOf, shownFigures } from './buckets.ts';
import { changesIn, inOrder } from './changes.ts';
import { Csv, exportCall } from './csv.ts';
import { chartOf, shownPeriod, timeFields, timesOf } from './period.ts';
import { summarise } from './summarise.ts';
import { Ids, look, type ReadTool } from './tool.ts';

const BEARINGS = /^(?:azimuth|course|heading|(?:wind_)?bearing|wind_direction)$/;
const NOTHING =
  'Nothing was recorded in this period. The recorder may exclude the entity, or the period may be before it existed ' +
  'or older than the days that are kept. Try another period, home_statistics, or home_states for its last change.';

const History = z.strictObject({
  entity_ids: Ids,
  ...timeFields('-24h'),
  attribute: z.string().optional().describe('In place of the state'),
  view: z.enum(['summary', 'changes']).optional().describe('changes gives rows'),
  csv: Csv,
  offset: Offset,
});

const isBearing = ({ state_class, device_class }: Record<string, unknown>) =>
  state_class === 'measurement_angle' || device_class === 'wind_direction';

/** What long-term statistics say of the whole hours before the recorded states begin. */
async function earlierOf(home: Home, id: string, { start, end }: Period) {
  const period = { start, end: end - (end % HOUR_MS) };
  if (period.end - start < HOUR_MS || !home.works(STATISTICS, METADATA)) return undefined;
  const [series] = await seriesOf(home, [id], period, 'month');
  if (!series?.buckets.length) return undefined;
  return { ...shownPeriod(coveredBy([series], period), home.status.time_zone), ...shownFigures(series.total) };
}

export function historyTool(home: Home, quota: Quota): ReadTool {
  const tool = defineTool({
    name: 'home_history',
    group: 'home_read',
    description: 'Recorded states, usually kept for 10 days.',
    gives:
      '{start,end,chart?:object,columns?:string[],note?}&Page<string[]|{entity_id,unit?,recorded_from?,changes?:number,first?:number,last?:number,mean?:number,min?:{value:number,at},max?:object,trend?:object,states?:{state,times:number,minutes:number}[],latest?:string[][],earlier_from_statistics?:object,note?,error?,cut?}>',
    input: History,
    modernise: (given) => (given.view === 'csv' ? { ...given, view: undefined, csv: true } : given),
    prepare({ entity_ids, attribute, view, csv, offset, ...times }, turn) {
      const zone = home.status.time_zone;
      const period = timesOf(times, '-24h', zone);
      const ids = [...new Set(entity_ids)];
      const histories = () => historiesOf(home, ids, period, { attribute, signal: turn.signal });
      const columns = ['time', 'entity_id', attribute ?? 'state'];
      const show = ({ at, id, value }: { at: number; id: string; value: string }) => [localTime(at, zone), id, value];

      async function summaries() {
        const { states } = await home.snapshot();
        const end = Math.min(period.end, Date.now());
        return Array.fromAsync(histories(), async ({ id, pieces }) => {
          const attributes = states.get(id)?.attributes;
          const isCircular = attribute ? BEARINGS.test(attribute) : isBearing(attributes ?? {});
          const summary = await summarise(changesIn(pieces), end, zone, isCircular);
          const before = { start: period.start, end: summary ? Date.parse(summary.recorded_from) : end };
          const earlier = attribute ? undefined : await earlierOf(home, id, before);
          return compact({
            entity_id: id,
            unit: attribute ? null : attributes?.unit_of_measurement,
            ...(summary ?? (attributes || earlier ? { note: NOTHING } : { error: 'There is no such entity.' })),
            earlier_from_statistics: earlier,
          });
        });
      }

      if (csv) {
        return exportCall('history', async () => ({ columns, pieces: inOrder(histories()), show }), turn, quota);
      }
      return look(ids.join(', '), async () => {
        const shown = shownPeriod(period, zone);
        const head = { ...shown, ...(!attribute && { chart: chartOf(ids, shown) }) };
        if (view !== 'changes') return { ...head, ...pageOf(await summaries(), { offset }) };
        const page = await pageFrom(inOrder(histories()), { offset, limit: 200, show });
        return { ...head, columns, ...page, ...(page.total === 0 && { note: NOTHING }) };
      });
    },
  });
  return { tool, uses: [HISTORY] };
}
