// The tools and the panel's chart against a real recorder, in a zone whose clocks change.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { until } from '../../dev/stack/wait.ts';
import type { Hass } from '../../panel/src/data/hass.ts';
import { fetchSeries, parseChart } from '../../panel/src/data/history.ts';
import { homeForFile } from '../stack/fixture.ts';
import { recordRows } from '../stack/recorded-rows.ts';

const HOUR = 3_600_000;
const ZONE = 'Pacific/Auckland';
const CONFIGURATION = `homeassistant:
  time_zone: ${ZONE}
frontend:
recorder:
  commit_interval: 0
  auto_purge: false
history:
logbook:
house:
energy:
`;

const { bridge, ha, ws, callTool } = await homeForFile({ files: { 'configuration.yaml': CONFIGURATION } });
const chat = await bridge.newChat({ model: 'gpt-5.5' });
const hass = { config: { time_zone: ZONE }, states: {}, connection: { sendMessagePromise: ws } } as unknown as Hass;

async function read(name: string, args: object) {
  const output = await callTool(name, args, chat);
  expect(output).toMatch(/^\{/);
  return JSON.parse(output);
}

const linesOf = ({ file }: { file: string }) => readFileSync(join(chat.workspace, file), 'utf8').trim().split('\r\n');

function drawn(chart: object) {
  const request = parseChart(JSON.stringify(chart), Date.now(), ZONE);
  if (!request?.ids[0]) throw new Error('That is no chart');
  return fetchSeries(hass, request.ids[0], request);
}

const barsOf = async (chart: object) => (await drawn(chart)).spans.map(({ value }) => Number(value));

async function imported(id: string, unit: string, mean_type: number, from: string, hours: object[]) {
  const stats = hours.map((row, hour) => ({ start: new Date(Date.parse(from) + hour * HOUR), ...row }));
  const metadata = { statistic_id: id, source: 'recorder', name: null, has_sum: !mean_type, mean_type };
  await ws({
    type: 'recorder/import_statistics',
    metadata: { ...metadata, unit_class: unit === 'kWh' ? 'energy' : null, unit_of_measurement: unit },
    stats,
  });
  const last = { type: 'recorder/statistics_during_period', statistic_ids: [id], period: 'hour' };
  await until('the import', async () => (await ws({ ...last, start_time: stats.at(-1)?.start }))[id]);
}

const METER = 'sensor.half_a_unit_an_hour';
const sums = Array.from({ length: 300 * 24 }, (_, hour) => ({ sum: (hour + 1) / 2 }));
await imported(METER, 'kWh', 0, '2025-03-15T00:00+13:00', sums);

test.for([
  ['a week', { start: '2025-12-21', end: '2025-12-28' }, Array(7).fill(12)],
  ['a day of 25 hours', { start: '2025-04-05', end: '2025-04-08' }, [12, 12.5, 12]],
  ['a day of 23 hours', { start: '2025-09-27', end: '2025-09-30' }, [12, 11.5, 12]],
  ['parts of days', { start: '2025-12-21T18:00', end: '2025-12-24T06:00', period: 'hour' }, [3, 12, 12, 3]],
  ['parts of months', { start: '2025-05-31', end: '2025-09-02', period: 'week' }, [12, 360, 372, 372, 12]],
  ['two days', { start: '2025-12-21', end: '2025-12-23' }, Array(48).fill(0.5)],
] as const)('the tool and its chart count the same in %s', async ([, times, bars]) => {
  const { totals, chart } = await read('home_statistics', { entity_ids: [METER], ...times });
  expect(await barsOf(chart)).toEqual(bars);
  expect(totals[0].change).toBe([...bars].reduce((a, b) => a + b));
});

test('a meter loses no hour between the pieces of a long time', async () => {
  const { totals } = await read('home_statistics', { entity_ids: [METER], start: '2020-01-01T05:00' });
  expect(totals[0].change).toBe(sums.at(-1)?.sum);
});

test('a mean is weighted by the hours behind it, and a chart knows the true extremes', async () => {
  const hours = [...Array(24).fill({ mean: 0, min: -2, max: 1 }), ...Array(744).fill({ mean: 20, min: 19, max: 23 })];
  await imported('sensor.shed_temp', '°C', 1, '2025-07-31T00:00+12:00', hours);
  const asked = { entity_ids: ['sensor.shed_temp'], start: '2025-06-01', end: '2025-12-01' };
  const { totals, chart } = await read('home_statistics', asked);
  expect(totals).toMatchObject([{ mean: 19.375, min: -2, max: 23 }]);
  expect(await drawn(chart)).toMatchObject({ extremes: [-2, 23] });
  expect((await read('home_history', asked)).items).toMatchObject([{ earlier_from_statistics: { mean: 19.375 } }]);
});

test('bearings are averaged round the circle', async () => {
  await imported(
    'sensor.wind',
    '°',
    2,
    '2025-08-01T00:00+12:00',
    [350, 10, ...Array(22).fill(0), 80, 100].map((mean) => ({ mean })),
  );
  const entity_ids = ['sensor.wind'];
  const { totals } = await read('home_statistics', { entity_ids, start: '2025-08-01', end: '2025-08-01T02:00' });
  expect(totals).toMatchObject([{ mean: 0 }]);
  expect(await barsOf({ entity_ids, start: '2025-07-01', end: '2025-09-01' })).toEqual([0, 90]);

  const attributes = { state_class: 'measurement_angle', unit_of_measurement: '°' };
  await fetch(`${ha.url}/api/states/sensor.vane`, {
    method: 'POST',
    headers: { authorization: `Bearer ${ha.adminToken}` },
    body: JSON.stringify({ state: '5', attributes }),
  });
  const start = Date.parse('2025-08-01T00:00+12:00');
  recordRows(ha.config, 'sensor.vane', { count: 2, start, every: HOUR, state: 'iif(n, 10, 350)' });
  const asked = { entity_ids: ['sensor.vane'], start: '2025-08-01', end: '2025-08-01T02:00' };
  expect((await read('home_history', asked)).items).toMatchObject([{ mean: 0, changes: 1 }]);
});

test('a history of many pieces has each row once, in order', async () => {
  const start = Date.parse('2025-02-01T00:00+13:00');
  recordRows(ha.config, 'sensor.even', { count: 12_000, start, every: 2000, state: '2 * n' });
  recordRows(ha.config, 'sensor.odd', { count: 12_000, start: start + 1000, every: 2000, state: '2 * n + 1' });
  const asked = { entity_ids: ['sensor.odd', 'sensor.even'], start: '2025-02-01', end: '2025-02-01T06:40' };
  expect((await read('home_history', asked)).items[1]).toMatchObject({ changes: 11_999, mean: 11_999, last: 23_998 });

  const page = (offset: number) => read('home_history', { ...asked, view: 'changes', offset });
  const middle = await page(4900);
  expect(middle.items.map((row: string[]) => Number(row[2]))).toEqual(Array.from({ length: 200 }, (_, n) => 4900 + n));
  expect(middle.next_offset).toBe(5100);
  expect(await page(23_999)).toMatchObject({
    total: 24_000,
    items: [['2025-02-01T06:39:59+13:00', 'sensor.odd', '23999']],
  });

  const values = linesOf(await read('home_history', { ...asked, view: 'csv' })).map((line) => line.split(',')[2]);
  expect(values).toEqual(['state', ...Array.from({ length: 24_000 }, (_, n) => `${n}`)]);
});

test('a logbook of many pieces has each entry once, in order', async () => {
  const start = Date.parse('2025-01-01T00:00+13:00');
  recordRows(ha.config, 'select.dial', { count: 5001, start, every: 1000, state: "'step ' || n" });
  const times = { start: '2025-01-01', end: '2025-01-02' };
  const steps = Array.from({ length: 5000 }, (_, n) => `step ${n + 1}`);
  for (const asked of [times, { ...times, entity_ids: ['select.dial'] }]) {
    const lines = linesOf(await read('home_logbook', { ...asked, csv: true }));
    expect(lines.slice(1).map((line) => line.split(',')[3])).toEqual(steps);
    const { items } = await read('home_logbook', { ...asked, offset: 1950 });
    expect(items.map((row: string[]) => row[3])).toEqual(steps.toReversed().slice(1950, 2050));
  }
});

test('a chart joins the stretches that it reads', async () => {
  // The recorder gives no history from before the oldest row that it knew when it started.
  const start = Math.floor(Date.now() / HOUR - 40) * HOUR;
  recordRows(ha.config, 'sensor.slow', { count: 30, start, every: HOUR, state: 'n' });
  await ha.restart();
  const chart = { entity_ids: ['sensor.slow'], start: new Date(start - HOUR), end: new Date(start + 30 * HOUR) };
  const spans = await until('the history', () =>
    drawn(chart).then(
      ({ spans }) => spans,
      () => undefined,
    ),
  );
  expect(spans).toEqual(
    Array.from({ length: 30 }, (_, n) => ({ start: start + n * HOUR, end: start + (n + 1) * HOUR, value: n })),
  );
});
