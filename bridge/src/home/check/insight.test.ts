import { expect, test } from 'vitest';
import type { Home, HomeSnapshot } from '../../link/home.ts';
import { deadAutomations, unavailableDevices } from './problems.ts';
import { sensitiveIn } from './sensitive.ts';

const DAY = 86_400_000;

function snapshotOf(things: Record<string, { attributes?: object; [field: string]: unknown }>) {
  const rows = new Map(
    Object.entries(things).map(([id, row]) => [id, { entity_id: id, id: `r${id.length}`, attributes: {}, ...row }]),
  );
  const empty = new Map();
  const snapshot = { config: { time_zone: 'UTC' }, states: rows, entities: rows, devices: empty, areas: empty };
  return snapshot as unknown as HomeSnapshot;
}

const house = snapshotOf({
  'light.hall': {},
  'lock.door': { attributes: { friendly_name: 'Door' } },
  'cover.blind': { attributes: { device_class: 'blind' }, area_id: 'garage' },
  'cover.big': { attributes: { device_class: 'garage' }, device_id: 'opener' },
  'switch.side_gate': {},
  'cover.all': { attributes: { entity_id: ['cover.blind', 'cover.big'] } },
});

test.for([
  [{ choose: [{ sequence: { service: 'lock.unlock', entity_id: 'lock.door' } }] }, 'Operates a lock: Door'],
  [{ device_id: 'x', domain: 'lock', type: 'unlock', entity_id: 'r9' }, 'Operates a lock: Door'],
  [{ action: 'cover.open_cover', target: { device_id: 'opener' } }, 'Moves a door or gate: cover.big'],
  [{ action: 'cover.open_cover', target: { entity_id: 'cover.all' } }, 'Moves a door or gate: cover.big'],
  [{ action: 'homeassistant.toggle', data: { entity_id: 'switch.side_gate' } }, 'Moves a door or gate'],
  [{ action: 'cover.open_cover', target: { entity_id: '{{ which }}' } }, 'a template chooses'],
  [{ action: '{{ what }}' }, 'a template chooses'],
  [{ action: 'notify.phone' }, 'Sends a notification'],
  [{ action: 'shell_command.wipe' }, 'cannot be told'],
  [{ action: 'shell_command.wipe', target: { entity_id: 'light.hall' } }, 'cannot be told'],
  [{ action: 'script.leave' }, 'can do more than is shown'],
  [{ entities: { 'lock.door': 'unlocked' } }, 'Operates a lock: Door'],
  [{ use_blueprint: { path: 'a.yaml' } }, 'the blueprint a.yaml'],
] as const)('%j is called out', ([step, words]) => {
  expect(sensitiveIn({ actions: [step] }, house)).toEqual([expect.stringContaining(words)]);
});

test('watching a lock, and moving a blind, are not called out', () => {
  const config = {
    triggers: [{ trigger: 'device', device_id: 'x', domain: 'lock', type: 'unlocked' }],
    actions: [
      { condition: 'device', device_id: 'x', domain: 'lock', type: 'is_locked' },
      { action: 'light.turn_on', target: { entity_id: 'light.hall' } },
      { action: 'cover.open_cover', target: { entity_id: 'cover.blind' } },
    ],
  };
  expect(sensitiveIn(config, house)).toEqual([]);
});

test('a device counts as long unavailable across a restart, but not after a blip', async () => {
  const now = Date.now();
  const down = (device_id: string, since: number) => ({
    device_id,
    state: 'unavailable',
    last_changed: new Date(now - since).toISOString(),
  });
  const snapshot = snapshotOf({
    'light.long': down('long', 2 * DAY),
    'light.restarted': down('restarted', 1000),
    'light.blip': down('blip', 1000),
    'light.partly': down('partly', 2 * DAY),
    'sensor.partly': { device_id: 'partly', state: '1' },
  });
  const history = [
    { times: [now - DAY, now - 1000], values: ['unavailable', 'unavailable'] },
    { times: [now - DAY, now - 1000], values: ['on', 'unavailable'] },
  ];
  const home = { works: () => true, operation: async () => history } as unknown as Home;
  const found = await unavailableDevices(home, snapshot, now);
  expect(found.map(({ subject }) => subject)).toEqual(['light.long', 'light.restarted']);
});

test('an automation has never run only if it is a month old, or of unknown age', () => {
  const aged = (days: number) => ({ state: 'on', created_at: new Date(Date.now() - days * DAY).toISOString() });
  const snapshot = snapshotOf({
    'automation.new': aged(29),
    'automation.old': aged(31),
    'automation.without_id': { state: 'on' },
  });
  expect(deadAutomations(snapshot)).toMatchObject([
    { id: 'automation.old', detail: 'has never run' },
    { id: 'automation.without_id', detail: 'has never run' },
  ]);
});
