// Findings, `home_references` and renames, on what Home Assistant has really loaded.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { HomeChange } from '../../bridge/src/contract/home-changes.ts';
import type { Finding } from '../../bridge/src/contract/home-insight.ts';
import { homeForFile } from '../stack/fixture.ts';

const SCRIPTS = `announce:
  fields:
    speaker:
      example: media_player.your_speaker
  sequence: []
good_night:
  sequence: [{ action: light.turn_on, target: { entity_id: light.hall } }]
`;
const MACROS = "{% macro lamp() %}{{ states('light.bedroom') }}{% endmacro %}\n";
const BLUEPRINT = `blueprint: { name: Ring, domain: automation, input: { lamp: {}, extra: { default: light.none } } }
variables: { lamp: !input lamp, extra: !input extra }
triggers: []
conditions: "{{ has_value(lamp) and (extra == 'light.none' or has_value(extra)) }}"
actions: []
`;

const { bridge, ha, ws, act, callTool, stateOf } = await homeForFile({
  files: {
    'scripts.yaml': SCRIPTS,
    'custom_templates/m.jinja': MACROS,
    'blueprints/automation/me/ring.yaml': BLUEPRINT,
  },
});

const automation = (id: string, rest: string) =>
  `- id: ${id}\n  alias: ${id}\n  triggers: [{ trigger: event, event_type: ${id} }]\n  ${rest}\n`;
const testing = (id: string, template: string) => automation(id, `conditions: "${template}"\n  actions: []`);
const doing = (id: string, ...steps: string[]) => automation(id, `actions: [${steps.join(', ')}]`);
const lighting = (id: string, target: string) => doing(id, `{ action: light.turn_on, target: { ${target} } }`);
const ringing = (id: string, lamp: string) =>
  `- id: ${id}\n  alias: ${id}\n  use_blueprint: { path: me/ring.yaml, input: { lamp: ${lamp} } }\n`;

const file = join(ha.config, 'automations.yaml');
async function load(...automations: string[]) {
  writeFileSync(file, automations.join(''));
  await act('automation.reload', {});
}

async function findings() {
  const { items } = await bridge.get<{ items: Finding[] }>('/v1/home/findings');
  const own = items.filter(({ kind }) => kind === 'broken_reference' || kind === 'failing_automation');
  return own.map(({ title, detail }) => `${title}. ${detail}`);
}

async function rename(entity_id: string, new_entity_id: string, ...more: object[]) {
  const changes = [{ kind: 'entity', entity_id, new_entity_id }, ...more];
  const output = await callTool('home_propose', { summary: 'A new id', changes });
  expect(output).toContain('waiting for approval');
  const { proposal } = JSON.parse(output);
  await bridge.post(`/v1/approvals/${proposal}`, { decision: 'approve' });
  const { items } = await bridge.get<HomeChange>(`/v1/home/changes/${proposal}`);
  const undo = () => bridge.post(`/v1/home/changes/${proposal}/undo`, {});
  return { warnings: items.flatMap(({ warnings }) => warnings), undo };
}

test('sound automations give no finding', async () => {
  await ws({ type: 'config/area_registry/create', name: 'Box room', aliases: ['Attic'] });
  await load(
    testing('comment', "{# {{ states('sensor.retired') }} #} {{ true }}"),
    testing('prefix', "{{ trigger.event.data.entity_id.startswith('binary_sensor.hall') }}"),
    testing('pattern', "{{ states.light | map(attribute='entity_id') | select('search', 'light.liv') | list }}"),
    testing('import_name', "{% from 'date.jinja' import x %}{{ true }}"),
    testing('action_names', "{% set a = 'cover.open_cover' if true else 'cover.close_cover' %}{{ a != '' }}"),
    testing('attribute', "{{ state_attr('light.hall', 'humidifier.mode') is none }}"),
    testing('area_names', "{{ area_entities('box Room') + area_entities('Attic') + area_entities('box_room') }}"),
    automation('variable', 'variables: { todo: lock.lock }\n  actions: [{ action: "{{ todo }}" }]'),
    doing('makes', '{ action: scene.create, data: { scene_id: before, snapshot_entities: [light.hall] } }'),
    doing('uses', '{ scene: scene.before }'),
    ringing('ring', 'light.hall'),
  );
  expect(await findings()).toEqual([]);
});

test('each broken automation gives one', async () => {
  await load(
    lighting('bare_id', 'entity_id: "{% if now().hour > 20 %} light.gone {% else %} light.hall {% endif %}"'),
    lighting('gone_area', 'area_id: old_study'),
    lighting('area_by_name', 'area_id: Box room'),
    lighting('entity_as_device', 'device_id: light.hall'),
    ringing('ring', 'light.lost'),
    doing('twin'),
    doing('twin').replace('alias: twin', 'alias: second'),
  );
  expect(await findings()).toEqual([
    expect.stringMatching(/^"bare_id".* the entity light.gone,/),
    expect.stringMatching(/^"gone_area".* the area old_study,/),
    expect.stringMatching(/^"area_by_name".* the area "Box room",/),
    expect.stringMatching(/^"entity_as_device".* the device light.hall,/),
    expect.stringMatching(/^"ring".* the entity light.lost,/),
    expect.stringMatching(/^"second" is not loaded.* same id as "twin"/),
  ]);
});

test('a rename follows every path to a state, and lists what it cannot follow', async () => {
  const followed = (name: string) => [
    testing('bracket', `{{ states.light['${name}'].state == 'on' }}`),
    testing('brackets', `{{ states[\\"light\\"][\\"${name}\\"].state == states['light'].${name}.state }}`),
    automation('quoted', `conditions: '{{ states.light[''${name}''].state }}'\n  actions: []`),
    lighting('printed', `entity_id: "{% if true %}\\nlight.${name}\\n{% endif %}"`),
    ringing('ring', `light.${name}`),
  ];
  const kept = [
    testing('own_table', "{% set light = {'bedroom': 1} %}{{ light['bedroom'] }}"),
    automation('event', 'actions: [{ event: light.bedroom }]'),
    testing('computed', "{% set room = 'bedroom' %}{{ has_value('light.' ~ room) }}"),
    testing('prefix', "{{ trigger.event.data.name.startswith('light.bed') }}"),
    testing('part', "{{ states.light | selectattr('object_id', 'eq', 'bedroom') | list }}"),
    testing('other_domain', "{{ states.sensor | selectattr('object_id', 'eq', 'bedroom') | list }}"),
  ];
  await load(...kept, ...followed('bedroom'));
  const { used_by } = JSON.parse(await callTool('home_references', { id: 'light.bedroom' }));
  expect(used_by.items.map(({ id }: { id: string }) => id)).toEqual(
    expect.arrayContaining([
      'computed',
      'bracket',
      'brackets',
      'quoted',
      'printed',
      'ring',
      'custom_templates/m.jinja',
    ]),
  );

  const { warnings, undo } = await rename('light.bedroom', 'light.loft');
  expect(readFileSync(file, 'utf8')).toBe([...kept, ...followed('loft')].join(''));
  expect(warnings).toEqual([
    expect.stringContaining(
      'by hand in: custom_templates/m.jinja, line 1, automations.yaml, line 10, automations.yaml, line 15, automations.yaml, line 20.',
    ),
  ]);
  expect(await findings()).toEqual([expect.stringMatching(/m.jinja.* the entity light.bedroom,/)]);
  await undo();
});

test("a renamed script keeps its action's name, as it does in Home Assistant", async () => {
  const callers = (name: string) => [
    doing('bedtime', `{ action: "{{ 'script.good_night' if true else 'script.turn_off' }}" }`),
    automation('later', 'variables: { next: script.good_night }\n  actions: [{ action: "{{ next }}" }]'),
    automation('folded', 'actions:\n    - action: >-\n        script.good_night'),
    doing('started', `{ action: script.turn_on, target: { entity_id: script.${name} } }`),
    testing('running', `{{ is_state('script.${name}', 'on') }}`),
  ];
  await load(...callers('good_night'));
  const caller = { kind: 'script', yaml: 'alias: Late\nsequence: [{ action: script.good_night }]' };
  const { warnings } = await rename('script.good_night', 'script.sleep', caller);
  expect(warnings.filter((warning) => warning.includes('script.'))).toEqual([]);
  expect(readFileSync(file, 'utf8')).toBe(callers('sleep').join(''));
  expect(await findings()).toEqual([]);

  await act('light.turn_off', { entity_id: 'light.hall' });
  await ws({ type: 'fire_event', event_type: 'bedtime' });
  await expect.poll(async () => (await stateOf('light.hall'))?.state).toBe('on');
});
