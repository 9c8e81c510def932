import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { countTokens } from 'gpt-tokenizer';
import { expect, test } from 'vitest';
import { until } from '../../dev/stack/wait.ts';
import { homeForFile } from '../stack/fixture.ts';

// A zone that no test machine is in, so that a time in UTC or on the machine's clock shows.
const CONFIGURATION = `homeassistant:
  time_zone: Asia/Kathmandu
  unit_system: metric
frontend:
recorder:
  commit_interval: 0
history:
logbook:
house:
energy:
input_boolean:
input_number:
automation: !include automations.yaml
script: !include scripts.yaml
scene: !include scenes.yaml
template:
  - update:
      - name: Router firmware
        installed_version: "1.0"
        latest_version: "1.1"
        release_summary: Fixes the Wi-Fi
  - sensor:
      - {name: Kiln, state: "5", device_class: energy, state_class: total_increasing, unit_of_measurement: kWh}
      - {name: Forecast, state: "5", device_class: energy, unit_of_measurement: kWh}
`;
const LOCAL = expect.stringMatching(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\+05:45$/);

const home = await homeForFile({ files: { 'configuration.yaml': CONFIGURATION } });
const { bridge, model, act, ws, setState, callTool, beginTool } = home;
const chat = await bridge.newChat({ model: 'gpt-5.5' });

async function read(name: string, args: object = {}) {
  const output = await callTool(name, args, chat);
  expect(output).toMatch(/^\{/);
  return JSON.parse(output);
}

async function decided(name: string, args: object, decision: string) {
  const call = await beginTool(name, args, chat);
  const approval = await until('an approval', async () => (await bridge.get('/v1/approvals')).items[0]);
  await bridge.request('POST', `/v1/approvals/${approval.id}`, { decision });
  return { approval, output: await call.output(), request: model.requestsFor(call.prompt).at(-1) };
}

test('a chat starts with a briefing, and all home tools take under 6,000 tokens', async () => {
  const call = await beginTool('home_search', { query: 'kitchen lights' });
  expect(JSON.parse(await call.output()).items[0]).toMatchObject({ id: 'light.kitchen', floor: 'Ground floor' });
  const [request] = model.requestsFor(call.prompt);
  expect(request?.raw).toMatch(/time zone Asia\/Kathmandu.*Areas: .*Kitchen/);
  const namespaces = request?.body.tools as { name: string; tools: { name: string }[] }[];
  const tools = namespaces.find(({ name }) => name === 'mcp__tools')?.tools.filter(({ name }) => /^home_/.test(name));
  expect(tools?.map(({ name }) => name)).toEqual(expect.arrayContaining(['home_energy', 'home_camera', 'home_call']));
  expect(countTokens(JSON.stringify(tools))).toBeLessThan(6000);
});

test("a new chat's first request is within 55 kB", async () => {
  await bridge.runTurn(await bridge.newChat(), 'Good morning');
  const raw = model.requestsFor('Good morning')[0]?.raw ?? '';
  expect(raw).toContain('mcp__tools__home_propose');
  expect(Buffer.byteLength(raw)).toBeLessThan(55_000);
});

test('states and action schemas', async () => {
  expect((await read('home_states', { entity_ids: ['light.kitchen', 'light.nope'] })).items).toMatchObject([
    { state: 'on', last_changed: LOCAL, attributes: { brightness: 255 } },
    { error: 'There is no such entity.' },
  ]);
  const { fields } = await read('home_actions', { query: 'light.turn_on' });
  expect(fields.brightness_pct).toMatchObject({ description: expect.stringContaining('brightness') });
});

test('history is summarised, and exported unless the chat is read-only', async () => {
  const entity_ids = ['sensor.bedroom_temperature'];
  for (const value of [-3.5, 25]) await setState('sensor.bedroom_temperature', value);
  const start_time = new Date(Date.now() - 3_600_000).toISOString();
  await until('the recorder', async () =>
    JSON.stringify(await ws({ type: 'history/history_during_period', entity_ids, start_time })).includes('"s":"25"'),
  );
  expect(await read('home_history', { entity_ids })).toMatchObject({
    chart: { entity_ids, start: LOCAL, end: LOCAL },
    items: [{ unit: '°C', min: { value: -3.5, at: LOCAL }, max: { value: 25 } }],
  });
  const { file } = await read('home_history', { entity_ids, view: 'csv' });
  expect(readFileSync(join(chat.workspace, file), 'utf8')).toContain('+05:45,sensor.bedroom_temperature,-3.5\r\n');
  const readOnly = await bridge.newChat({ model: 'gpt-5.5', mode: 'read' });
  expect(await callTool('home_history', { entity_ids, view: 'csv' }, readOnly)).toContain('read-only');
});

test('the logbook names the cause', async () => {
  await act('light.turn_on', { entity_id: 'light.bedroom' });
  const start_time = new Date(Date.now() - 3_600_000).toISOString();
  const entity_ids = ['light.bedroom'];
  await until('the recorder', async () => (await ws({ type: 'logbook/get_events', entity_ids, start_time })).length);
  const { items } = await read('home_logbook', { entity_ids });
  expect(items[0]).toEqual([LOCAL, 'light.bedroom', null, 'on', 'action light.turn_on by a user']);
});

test('an energy report has whole days of the home, a chart, and needs no approval', async () => {
  const day = (ago: number) => new Date(Date.now() - ago * 86_400_000).toISOString().slice(0, 10);
  const period = { start: day(6), end: day(3) };
  const entity_ids = ['sensor.electricity_meter'];
  expect(await read('home_energy', period)).toMatchObject({
    totals: { 'grid_import (kWh)': 36, 'consumed (kWh)': 36 },
    items: [6, 5, 4].map((ago) => [`${day(ago)}T00:00:00+05:45`, 12, 12]),
    chart: { entity_ids, start: `${day(6)}T00:00:00+05:45`, end: `${day(3)}T00:00:00+05:45` },
  });
  expect(await read('home_statistics', { entity_ids: [...entity_ids, 'light.hall'], ...period })).toMatchObject({
    totals: [{ unit: 'kWh', change: 36 }],
    without_statistics: ['light.hall'],
  });
});

test.each([{}, { settings: true }])('home_energy %j names the meters that the dashboard lacks', async (args) => {
  expect((await read('home_energy', args)).other_meters).toMatch(/home_statistics: sensor\.kiln\.$/);
});

test('log errors are grouped by cause', async () => {
  const logger = 'homeassistant.components.hue';
  for (const seconds of [10, 12, 31])
    await act('system_log.write', { logger, message: `Timed out after ${seconds} s` });
  await act('system_log.write', { logger, message: 'The link button was not pressed' });
  expect((await read('home_log', { query: 'hue' })).items).toMatchObject([
    { cause: 'Timed out after 31 s', count: 3, integrations: ['hue'], last: LOCAL },
    { cause: 'The link button was not pressed', count: 1 },
  ]);
});

test('health: unavailable entities, integrations, updates and repairs', async () => {
  const listed = async (topic: string) => (await read('home_health', { topic })).items;
  expect(await listed('unavailable')).toMatchObject([
    { hub: 'Zigbee hub', devices: [{ device: 'Garage light', since: LOCAL, entities: ['light.garage'] }] },
  ]);
  expect(await listed('integrations')).toContainEqual(expect.objectContaining({ domain: 'house', state: 'loaded' }));
  expect(await listed('updates')).toMatchObject([{ id: 'update.router_firmware', latest_version: '1.1' }]);
  expect(await read('home_release_notes', { entity_id: 'update.router_firmware' })).toMatchObject({
    release_summary: 'Fixes the Wi-Fi',
  });
  // This configuration names no country, which Home Assistant raises a repair for.
  expect(await listed('repairs')).toContainEqual(
    expect.objectContaining({ title: expect.stringMatching(/country has not been configured/), since: LOCAL }),
  );
});

test('calendars, to-do lists and forecasts', async () => {
  const listed = async (entity_id: string) => (await read('home_agenda', { entity_id })).items[0];
  expect(await listed('calendar.family')).toMatchObject({ summary: 'Bin collection', start: LOCAL });
  expect(await listed('todo.shopping')).toMatchObject({ summary: 'Milk' });
  expect(await listed('weather.home')).toMatchObject({ condition: 'cloudy', datetime: LOCAL });
});

test('a camera still is sent only with consent', async () => {
  const still = (decision: string) => decided('home_camera', { entity_id: 'camera.porch' }, decision);
  expect((await still('deny')).request?.raw).not.toContain('data:image');
  const { approval, request } = await still('approve');
  expect(approval.title).toContain('Porch camera');
  expect(request?.raw).toContain('data:image/jpeg;base64');
});

test('a template is shown to the person, gives no token away, and is stopped in time', async () => {
  const render = (template: string) => decided('home_template', { template }, 'approve');
  const template = "{{ states('light.kitchen') }} {{ state_attr('camera.porch', 'access_token') }}";
  const { approval, output } = await render(template);
  expect(approval.detail.text).toBe(template);
  expect(JSON.parse(output).result).toBe('on [redacted]');
  const slow = '{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}';
  expect((await render(slow)).output).toContain('was stopped');
});
