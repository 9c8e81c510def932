import { describe, expect, test } from 'vitest';
import { scanText } from '../../gate/scan/rules.ts';
import type { HomeSnapshot } from '../../link/home-snapshot.ts';
import { briefingOf } from './briefing.ts';
import { csvOf } from './csv.ts';
import { flowsOf, metersOf } from './energy.ts';
import { unavailable } from './health.ts';
import { groupByCause } from './logs.ts';
import { search } from './search.ts';
import { summarise } from './summarise.ts';

const HOUR = 3_600_000;
type Row = [id: string, name: string, state?: string, entry?: object];

const byId = (key: string, rows: Record<string, unknown>[]) =>
  new Map(rows.map((row) => [row[key], { aliases: [], labels: [], ...row }]));

function homeOf(rows: Row[], { devices = [], areas = [] }: Record<string, Record<string, unknown>[]> = {}) {
  const last_changed = '2026-01-05T10:00:00Z';
  const states = rows.map(([entity_id, friendly_name, state = 'on']) => ({
    entity_id,
    state,
    last_changed,
    attributes: { friendly_name },
  }));
  const entities = rows.map(([entity_id, , , entry]) => ({ entity_id, platform: 'zha', ...entry }));
  return {
    config: { version: '2026.12.2', time_zone: 'UTC', unit_system: {} },
    states: byId('entity_id', states),
    entities: byId('entity_id', entities),
    devices: byId('id', devices),
    areas: byId('area_id', areas),
    floors: byId('floor_id', [{ floor_id: 'ground', name: 'Ground floor' }]),
    labels: new Map(),
    categories: new Map(),
  } as unknown as HomeSnapshot;
}

const idsOf = ({ items }: { items: unknown[] }) => items.map((item) => (item as { id: string }).id);

describe('search', () => {
  test('by area names what is called after that area and is in none', () => {
    const rows: Row[] = [
      ['light.porch', 'Porch light'],
      ['binary_sensor.porch_motion', 'Porch motion'],
      ['light.desk', 'Desk'],
    ];
    const unsorted = homeOf(rows, { areas: [{ area_id: 'porch', name: 'Porch' }] });
    expect(search(unsorted, { area: 'Porch', domain: 'light' })).toMatchObject({
      items: [],
      note: 'In no area, but named like this one: light.porch.',
    });
  });

  const home = homeOf(
    [
      ['light.strip', 'Strip', 'on', { device_id: 'strip' }],
      ['light.desk', 'Desk', 'off', { aliases: ['Reading lamp'] }],
      ['switch.boiler', 'Бойлер'],
    ],
    {
      devices: [{ id: 'strip', name: 'LED controller', area_id: 'kitchen' }],
      areas: [{ area_id: 'kitchen', name: 'Küche', floor_id: 'ground' }],
    },
  );

  test.each([
    [{ query: 'kuche lights' }, ['light.strip']],
    [{ query: 'reading lamp' }, ['light.desk']],
    [{ query: 'бойлер' }, ['switch.boiler']],
    [{ query: 'switches' }, ['switch.boiler']],
    [{ query: 'garage' }, []],
    [{ floor: 'ground floor' }, ['light.strip']],
    [{ domain: 'light', state: 'off' }, ['light.desk']],
    [{ kind: 'device', area: 'KÜCHE' }, ['strip']],
    [{ kind: 'area', floor: 'ground' }, ['kitchen']],
  ] as const)('%j finds %j', (given, expected) => {
    expect(idsOf(search(home, given))).toEqual(expected);
  });

  test('a near miss says so, and an unknown area is refused', () => {
    expect(search(home, { query: 'desk fan' })).toMatchObject({ note: expect.any(String), total: 1 });
    expect(() => search(home, { area: 'Attic' })).toThrow('There is no area called Attic');
  });

  test('a renamed area is found by its new name', () => {
    search(home, { query: 'kuche' });
    const areas = byId('area_id', [{ area_id: 'kitchen', name: 'Galley' }]);
    expect(idsOf(search({ ...home, areas } as HomeSnapshot, { query: 'galley' }))).toEqual(['light.strip']);
  });

  test('among 5,000 alike, an entity comes first for its id or name', () => {
    const large = homeOf(Array.from({ length: 5000 }, (_, n) => [`sensor.probe_${4999 - n}`, `Gauge ${4999 - n}`]));
    for (const n of [0, 1, 42, 4999]) {
      for (const query of [`sensor.probe_${n}`, `gauge ${n}`]) {
        expect(idsOf(search(large, { query }))[0]).toBe(`sensor.probe_${n}`);
      }
    }
  });
});

test('the briefing is bounded whatever the home holds, and passes the scan', () => {
  const areas = Array.from({ length: 500 }, (_, n) => ({ area_id: `a${n}`, name: `客厅\n${n}` }));
  const rows = Array.from(
    { length: 5000 },
    (_, n): Row => [`domain_${n % 300}.x${n}`, '', 'on', { platform: `p${n}` }],
  );
  const briefing = briefingOf(homeOf(rows, { areas }), { access: 'read', app_logs: ['core_mosquitto'], broken: {} });
  expect(Buffer.byteLength(briefing)).toBeLessThan(4000);
  expect(briefing).toMatch(/^Areas: \["客厅\\n0",.*\] and \d+ more$/m);
  expect(briefing).toContain('5000 entities');
  expect(scanText(briefing).verdict).toBe('allow');
});

test('a mean is weighted by time, and leaves out the time without a reading', async () => {
  const points = [
    { at: 0, value: '10' },
    { at: 9 * HOUR, value: '20' },
    { at: 10 * HOUR, value: 'unavailable' },
  ];
  expect(await summarise([points.slice(0, 1), points.slice(1)], 12 * HOUR, 'Europe/Amsterdam')).toMatchObject({
    mean: 11,
    max: { value: 20, at: '1970-01-01T10:00:00+01:00' },
    trend: { step_minutes: 60, means: [...Array(9).fill(10), 20, null, null] },
    states: [{ state: 'unavailable', times: 1, minutes: 120 }],
  });
});

test('a spreadsheet takes no cell for a formula, and numbers stay numbers', async () => {
  const rows = [['=1+1\nx'], ['@a'], ['-1+1'], [' +1'], ['-3.5'], ['a,"b"']];
  expect(await csvOf([['=name'], ...rows])).toBe(
    `"'=name"\r\n"'=1+1\nx"\r\n"'@a"\r\n"'-1+1"\r\n"' +1"\r\n-3.5\r\n"a,""b"""\r\n`,
  );
});

test('log entries are grouped by the exception at the root, or by the shape of their message', () => {
  const chain = (host: string) =>
    `Traceback (most recent call last):\n  File "a.py"\nOSError: No route to ${host}\n\nDuring handling:\n\nUpdateFailed: x`;
  const entry = (integration: string, message: string, exception = '', level = 'ERROR') => ({
    name: `homeassistant.components.${integration}.sensor`,
    message: [message],
    level,
    exception,
    count: 2,
    timestamp: 60,
    first_occurred: 0,
  });
  const entries = [
    entry('zha', 'Device 0x4f2a took 12.5 s', '', 'WARNING'),
    entry('zha', 'Device 0x11bc took 3 s', '', 'WARNING'),
    entry('hue', 'Update failed', chain('192.0.2.9')),
    entry('rest', 'Fetch failed', chain('192.0.2.7')),
    entry('scrape', 'Scrape failed', chain('192.0.2.7')),
  ];
  expect(groupByCause(entries, 'UTC', false)).toMatchObject([
    { cause: 'OSError: No route to 192.0.2.7', count: 4, integrations: ['rest', 'scrape'] },
    { cause: 'OSError: No route to 192.0.2.9', count: 2 },
    { level: 'WARNING', count: 4, integrations: ['zha'] },
  ]);
});

test('unavailable entities are grouped under the hub at the top of their chain', () => {
  const devices = [
    { id: 'stick', name: 'Zigbee stick' },
    { id: 'plug', name: 'Plug', via_device_id: 'stick' },
    { id: 'bulb', name: 'Bulb', via_device_id: 'plug' },
  ];
  const rows: Row[] = [
    ['sensor.feed', '', 'unavailable', { platform: 'rest' }],
    ['light.bulb', '', 'unavailable', { device_id: 'bulb' }],
    ['sensor.bulb', '', 'unavailable', { device_id: 'bulb' }],
    ['switch.plug', '', 'on', { device_id: 'plug' }],
  ];
  expect(unavailable(homeOf(rows, { devices }), 'UTC')).toMatchObject([
    {
      hub: 'Zigbee stick',
      unavailable: '2 of 3 entities',
      devices: [{ device: 'Bulb', entities: ['light.bulb', 'sensor.bulb'] }],
    },
    { integration: 'rest', devices: [{ entities: ['sensor.feed'] }] },
  ]);
});

test('the home consumes what comes in, less what goes to the grid and the battery', () => {
  const energy_sources = [
    { type: 'grid', stat_energy_from: 'peak', stat_energy_to: 'export', stat_cost: null },
    { type: 'grid', stat_energy_from: 'night', stat_energy_to: null },
    { type: 'solar', stat_energy_from: 'sun' },
    { type: 'battery', stat_energy_to_home: 'out', stat_energy_from_solar: 'in' },
  ] as never;
  const changes = { peak: 5, night: 2, export: 1, sun: 4, out: 0.5, in: 2, cost: 1.5 };
  const series = Object.entries(changes).map(([id, change]) => ({
    id,
    unit: id === 'cost' ? 'EUR' : 'kWh',
    buckets: [{ start: 0, end: HOUR, change }],
  }));
  const flows = flowsOf(metersOf({ energy_sources, device_consumption: [] }, { peak: 'cost' }), series);
  expect(flows.get('grid_import (kWh)')?.get(0)).toBe(7);
  expect(flows.get('grid_import_cost (EUR)')?.get(0)).toBe(1.5);
  expect(flows.get('consumed (kWh)')?.get(0)).toBe(8.5);
});
