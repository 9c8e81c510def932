import { expect, test } from 'vitest';
import { Refusal } from '../../contract/refusal.ts';
import { openDatabase } from '../../store/migrate.ts';
import type { Sources } from '../model/items.ts';
import { Findings, findingsSchema } from './findings.ts';
import { lowBatteries } from './problems.ts';

const DAY = 86_400_000;

test.each([
  ['sensor.cell_volts', '3.1', { device_class: 'battery', unit_of_measurement: 'V' }, []],
  ['sensor.remote', 'low', { device_class: 'battery' }, ['It reports a low battery.']],
  ['sensor.plug_battery_state', 'Critical', { device_class: 'enum' }, ['It reports a low battery.']],
  ['sensor.fan_speed', 'low', {}, []],
  ['sensor.remote', 'high', { device_class: 'battery' }, []],
  ['sensor.door', '7', { device_class: 'battery', unit_of_measurement: '%' }, ['It is at 7%.']],
  ['sensor.door', '-1', { device_class: 'battery', unit_of_measurement: '%' }, []],
])('the battery finding for %s at %s', (entity_id, state, attributes, details) => {
  const states = new Map([[entity_id, { entity_id, state, attributes }]]);
  const found = lowBatteries({ states, entities: new Map(), devices: new Map() });
  expect(found.map(({ detail }) => detail)).toEqual(details);
});

test('an ignored finding stays away while it lasts, and is news again a week after it has gone', async () => {
  const battery = { entity_id: 'sensor.battery', state: '5', attributes: { device_class: 'battery' } };
  const snapshot = { states: new Map([[battery.entity_id, battery]]), entities: new Map(), devices: new Map() };
  // The other kinds of finding cannot be checked, which must not cost this one.
  const refuse = () => Promise.reject(new Refusal(409, 'not_allowed', 'Not here.'));
  const sources = {
    home: { works: () => true, snapshot: async () => snapshot, command: refuse },
    files: { listing: refuse },
  };
  const findings = new Findings(openDatabase(':memory:', [findingsSchema]), sources as unknown as Sources);
  const start = Date.now();
  async function countOn(day: number, level: string) {
    battery.state = level;
    return (await findings.list(start + day * DAY)).length;
  }

  const [low] = await findings.list();
  await findings.ignore(String(low?.id));
  expect([await countOn(20, '4'), await countOn(21, 'unavailable'), await countOn(22, '4')]).toEqual([0, 0, 0]);
  expect([await countOn(31, '100'), await countOn(200, '5')]).toEqual([0, 1]);
});
