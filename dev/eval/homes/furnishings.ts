// What both homes are built from.
import type { Temporal } from 'temporal-polyfill';
import { until } from '../../stack/wait.ts';
import type { House } from '../house.ts';
import type { Part } from '../job.ts';

export const main = (id: string, state: string, traits = {}): Part => [id, null, state, traits];
export const sensing = (id: string, name: string | null, device_class: string, state = 'off'): Part => [
  id,
  name,
  state,
  { device_class },
];
export function reading(id: string, name: string, device_class: string, value: number | string, unit: string): Part {
  const state_class = /^(energy|water)$/.test(device_class) ? 'total_increasing' : 'measurement';
  return [id, name, value, { device_class, native_unit_of_measurement: unit, state_class }];
}
export const thermostat = (id: string, mode: string, target: number, unit: string) =>
  main(id, mode, { hvac_modes: ['off', mode], target_temperature: target, temperature_unit: unit });

/** Each whole hour of the last days, up to the one before this. */
function hoursOf(house: House, days: number): Temporal.ZonedDateTime[] {
  const first = house.day(-days);
  const length = Math.floor((Date.now() - first.epochMilliseconds) / 3_600_000);
  return Array.from({ length }, (_, hours) => first.add({ hours }));
}

/** Gives a meter three weeks of hourly use. */
export async function meter(house: House, id: string, use: (hour: Temporal.ZonedDateTime) => number): Promise<void> {
  const unit_of_measurement = (await house.entity(id))?.attributes.unit_of_measurement;
  const unit_class = unit_of_measurement === 'kWh' ? 'energy' : 'volume';
  let sum = 0;
  const stats = hoursOf(house, 21).map((hour) => {
    sum += use(hour);
    return { start: hour.toInstant().toString(), state: sum, sum };
  });
  const metadata = { statistic_id: id, source: 'recorder', name: null, has_sum: true, mean_type: 0 };
  await house.ws('recorder/import_statistics', { metadata: { ...metadata, unit_class, unit_of_measurement }, stats });
  const last = { statistic_ids: [id], period: 'hour', start_time: stats.at(-1)?.start };
  await until('the import', async () => (await house.ws('recorder/statistics_during_period', last))[id]);
}

/** What an entity reported within an hour, by the minute. */
type Reports = (hour: Temporal.ZonedDateTime) => Partial<Record<number, string | number>>;

/** Gives entities eight days of history. */
export function remember(house: House, past: Record<string, Reports>): Promise<void> {
  const rows = hoursOf(house, 8).flatMap((hour) =>
    Object.entries(past).flatMap(([id, reports]) =>
      Object.entries(reports(hour)).map(
        ([minute, state]) => [id, String(state), hour.epochMilliseconds / 1000 + Number(minute) * 60] as const,
      ),
    ),
  );
  return house.hub('remember', { rows: rows.toSorted((a, b) => a[2] - b[2]) });
}

/** On for four minutes in each of these hours. */
export const briefly =
  (...hours: number[]): Reports =>
  ({ hour }) =>
    hours.includes(hour) ? { 10: 'on', 14: 'off' } : { 0: 'off' };
