import * as z from 'zod';
import { Refusal } from '../../contract/refusal.ts';
import { stepFor } from '../../figures/periods.ts';
import { METADATA, STATISTICS } from '../../figures/statistics.ts';
import { defineTool } from '../../gate/tool.ts';
import type { Home } from '../../link/home.ts';
import type { Quota } from '../../workspaces/quota.ts';
import { compact, localTime, MAX_RESULT_CHARS, Offset, pageOf } from '../results.ts';
import { cellsOf, coveredBy, FIGURES, type Series, Step, seriesOf, shownFigures } from './buckets.ts';
import { Csv, exportCall, type Table, whole } from './csv.ts';
import { chartOf, shownPeriod, timeFields, timesOf } from './period.ts';
import { Ids, look, type ReadTool } from './tool.ts';

function tableOf(all: Series[], timeZone: string): Table {
  const rows = all.flatMap(({ id, unit, buckets }) =>
    buckets.map((bucket) => [localTime(bucket.start, timeZone), id, unit, ...cellsOf(bucket)]),
  );
  return { columns: ['start', 'id', 'unit', ...FIGURES], rows };
}

async function statisticsNamed(home: Home, query: string, offset: number | undefined) {
  const { rows, more } = await home.operation('model_tool', { name: 'history__search_statistics', args: { query } });
  return { ...pageOf(rows, { offset, show: compact }), ...(more && { more: 'Only the best matches. Be more exact.' }) };
}

export function statisticsTool(home: Home, quota: Quota): ReadTool {
  const tool = defineTool({
    name: 'home_statistics',
    group: 'home_read',
    description: 'Statistics of sensors and meters, kept for years.',
    gives:
      '{start?,end?,period?,totals?:{id,unit?,mean?:number,min?:number,max?:number,change?:number}[],without_statistics?:string[],chart?:object,columns?:string[],more?}&Page<unknown[]|object>',
    input: z.strictObject({
      entity_ids: Ids.optional(),
      query: z
        .string()
        .trim()
        .min(1)
        .max(200)
        .optional()
        .describe('Or search for ids, also of meters that are no entity'),
      ...timeFields('-7d'),
      period: Step.optional(),
      csv: Csv,
      offset: Offset,
    }),
    modernise: ({ find, ...given }) => ({ query: find, ...given }),
    prepare({ entity_ids, query, period, csv, offset, ...times }, turn) {
      if (query && !entity_ids) return look(query, () => statisticsNamed(home, query, offset));
      if (query || !entity_ids) throw new Refusal(400, 'invalid_arguments', 'Give either entity_ids or query.');
      const zone = home.status.time_zone;
      const asked = timesOf(times, '-7d', zone);
      const step = period ?? stepFor(asked);
      const read = () => seriesOf(home, entity_ids, asked, step);
      if (csv) return exportCall('statistics', async () => whole(tableOf(await read(), zone)), turn, quota);
      return look(entity_ids.join(', '), async () => {
        const all = await read();
        const covered = shownPeriod(coveredBy(all, asked), zone);
        const { columns, rows } = tableOf(all, zone);
        return {
          ...covered,
          ...compact({
            period: step,
            totals: all.map(({ id, unit, total }) => compact({ id, unit, ...shownFigures(total) })),
            without_statistics: entity_ids.filter((id) => !all.some((series) => series.id === id)),
            chart: chartOf(
              all.flatMap(({ id, buckets }) => (buckets.length ? [id] : [])),
              covered,
              step,
            ),
          }),
          columns,
          ...pageOf(rows, { offset, maxChars: MAX_RESULT_CHARS - 4000 }),
        };
      });
    },
  });
  return { tool, uses: [STATISTICS, METADATA] };
}
