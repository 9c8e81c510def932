import { expect, test } from 'vitest';
import { homeForFile } from '../stack/fixture.ts';

const ENTITIES = 40_000;
const CROWD = `from homeassistant.helpers import entity_registry as er


async def async_setup(hass, config):
    for number in range(${ENTITIES}):
        entry = er.async_get(hass).async_get_or_create("sensor", "crowd", str(number), suggested_object_id=f"probe_{number}")
        attributes = {"friendly_name": f"Gauge {number}", "unit_of_measurement": "°C", "device_class": "temperature"}
        hass.states.async_set(entry.entity_id, "20.5", attributes)
    return True
`;
const files = {
  'custom_components/crowd/__init__.py': CROWD,
  'custom_components/crowd/manifest.json': JSON.stringify({ domain: 'crowd', name: 'Crowd', version: '1.0.0' }),
  // Recording them would only slow the test.
  'configuration.yaml': `frontend:
recorder: {exclude: {entity_globs: [sensor.probe_*]}}
history:
logbook:
house:
crowd:
automation: !include automations.yaml
`,
};
const { bridge, callTool, setState } = await homeForFile({ files });
const json = async (name, args = {}) => JSON.parse(await callTool(name, args));

test('the tools work in a home of 40,000 entities', async () => {
  expect((await json('home_search', { query: 'gauge' })).total).toBe(ENTITIES);
  expect((await json('home_search', { query: 'gauge 39999' })).items[0].id).toBe('sensor.probe_39999');
  await setState('sensor.hall_illuminance', 77);
  expect((await json('home_states', { entity_ids: ['sensor.hall_illuminance'] })).items[0].state).toContain('77');
  expect(await callTool('home_health', { topic: 'unavailable' })).toContain('light.garage');
  expect(await callTool('home_problems')).toContain('light.porch_old');
  expect(await callTool('home_references', { id: 'light.hall' })).toContain('Hall light on motion');

  const chat = await bridge.newChat({ model: 'gpt-5.5' });
  await bridge.post('/v1/grants', { scope: { kind: 'chat', id: chat.id }, key: 'home_domain:light' });
  const call = { action: 'light.turn_on', target: { area_id: 'bedroom' } };
  expect(await callTool('home_call', call, chat)).toContain('"after":"on"');
}, 300_000);
