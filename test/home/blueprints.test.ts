// Blueprints, and what a change of a file does to the items in it.
import { existsSync, globSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import type { DigestedChange } from '../../bridge/src/contract/home-changes.ts';
import { homeForFile } from '../stack/fixture.ts';
import { read, SAMPLES, sampleHome, within } from './sample-home.ts';

const CASES = join(SAMPLES, '../cases');
const RING = 'blueprints/automation/me/ring.yaml';
const PHONES = `from homeassistant.core import callback

async def async_setup(hass, config):
    sent = callback(lambda call: hass.states.async_set("sensor.sent", call.data["message"]))
    hass.services.async_register("notify", "all_iphones", sent)
    return True
`;

const ringing = (id: string, lamp: string, path = 'me/ring.yaml') =>
  `id: ${id}\nalias: ${id}\nuse_blueprint: {path: ${path}, input: {lamp: ${lamp}}}\n`;
const listOf = (...items: string[]) => items.map((item) => `- ${item.trim().replaceAll('\n', '\n  ')}\n`).join('');
const onEvent = (id: string, actions: string) =>
  `id: ${id}\nalias: ${id}\ntriggers: [{trigger: event, event_type: ${id}}]\nactions: [${actions}]\n`;
const lampBlueprint = (event: string) => `blueprint: {name: Lamp, domain: automation, input: {lamp: {}}}
triggers: [{trigger: event, event_type: ${event}}]
actions:
  - action: light.turn_on
    target: {entity_id: !input lamp}
`;
const LEVEL = "{% from 'level.jinja' import level %}{{ level() }}";
const MOVER = onEvent('mover', '{action: lock.unlock, target: {entity_id: lock.front_door}}');

const hasSamples = existsSync(SAMPLES);
const sample = hasSamples
  ? sampleHome(
      ['automation old: !include_dir_merge_list automations'],
      Object.fromEntries(
        within('whole-home/automations/*').map((path) => [path.replace('whole-home/', ''), read(path)]),
      ),
    )
  : { configuration: '', files: {} };
const { bridge, ha, ws, act, callTool, stateOf, setOptions } = await homeForFile({
  configuration: `${sample.configuration.replace('demo:', '')}\nphones:\n`,
  files: {
    ...sample.files,
    'custom_components/phones/__init__.py': PHONES,
    'custom_components/phones/manifest.json': '{"domain": "phones", "name": "Phones", "version": "1"}',
    [RING]: lampBlueprint('ring'),
    'blueprints/automation/me/private.yaml': lampBlueprint('private'),
    'custom_templates/level.jinja': '{% macro level() %}40{% endmacro %}\n',
    'steps.yaml': '- delay: 1\n',
    'packages/empty.yaml': '{}\n',
    'packages/chime.yaml': 'script:\n  chime:\n    sequence: !include ../steps.yaml\n',
    'automations.yaml': listOf(
      ringing('front', 'light.porch'),
      ringing('back', 'light.hall'),
      ringing('vault', 'light.hall', 'me/private.yaml'),
      onEvent('dim', `{action: light.turn_on, target: {entity_id: light.bedroom}, data: {brightness: "${LEVEL}"}}`),
      onEvent('caller', '{action: script.chime}'),
      MOVER,
    ),
  },
});

const textOf = (path: string) => readFileSync(join(ha.config, path), 'utf8');
const file = (path: string, text: string) => ({ kind: 'file', path, text });
const edited = (path: string, old: string, fresh: string) => file(path, textOf(path).replace(old, fresh));
const ask = (changes: object[], scenarios?: object[]) =>
  callTool('home_propose', { summary: 'A change', changes, scenarios });
const decide = ({ id }: DigestedChange, decision = 'approve') => bridge.post(`/v1/approvals/${id}`, { decision });
const reverse = ({ id }: DigestedChange, way = 'undo') => bridge.post(`/v1/home/changes/${id}/${way}`, {});
const fire = (event_type: string) => ws({ type: 'fire_event', event_type });
const config = async (args: object) => JSON.parse(await callTool('home_config', args));

async function propose(changes: object[], scenarios?: object[]) {
  const output = await ask(changes, scenarios);
  expect(output).toContain('waiting for approval');
  return bridge.get<DigestedChange>(`/v1/home/changes/${JSON.parse(output).proposal}`);
}

async function cardOf(changes: object[], scenarios?: object[]) {
  const change = await propose(changes, scenarios);
  await decide(change, 'deny');
  return change;
}

const after = (event: string, expectation: object) => ({
  name: `On ${event}`,
  steps: [{ event }],
  expect: [expectation],
});

writeFileSync(
  join(ha.config, 'configuration.yaml'),
  textOf('configuration.yaml').replace(
    /^homeassistant:\n|^/m,
    'homeassistant:\n  packages: !include_dir_named packages\n',
  ),
);
await act('script.reload');

describe('a blueprint', () => {
  test.skipIf(!hasSamples)('takes the place of three look-alike automations of a real home', async () => {
    const plants = {
      Calathea: '🌳',
      Monstera: '🌴',
      'Peace lily': /Peace lily (\S+) attention/.exec(textOf('automations/plant.yaml'))?.[1],
    };
    const slug = (name: string) => name.toLowerCase().replace(' ', '_');
    const setPlant = (name: string, state: string) =>
      fetch(`${ha.url}/api/states/plant.${slug(name)}`, {
        method: 'POST',
        headers: { authorization: `Bearer ${ha.adminToken}` },
        body: JSON.stringify({ state, attributes: { problem: 'moisture low' } }),
      });
    const message = (name: string, sign?: string) =>
      `You need to give the ${name} ${sign} attention and love: moisture low!`;
    async function expectMessages() {
      for (const [name, sign] of Object.entries(plants).slice(0, 2)) {
        await setPlant(name, 'ok');
        await setPlant(name, 'problem');
        await expect.poll(async () => (await stateOf('sensor.sent'))?.state).toBe(message(name, sign));
      }
    }
    const ids = Object.keys(plants).map((name) => `automation.plant_problem_with_${slug(name)}`);
    const switches = () => Promise.all(ids.map(async (id) => (await stateOf(id))?.state));
    await setPlant('Peace lily', 'ok');
    await expectMessages();
    await act('automation.turn_off', { entity_id: ids[2] });
    const original = textOf('automations/plant.yaml');
    const path = 'blueprints/automation/plants/problem.yaml';
    const blueprint = `blueprint:
  name: Plant in trouble
  domain: automation
  input:
    plant: {selector: {entity: {domain: plant}}}
    called: {selector: {text: }}
variables: {plant: !input plant, called: !input called}
triggers:
  - {trigger: state, entity_id: !input plant, to: problem}
  - {trigger: time, at: "20:00"}
conditions: {condition: state, entity_id: !input plant, state: problem}
actions:
  action: notify.all_iphones
  data:
    title: ${/title: (.*)/.exec(original)?.[1]}
    message: "You need to give the {{ called }} attention and love: {{ state_attr(plant, 'problem') }}!"
`;
    const users = Object.entries(plants).map(([name, sign], at) => ({
      kind: 'automation',
      ref: ids[at],
      yaml: `alias: "Plant: problem with ${name}"\nuse_blueprint:\n  path: plants/problem.yaml\n  input: {plant: plant.${slug(name)}, called: ${name} ${sign}}\n`,
    }));
    const dry = { name: 'The lily dries out', steps: [{ entity_id: 'plant.peace_lily', state: 'problem' }] };
    const sent = { action: 'notify.all_iphones', times: 1 };
    const change = await propose([...users, file(path, blueprint)], [{ ...dry, seconds: 5, expect: [sent] }]);

    expect(change.items.flatMap(({ warnings }) => warnings)).toEqual([]);
    for (const { sensitive } of change.items) expect(sensitive).toEqual(['Sends a notification: notify.all_iphones.']);
    expect(change.rehearsal?.scenarios).toMatchObject([{ result: 'passed' }]);
    const behaviours = change.rehearsal?.behaviours.filter(({ name }) => /Calathea|Monstera/.test(name));
    expect(behaviours).toMatchObject(Array(2).fill({ headline: expect.stringContaining('as before'), details: [] }));

    await decide(change);
    expect(await bridge.get(`/v1/home/changes/${change.id}`)).toMatchObject({ status: 'applied', problem: null });
    expect(textOf('automations/plant.yaml')).not.toContain('notify');
    expect(await switches()).toEqual(['on', 'on', 'off']);
    await expectMessages();

    await reverse(change);
    expect(textOf('automations/plant.yaml')).toBe(original);
    expect(existsSync(join(ha.config, path))).toBe(false);
    expect(await switches()).toEqual(['on', 'on', 'off']);
    await expectMessages();
  });

  test('is listed with its inputs and users', async () => {
    const { items } = await config({ kind: 'blueprint', query: 'me/ring' });
    expect(items).toMatchObject([{ id: 'me/ring.yaml', file: RING, inputs: ['lamp'], users: 2 }]);
    const { used_by } = await config({ kind: 'blueprint', id: 'me/ring.yaml' });
    expect(used_by.items).toMatchObject([
      { entity_id: 'automation.front', input: { lamp: 'light.porch' } },
      { id: 'back' },
    ]);
  });

  test('is edited with its users listed and rehearsed, and is fresh after apply, Undo and redo', async () => {
    const edit = edited(RING, 'turn_on', 'turn_off');
    const lit = after('ring', { action: 'light.turn_on', entity_id: 'light.porch' });
    expect(await ask([edit], [lit])).toContain('rehearsal failed');
    const change = await propose([edit], [after('ring', { action: 'light.turn_off', entity_id: 'light.porch' })]);
    expect(change.items[0]?.warnings).toEqual(['Used by: automation “front”, automation “back”.']);
    expect(change.rehearsal?.behaviours.map(({ name }) => name).sort()).toEqual(
      expect.arrayContaining(['back', 'front']),
    );
    async function expectPorch(state: string) {
      await act(state === 'on' ? 'light.turn_off' : 'light.turn_on', { entity_id: 'light.porch' });
      await fire('ring');
      await expect.poll(async () => (await stateOf('light.porch'))?.state).toBe(state);
    }
    await decide(change);
    await expectPorch('off');
    const { rehearsal } = await cardOf([edited(RING, 'turn_off', 'turn_on')]);
    expect(rehearsal?.scenarios).toMatchObject([{ is_kept: true, result: 'failed' }]);
    await reverse(change);
    await expectPorch('on');
    await reverse(change, 'redo');
    await expectPorch('off');
    await reverse(change);
  });

  test('is not deleted or broken under its users', async () => {
    const deletion = { kind: 'file', path: RING, delete: true };
    expect(await ask([deletion])).toMatch(/“front”.*would be deleted/);
    const needy = edited(RING, 'lamp: {}', 'lamp: {}, level: {}');
    expect(await ask([needy])).toMatch(/“back”.*Missing input level/);
    const given = (ref: string) => ({
      kind: 'automation',
      ref,
      replace: [{ old: 'input: {', new: 'input: {level: 1, ' }],
    });
    await cardOf([needy, given('front'), given('back')]);
    await cardOf([deletion, ...['front', 'back'].map((ref) => ({ kind: 'automation', ref, delete: true }))]);
  });

  test('stays once something else has come to use it', async () => {
    const path = 'blueprints/automation/me/late.yaml';
    const first = await propose([file(path, lampBlueprint('late'))]);
    await decide(first);
    const deletion = await propose([{ kind: 'file', path, delete: true }]);
    const user = await propose([{ kind: 'automation', yaml: ringing('late', 'light.hall', 'me/late.yaml') }]);
    await decide(user);
    await expect(decide(deletion)).rejects.toThrow(/has changed since/);
    const preview = await bridge.get(`/v1/home/changes/${first.id}/undo`);
    expect(preview.items[0].warnings.join()).toMatch(/“late”.*would be deleted/);
    await expect(reverse(first)).rejects.toThrow(/“late”.*would be deleted/);
    await reverse(user);
    await reverse(first);
    expect(existsSync(join(ha.config, path))).toBe(false);
  });

  test('for a script or a template is written and used at once, with its sensitive actions marked', async () => {
    const opener = `blueprint: {name: Open, domain: script, input: {door: {}}}
sequence: [{action: lock.unlock, target: {entity_id: !input door}}]\n`;
    const twice = `blueprint: {name: Twice, domain: template, input: {number: {}}}
variables: {number: !input number}
sensor: {state: "{{ number * 2 }}"}\n`;
    const using = (path: string, input: string) => `use_blueprint: {path: me/${path}.yaml, input: {${input}}}\n`;
    const change = await propose([
      file('blueprints/script/me/open.yaml', opener),
      file('blueprints/template/me/twice.yaml', twice),
      { kind: 'script', yaml: `alias: Let in\n${using('open', 'door: lock.front_door')}` },
      file(
        'packages/twice.yaml',
        `template:\n${listOf(`name: Twice\nunique_id: twice\n${using('twice', 'number: 21')}`)}`,
      ),
    ]);
    expect(change.items.flatMap(({ sensitive }) => sensitive)).toEqual([
      'Operates a lock: lock.unlock.',
      'Operates a lock: Front door lock (lock.unlock).',
    ]);
    await decide(change);
    await expect.poll(async () => (await stateOf('sensor.twice'))?.state).toBe('42');
    const later = await cardOf([{ kind: 'script', yaml: `alias: Also\n${using('open', 'door: lock.front_door')}` }]);
    expect(later.items[0]?.sensitive).toContain('Operates a lock: Front door lock (lock.unlock).');
    await reverse(change);
    expect(await stateOf('script.let_in')).toBeUndefined();
  });

  test.skipIf(!existsSync(CASES))(
    'is not overridden by empty lists, though it comes in the same proposal',
    async () => {
      const text = (name: string) => readFileSync(join(CASES, name), 'utf8').replace('me/ring', 'me/case');
      const blueprint = file('blueprints/automation/me/case.yaml', text('blueprint.yaml'));
      const yaml = text('blueprint-proposed.yaml');
      expect(await ask([blueprint, { kind: 'automation', yaml }])).toContain('The empty "triggers" overrides');
      await cardOf([blueprint, { kind: 'automation', yaml: yaml.replace(/^\w+: \[\]$/gm, '') }]);
    },
  );

  test("of Home Assistant's own can be copied and used", async () => {
    const text = textOf('blueprints/script/homeassistant/confirmable_notification.yaml');
    const [motion = ''] = globSync(
      join(
        import.meta.dirname,
        '../../.tools/venv/lib/*/site-packages/homeassistant/components/automation/blueprints/motion_light.yaml',
      ),
    );
    const input = '{motion_entity: binary_sensor.hall_motion, light_target: {entity_id: light.porch}}';
    const moving = { name: 'Motion', steps: [{ entity_id: 'binary_sensor.hall_motion', state: 'on' }] };
    const { items, rehearsal } = await cardOf(
      [
        file('blueprints/script/me/confirm.yaml', text),
        file('blueprints/automation/me/motion.yaml', readFileSync(motion, 'utf8')),
        { kind: 'automation', yaml: `alias: Motion\nuse_blueprint: {path: me/motion.yaml, input: ${input}}` },
      ],
      [{ ...moving, expect: [{ action: 'light.turn_on', entity_id: 'light.porch' }] }],
    );
    expect(rehearsal?.scenarios).toMatchObject([{ result: 'passed' }]);
    expect(items.slice(1)).toMatchObject(Array(2).fill({ warnings: [], sensitive: [] }));
    expect(items[0]).toMatchObject({
      warnings: [],
      sensitive: expect.arrayContaining([expect.stringContaining('notification')]),
    });
  });
});

describe('a file is no way round review', () => {
  const packaged = (...automations: string[]) => file('packages/new.yaml', `automation:\n${listOf(...automations)}`);

  test('what can never work is refused, however it is brought in', async () => {
    const wrong = '{alias: Slip, triggers: [{trigger: state, entity_id: light.hall, to: "On"}], actions: []}';
    expect(await ask([file('packages/new.yaml', `<<: {automation: [${wrong}]}\n`)])).toMatch(/“Slip”.*Use "on"/);
    const inBlueprint = edited(
      RING,
      '{trigger: event, event_type: ring}',
      '{trigger: state, entity_id: light.hall, to: "On"}',
    );
    expect(await ask([inBlueprint])).toContain('Use "on"');
    expect(await ask([packaged(MOVER)])).toContain('mover');
  });

  test('steps in an included file are marked, and a deleted script tells who calls it', async () => {
    const { items } = await cardOf([file('steps.yaml', '- action: lock.unlock\n  entity_id: lock.front_door\n')]);
    expect(items[0]?.sensitive).toEqual(['In the script “chime”: Operates a lock: Front door lock (lock.unlock).']);
    const gone = await cardOf([{ kind: 'file', path: 'packages/chime.yaml', delete: true }]);
    expect(gone.items[0]?.warnings.join()).toContain('script.chime is still named in: automations.yaml');
  });

  test('an item that only moves makes no noise', async () => {
    const { items, rehearsal } = await cardOf([packaged(MOVER), { kind: 'automation', ref: 'mover', delete: true }]);
    expect(items.flatMap(({ warnings, sensitive }) => [...warnings, ...sensitive])).toEqual([]);
    expect(rehearsal).toBeNull();
  });

  test("a macro's users are rehearsed with it", async () => {
    const macro = (body: string) => edited('custom_templates/level.jinja', '40', body);
    const { items, rehearsal } = await cardOf(
      [macro('90')],
      [after('dim', { action: 'light.turn_on', data: { brightness: 90 } })],
    );
    expect(items[0]?.warnings).toEqual(['Used by: automation “dim”.']);
    expect(rehearsal?.scenarios).toMatchObject([{ result: 'passed' }]);
    expect(await ask([macro("{{ 'many' | int }}")], [{ name: 'Dim', steps: [{ event: 'dim' }] }])).toContain(
      'rehearsal failed',
    );
  });

  test("a new file's entities exist for the other items", async () => {
    const text = 'input_boolean: {guests: }\ngroup:\n  visitors: {entities: [light.hall]}\n';
    const yaml = onEvent(
      'guests',
      '{action: homeassistant.turn_on, target: {entity_id: [input_boolean.guests, group.visitors]}}',
    );
    const { items } = await cardOf([file('packages/new.yaml', text), { kind: 'automation', yaml }]);
    expect(items.flatMap(({ warnings }) => warnings)).toEqual([]);
  });

  test('a failure of what it brought is noticed', async () => {
    const change = await propose([packaged(onEvent('frail', `{variables: {level: "{{ 'many' | float }}"}}`))]);
    await decide(change);
    await fire('frail');
    await expect
      .poll(async () => (await bridge.get(`/v1/home/changes/${change.id}/outcome`)).runs)
      .toMatchObject([{ name: 'frail', state: 'failed' }]);
    expect(JSON.stringify(await ws({ type: 'persistent_notification/get' }))).toContain('“frail” failed');
    await reverse(change);
  });
});

test('a hidden user is neither shown nor changed', async () => {
  const { label_id } = await ws({ type: 'config/label_registry/create', name: 'Off limits' });
  await ws({ type: 'config/entity_registry/update', entity_id: 'automation.vault', labels: [label_id] });
  await setOptions({ access: 'change', hidden_label: label_id });
  const path = 'blueprints/automation/me/private.yaml';
  const outputs = [await ask([edited(path, 'turn_on', 'turn_off')]), await ask([{ kind: 'file', path, delete: true }])];
  for (const output of outputs) expect(output).toContain('hidden from Codex');
  outputs.push(await callTool('home_config', { kind: 'blueprint', id: 'me/private.yaml' }));
  expect(outputs.join()).not.toContain('vault');
});
