import * as z from 'zod';
import { Refusal } from '../../contract/refusal.ts';
import { between } from '../../figures/periods.ts';
import { defineTool } from '../../gate/tool.ts';
import type { Home } from '../../link/home.ts';
import { type Config, domainOf, isConfig, listed } from '../model/config.ts';
import { localTime, Offset, pageOf, parseTime, periodOf, withLocalTimes } from '../results.ts';
import { shownPeriod, timeFields } from './period.ts';
import { look, type ReadTool, stateOf } from './tool.ts';

/** In the order of their bits in a weather entity's `supported_features`. */
const FORECASTS = ['daily', 'hourly', 'twice_daily'] as const;

const Agenda = z.strictObject({
  entity_id: z.string().describe('A calendar, todo or weather entity'),
  ...timeFields('now', '+7d'),
  forecast: z.enum(FORECASTS).optional().describe('For weather'),
  offset: Offset,
});

async function read(home: Home, { entity_id, start, end, forecast, offset }: z.infer<typeof Agenda>) {
  const zone = home.status.time_zone;
  const { attributes } = stateOf(await home.snapshot(), entity_id);
  const domain = domainOf(entity_id);

  async function ask(service: string, service_data: Config, list: string) {
    const { response } = await home.command({
      type: 'call_service',
      domain,
      service,
      service_data,
      target: { entity_id },
      return_response: true,
    });
    const own = isConfig(response) && response[entity_id];
    const page = pageOf(isConfig(own) ? listed(own[list]) : [], { offset, show: (item) => withLocalTimes(item, zone) });
    return { now: localTime(Date.now(), zone), ...page };
  }

  if (domain === 'todo') return ask('get_items', { status: ['needs_action', 'completed'] }, 'items');
  if (domain === 'calendar') {
    const from = start || 'now';
    const until = end || localTime(parseTime('+7d', zone, parseTime(from, zone)), zone);
    const period = periodOf(from, until, zone);
    const { start_time, end_time } = between(period);
    const events = await ask('get_events', { start_date_time: start_time, end_date_time: end_time }, 'events');
    return { ...shownPeriod(period, zone), ...events };
  }
  if (domain !== 'weather') throw new Refusal(400, 'invalid_arguments', 'Give a calendar, todo or weather entity.');
  const offered = FORECASTS.filter((_, bit) => (attributes.supported_features ?? 0) & (1 << bit));
  const type = forecast ?? offered[0];
  if (!type || !offered.includes(type)) {
    throw new Refusal(400, 'no_forecast', `${entity_id} has these forecasts: ${offered.join(', ') || 'none'}.`);
  }
  const units = Object.fromEntries(Object.entries(attributes).filter(([key]) => key.endsWith('_unit')));
  return { forecast: type, ...units, ...(await ask('get_forecasts', { type }, 'forecast')) };
}

export const agendaTool = (home: Home): ReadTool => ({
  uses: ['call_service'],
  tool: defineTool({
    name: 'home_agenda',
    group: 'home_read',
    description: 'Calendar events, to-do items or a forecast.',
    gives: '{now,start?,end?,forecast?,[units:string]:unknown}&Page<object>',
    // Anyone who can send an invitation can write in a calendar.
    outside: true,
    input: Agenda,
    prepare: (given) => look(given.entity_id, () => read(home, given)),
  }),
});
