import { expect, test } from 'vitest';
import { Refusal } from '../../../contract/refusal.ts';
import { openDatabase } from '../../../store/migrate.ts';
import { Findings, findingsSchema } from './findings.ts';
import type { Sources } from './items.ts';

const DAY = 86_400_000;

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
