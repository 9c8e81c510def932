import * as z from 'zod';
import type { Period } from '../../figures/periods.ts';
import { defineTool } from '../../gate/tool.ts';
import type { Home } from '../../link/home.ts';
import type { Result } from '../../link/wire/requests.ts';
import type { Quota } from '../../workspaces/quota.ts';
import { localTime, Offset, pageFrom, withLocalTimes } from '../results.ts';
import { Csv, exportCall } from './csv.ts';
import { shownPeriod, timeFields, timesOf } from './period.ts';
import { Ids, look, type ReadTool } from './tool.ts';

const LOGBOOK = 'logbook';

type Piece = Result<typeof LOGBOOK>;
type Happening = Piece['entries'][number];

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
    description: 'What happened and what caused it, newest first.',
    gives: '{start,end,columns:string[]}&Page<(string|null)[]>',
    input: z.strictObject({
      entity_ids: Ids.optional().describe('Up to 20. Default: all'),
      ...timeFields('-24h'),
      csv: Csv,
      offset: Offset,
    }),
    prepare({ entity_ids, csv, offset, ...times }, turn) {
      const zone = home.status.time_zone;
      const period = timesOf(times, '-24h', zone);
      const columns = ['time', 'entity_id', 'name', 'what', 'cause'];
      const show = (entry: Happening) => [
        localTime(entry.when * 1000, zone),
        entry.entity_id ?? null,
        entry.name ?? null,
        withLocalTimes(entry.message ?? entry.state ?? null, zone),
        causeOf(entry) || null,
      ];

      async function* read(newest_first: boolean) {
        for (let rest: Period | null = period; rest; ) {
          turn.signal.throwIfAborted();
          const piece: Piece = await home.operation(LOGBOOK, { ...rest, entity_ids, newest_first });
          yield piece.entries;
          rest = piece.rest;
        }
      }

      if (csv) return exportCall('logbook', async () => ({ columns, pieces: read(false), show }), turn, quota);
      return look(entity_ids?.join(', ') ?? 'the whole home', async () => ({
        ...shownPeriod(period, zone),
        columns,
        ...(await pageFrom(read(true), { offset, show })),
      }));
    },
  });
  return { tool, uses: [LOGBOOK] };
}
