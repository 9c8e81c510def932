import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { until } from '../../dev/stack/wait.ts';
import { homeForFile } from '../stack/fixture.ts';

// None has a form that a filter could recognise: each has to be known by its value.
const FROM_FILE = 'plum-orchard-lantern';
const FROM_OPTIONS = 'quince-harbour-kettle';
const LATITUDE = 51.501364;

const entry = {
  entry_id: 'house',
  domain: 'house',
  title: 'House',
  version: 1,
  source: 'import',
  data: {},
  options: { cloud: { password: FROM_OPTIONS } },
};

const { model, bridge, ws, act, stateOf, callTool, beginTool, setOptions, linked } = await homeForFile({
  configuration: `automation leaky:
  - id: leaky
    alias: Leaky
    triggers: []
    actions:
      - action: system_log.write
        data:
          message: !secret leak
`,
  files: {
    'secrets.yaml': `leak: ${FROM_FILE}\n`,
    '.storage/core.config_entries': JSON.stringify({
      key: 'core.config_entries',
      version: 1,
      data: { entries: [entry] },
    }),
  },
});

test('planted secrets reach no model request, transcript or log', async () => {
  await act('homeassistant.set_location', { latitude: LATITUDE, longitude: -0.14189 });
  await act('automation.trigger', { entity_id: 'automation.leaky' });
  await act('system_log.write', { message: `The cloud refused ${FROM_OPTIONS} near ${LATITUDE}` });
  const cameraToken = (await stateOf('camera.porch'))?.attributes.access_token as string;
  expect(JSON.stringify(await ws({ type: 'system_log/list' }))).toContain(FROM_FILE);

  const chat = await bridge.newChat({ model: 'gpt-5.5' });
  const states = await callTool('home_states', { entity_ids: ['camera.porch', 'zone.home'] }, chat);
  expect(states).toContain('Porch camera');
  expect(await callTool('home_log', {}, chat)).toContain('The cloud refused [redacted] near [redacted]');
  expect(await callTool('home_traces', { id: 'leaky' }, chat)).toContain('system_log.write');
  expect(await callTool('home_config', { kind: 'automation', id: 'leaky' }, chat)).toContain('Leaky');
  const template = "{{ state_attr('camera.porch', 'access_token') }} {{ state_attr('zone.home', 'latitude') }} end";
  const rendering = await beginTool('home_template', { template }, chat);
  const approval = await until('the approval', async () => (await bridge.get('/v1/approvals')).items[0]);
  await bridge.post(`/v1/approvals/${approval.id}`, { decision: 'approve' });
  expect(await rendering.output()).toContain('[redacted] [redacted] end');

  const stored = readdirSync(bridge.data, { recursive: true, withFileTypes: true })
    .filter((file) => file.isFile() && /\.(sqlite|jsonl|log)/.test(file.name))
    .map((file) => readFileSync(join(file.parentPath, file.name), 'latin1'));
  const transcript = JSON.stringify(await bridge.items(chat));
  const everything = [...model.requests.map(({ raw }) => raw), transcript, bridge.log, ...stored].join('\n');
  const leaked = [FROM_FILE, FROM_OPTIONS, cameraToken, String(LATITUDE)].filter((each) => everything.includes(each));
  expect(leaked).toEqual([]);
});

test('the label hides an entity at once', async () => {
  await setOptions({ access: 'read', hidden_label: 'private' });
  expect(await callTool('home_search', { query: 'bedroom' })).toContain('light.bedroom');
  await ws({ type: 'config/entity_registry/update', entity_id: 'light.bedroom', labels: ['private'] });
  const found = await callTool('home_search', { query: 'bedroom' });
  expect(found).toContain('sensor.bedroom_temperature');
  expect(found).not.toContain('light.bedroom');
});

test('the tools follow the access, and return after a restart of the Bridge', async () => {
  async function offered() {
    const { prompt, output } = await beginTool('home_search');
    await output();
    const tools = JSON.stringify(model.requestsFor(prompt)[0]?.body.tools);
    return ['home_search', 'home_call'].filter((name) => tools.includes(`"${name}"`));
  }
  await setOptions({ access: 'off' });
  expect(await offered()).toEqual([]);
  await setOptions({ access: 'read' });
  expect(await offered()).toEqual(['home_search']);
  await setOptions({ access: 'change' });
  await bridge.restart();
  await linked();
  expect(await offered()).toEqual(['home_search', 'home_call']);
});
