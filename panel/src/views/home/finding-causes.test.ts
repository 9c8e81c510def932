import type { HassEntity } from 'home-assistant-js-websocket';
import { expect, test } from 'vitest';
import { mayChangeFindings } from './finding-causes.ts';

const entity = (entity_id: string, state: string, attributes = {}) => ({
  [entity_id]: { entity_id, state, attributes } as HassEntity,
});
const battery = (state: string) => entity('sensor.lock', state, { device_class: 'battery' });
const rest = { ...battery('9'), ...entity('switch.pump', 'unavailable'), ...entity('automation.porch', 'on') };
const home = { ...rest, ...entity('light.hall', 'on') };

test.each([
  ['nothing', { ...home }, false],
  ['a light that is turned off', { ...home, ...entity('light.hall', 'off') }, false],
  ['a new battery', { ...home, ...battery('100') }, true],
  ['a device that is back', { ...home, ...entity('switch.pump', 'on') }, true],
  ['an automation that ran', { ...home, ...entity('automation.porch', 'on', { last_triggered: 'now' }) }, true],
  ['a removed entity', rest, true],
  ['a renamed entity', { ...rest, ...entity('light.hallway', 'on') }, true],
])('%s', (_what, after, expected) => {
  expect(mayChangeFindings(home, after)).toBe(expected);
});
