// False alarms of review on configurations that other people wrote. docs/code/review.md has the method and the figures.
import { existsSync, globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { HassEntity } from 'home-assistant-js-websocket';
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import type { HomeChange } from '../../bridge/src/contract/home-changes.ts';
import { homeForFile } from '../stack/fixture.ts';

const SAMPLES = join(import.meta.dirname, '../../../shared/samples');
const OWN = ['input_boolean', 'input_datetime', 'input_select', 'input_number', 'timer', 'group'];
const MEASURE =
  /temperature|humidity|power|energy|illuminance|lux|battery|level|percent|pm2|co2|aqi|moisture|_use|distance/;

const read = (path: string) => readFileSync(join(SAMPLES, path), 'utf8');
// biome-ignore lint/suspicious/noExplicitAny: other people's configuration
const load = (path: string): any =>
  parse(read(path).replaceAll('!secret ', ''), { logLevel: 'silent', uniqueKeys: false, merge: true });
const within = (pattern: string) => globSync(pattern, { cwd: SAMPLES }).sort();

const home =
  existsSync(SAMPLES) &&
  (await homeForFile({
    configuration: [
      'demo:',
      'person:',
      'zone: [{name: Work, latitude: 1, longitude: 1}]',
      'sun:',
      'template: []',
      ...OWN.map((domain) => `${domain}: !include ${domain}.yaml`),
    ].join('\n'),
    files: {
      'automations.yaml': '[]\n',
      ...Object.fromEntries(OWN.map((domain) => [`${domain}.yaml`, read(`whole-home/includes/${domain}s.yaml`)])),
    },
  }));

function items(): { kind: string; config: Record<string, unknown>; from: string }[] {
  const of = (kind: string, from: string, configs: unknown) =>
    [configs].flat().map((config) => ({ kind, from, config: config as Record<string, unknown> }));
  const rehearsed = read('rehearsal/automations.jsonl')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  return [
    ...within('{automations/*,whole-home/automations/*,whole-home/automations}.yaml').flatMap((path) =>
      of('automation', path, load(path)),
    ),
    ...of('script', 'scripts', Object.values(load('whole-home/scripts.yaml'))),
    ...of('scene', 'scenes', load('whole-home/scenes.yaml')),
    ...of('template', 'templates', load('whole-home/includes/templates.yaml')),
    ...rehearsed.flatMap(({ id, works, automation }) =>
      of('automation', `${works ? 'works' : 'fails'} ${id}`, automation),
    ),
  ];
}

/** Each entity that the samples name becomes a copy of the most capable one of its domain in Home Assistant's demo. */
async function furnish({ ha, ws }: Exclude<typeof home, false>, text: string): Promise<void> {
  const states = await ws<HassEntity[]>({ type: 'get_states' });
  const actions = await ws({ type: 'get_services' });
  const ability = ({ attributes }: HassEntity) =>
    (attributes.supported_features ?? 0).toString(2).replaceAll('0', '').length * 100 + Object.keys(attributes).length;
  const models = Map.groupBy(
    states.toSorted((one, other) => ability(other) - ability(one)),
    ({ entity_id }) => entity_id.split('.')[0],
  );
  const present = new Set(states.map(({ entity_id }) => entity_id));
  for (const [id, domain = '', name = ''] of text.matchAll(/\b(?!states\.)([a-z_]+)\.([a-z\d_]+)/g)) {
    let model: Pick<HassEntity, 'state' | 'attributes'> | undefined = models.get(domain)?.[0];
    if (domain === 'sensor')
      model = MEASURE.test(name)
        ? { state: '20', attributes: { state_class: 'measurement' } }
        : { state: 'unknown', attributes: {} };
    if (domain === 'person') model = { state: 'home', attributes: {} };
    if (!model || present.has(id) || actions[domain]?.[name] || [...OWN, 'zone'].includes(domain)) continue;
    present.add(id);
    const headers = { authorization: `Bearer ${ha.adminToken}` };
    await fetch(`${ha.url}/api/states/${id}`, {
      method: 'POST',
      headers,
      body: JSON.stringify({ state: model.state, attributes: model.attributes }),
    });
  }
}

test.skipIf(!home)('review raises no false alarm on the samples', { timeout: 300_000 }, async () => {
  const stack = home as Exclude<typeof home, false>;
  // Home Assistant itself refuses these, since their blueprints and integrations are not here.
  const all = items().filter(
    ({ config }) => !/"(?:platform|trigger)":"(?:mqtt|webostv)|use_blueprint/.test(JSON.stringify(config)),
  );
  await furnish(stack, JSON.stringify(all));
  const [device] = await stack.ws({ type: 'config/device_registry/list' });
  const said: string[] = [];
  let waiting = all.map(({ kind, config, from }, index) => {
    const named = kind === 'template' ? config : { ...config, alias: `Sample ${index}` };
    const yaml = stringify(named, { version: '1.1', aliasDuplicateObjects: false }).replace(
      /(?<=device_id: )[\da-f]{32}/g,
      device.id,
    );
    return { from, title: `“Sample ${index}”`, change: { kind, yaml } };
  });
  while (waiting.length > 0) {
    const batch = waiting.slice(0, 40);
    const output = await stack.callTool('home_propose', {
      summary: 'Samples',
      changes: batch.map(({ change }) => change),
    });
    let done = batch;
    if (output.includes('waiting for approval')) {
      const { id, items } = await stack.bridge.get<HomeChange>(`/v1/home/changes/${JSON.parse(output).proposal}`);
      said.push(...items.flatMap(({ warnings }, at) => warnings.map((text) => `${batch[at]?.from}: warned: ${text}`)));
      await stack.bridge.post(`/v1/approvals/${id}`, { decision: 'deny' });
    } else {
      expect(output).toContain('it can never work');
      const lines = output.replaceAll('\\"', '"').split(/\n|\\n/);
      done = batch.filter(({ title }) => output.includes(title));
      if (done.length === 0) done = batch.filter(({ change }) => change.kind === 'template');
      for (const line of lines.filter((each) => each.startsWith('- '))) {
        said.push(
          `${batch.find(({ title }) => line.includes(title))?.from}: refused: ${line.replace(/^.*?”[^:]*: /, '')}`,
        );
      }
    }
    expect(done, output).not.toEqual([]);
    waiting = waiting.filter((each) => !done.includes(each));
  }
  // The authors' own integrations are not installed, and the rehearsal's models often wrote the same.
  const alarms = said.filter((text) => !/There is no (?:action|entity)|does the same already/.test(text));
  const [failing, others] = [true, false].map((fails) => alarms.filter((text) => text.startsWith('fails ') === fails));
  expect(all).toHaveLength(322);
  expect(new Set(failing?.map((text) => text.split(': ')[0])).size).toBe(9);
  expect(others?.map((text) => text.replace(/^.*?: /, '').split('. ')[0]).sort()).toEqual([
    // Real faults.
    ...Array(2).fill('refused: light.turn_off does not work on input_boolean.bedroom_lights_automatically_turned_on'),
    ...Array(2).fill('refused: light.turn_on takes no "color_temp"'),
    // The copies are no light groups.
    ...Array(2).fill('warned: light.bedroom_lights has no attribute "entity_id" at present'),
    ...Array(2).fill('warned: light.stairs_lights has no attribute "entity_id" at present'),
    // A real fault.
    'warned: script.turn_on is not meant to work on light.living_room_lights',
    // The copy is no switch of Adaptive Lighting.
    ...['brightness_pct', 'color_temp_kelvin', 'color_temp_mired', 'sun_position'].map(
      (name) => `warned: switch.adaptive_lighting_living_room has no attribute "${name}" at present`,
    ),
  ]);
});
