import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import type { HomeChange } from '../../bridge/src/contract/home-changes.ts';
import { homeForFile } from '../stack/fixture.ts';

const CONFIGURATION = `homeassistant:
  time_zone: Europe/London
  unit_system: metric
  packages:
    plugs: !include plugs.yaml
frontend:
history:
house:
automation: !include automations.yaml
script: !include scripts.yaml
scene: !include scenes.yaml
`;
const SWITCHES = Array.from({ length: 20 }, (_, index) => `plug_${index + 1}`);
const PACKAGE = `# Plugs
input_boolean:
${SWITCHES.map((id) => `  ${id}:\n    name: Plug ${id.slice(5)}\n`).join('')}
group:
  plugs:
    entities: [input_boolean.plug_2]

automation:
  - alias: Café plugs # has no id
    triggers:
      - trigger: state
        entity_id: input_boolean.plug_1
        to: "on"
    conditions: "{{ states.input_boolean.plug_10.state == 'off' }}"
    actions:
      - action: input_boolean.turn_on
        target:
          entity_id: input_boolean.plug_11
  - id: door_chime
    alias: Bedroom light with the door
    triggers:
      - trigger: state
        entity_id: binary_sensor.front_door
        to: open
    actions:
      - action: light.turn_on
        target:
          entity_id: light.bedroom

template:
  - sensor:
      - name: Answer
        state: "{{ 42 }}"
      - name: Two
        unique_id: two
        state: "{{ 2 }}"
  - triggers:
      - trigger: event
        event_type: bell
    sensor:
      - name: Rings
        state: "{{ 1 }}"
      - name: Knocks
        state: "{{ 0 }}"
`;

const { model, bridge, ha, ws, act, callTool, stateOf, setState, linked } = await homeForFile({
  files: { 'configuration.yaml': CONFIGURATION, 'plugs.yaml': PACKAGE },
});

const read = (name: string) => readFileSync(join(ha.config, name), 'utf8');
const edit = (name: string, from: string, to: string) =>
  writeFileSync(join(ha.config, name), read(name).replace(from, to));
const expectState = (id: string, state: string | undefined) =>
  expect.poll(async () => (await stateOf(id))?.state).toBe(state);

const ask = (...changes: object[]) => callTool('home_propose', { summary: 'A change', changes });
const changeOf = ({ id }: { id: string }) => bridge.get<HomeChange>(`/v1/home/changes/${id}`);
const outcomeOf = ({ id }: HomeChange) => bridge.get(`/v1/home/changes/${id}/outcome`);
const decide = ({ id }: HomeChange, decision = 'approve') =>
  bridge.request('POST', `/v1/approvals/${id}`, { decision });
const undo = ({ id }: HomeChange, body = {}) => bridge.request('POST', `/v1/home/changes/${id}/undo`, body);

async function propose(...changes: object[]): Promise<HomeChange> {
  const output = await ask(...changes);
  expect(output).toContain('waiting for approval');
  return changeOf({ id: /proposal\W+([\da-f-]{36})/.exec(output)?.[1] ?? '' });
}

/** Approves what must be the only thing that waits. */
async function approve(change: HomeChange): Promise<HomeChange> {
  expect((await bridge.get('/v1/approvals')).items).toMatchObject([{ id: change.id, kind: 'home_change' }]);
  const requests = model.requests.length;
  expect((await decide(change)).body).toMatchObject({ id: change.id });
  expect(model.requests.length).toBe(requests);
  return change;
}
const apply = async (...changes: object[]) => approve(await propose(...changes));
const undone = async (change: HomeChange, body = {}) =>
  expect((await undo(change, body)).body).toMatchObject({ status: 'undone' });

const automation = (alias: string, action: string, entity: string) => ({
  kind: 'automation',
  yaml: `id: kitchen_light_off\nalias: ${alias}\ntriggers:\n  - trigger: event\n    event_type: ring\nactions:\n  - action: ${action}\n    target:\n      entity_id: ${entity}\n`,
});
const delay = (from: string, to: string) => ({
  kind: 'automation',
  ref: 'kitchen_light_off',
  replace: [{ old: from, new: to }],
});

async function dashboard(url_path: string, views: object[]) {
  await ws({ type: 'lovelace/dashboards/create', url_path, title: url_path });
  await ws({ type: 'lovelace/config/save', url_path, config: { views } });
  return async () => (await ws({ type: 'lovelace/config', url_path })).views;
}

describe('jobs', () => {
  test('a trace shows why the hall light stayed off, and one approval fixes it', async () => {
    const original = read('automations.yaml');
    await setState('binary_sensor.hall_motion', 'on');
    await setState('binary_sensor.hall_motion', 'off');
    expect(await callTool('home_traces', { id: 'hall_light_on_motion' })).toMatch(/numeric_state.*\b8\b/s);

    const replace = [{ old: 'below: 5', new: 'below: 20' }];
    const change = await propose({ kind: 'automation', ref: 'automation.hall_light_on_motion', replace });
    expect(change.items).toMatchObject([{ file: 'automations.yaml', line: 2, warnings: [], sensitive: [] }]);
    expect(change.items[0]?.diff).toMatch(/^-\s+below: 5\n\+\s+below: 20$/m);
    expect(read('automations.yaml')).toBe(original);

    await approve(change);
    expect(read('automations.yaml')).toBe(original.replace('below: 5', 'below: 20'));
    expect((await outcomeOf(change)).runs).toMatchObject([{ state: 'not_triggered' }]);
    await setState('binary_sensor.hall_motion', 'on');
    await expectState('light.hall', 'on');
    expect((await outcomeOf(change)).runs).toMatchObject([
      { state: 'ran', entity_id: 'automation.hall_light_on_motion' },
    ]);

    await undone(change);
    expect(read('automations.yaml')).toBe(original);
  });

  test('history shows a trigger that never matched, and the fix is replayed against it', async () => {
    for (const state of ['on', 'off', 'on', 'off']) await setState('binary_sensor.front_door', state);
    const ids = ['binary_sensor.front_door'];
    const history = {
      type: 'history/history_during_period',
      entity_ids: ids,
      start_time: new Date(Date.now() - 3_600_000),
    };
    await expect.poll(async () => (await ws(history))['binary_sensor.front_door']?.length).toBeGreaterThanOrEqual(5);
    expect(await callTool('home_history', { entity_ids: ids, view: 'changes' })).toMatch(/"on/);

    const change = await apply({
      kind: 'automation',
      ref: 'door_chime',
      replace: [{ old: 'to: open', new: 'to: "on"' }],
    });
    expect(change.items).toMatchObject([{ file: 'plugs.yaml', replay: { before: 0, after: 2 } }]);
    await setState('binary_sensor.front_door', 'on');
    await expectState('light.bedroom', 'on');
    await undone(change);
    expect(read('plugs.yaml')).toBe(PACKAGE);
  });

  test('a new automation gets its own id, is called out, and really triggers', async () => {
    const original = read('automations.yaml');
    const change = await apply(automation('Let guests in', 'lock.unlock', 'lock.front_door'));
    expect(change.items[0]?.sensitive.join()).toMatch(/lock/i);
    expect(read('automations.yaml').match(/id: kitchen_light_off/g)).toHaveLength(1);
    await ws({ type: 'fire_event', event_type: 'ring' });
    await expectState('lock.front_door', 'unlocked');

    await undone(change);
    expect(read('automations.yaml')).toBe(original);
    await expectState('automation.let_guests_in', undefined);
  });

  test('one approval renames twenty entities and their references, and lists what it cannot reach', async () => {
    const tile = { type: 'tile', entity: 'input_boolean.plug_1' };
    const secret = { type: 'iframe', url: 'http://cam.local/?token=abcdef123456', entity: 'input_boolean.plug_3' };
    const views = await dashboard('plug-board', [{ title: 'Plugs', cards: [tile, tile, secret] }]);
    const renamed = (text: string) => text.replace(/\.plug_(\d+)/g, '.socket_$1');

    const change = await apply(
      ...SWITCHES.map((id) => `input_boolean.${id}`).map((id) => ({
        kind: 'entity',
        entity_id: id,
        new_entity_id: renamed(id),
      })),
    );
    expect(change.items.flatMap(({ warnings }) => warnings)).toEqual([
      expect.stringMatching(/plug_2 by hand in: plugs.yaml, line 46/),
      expect.stringMatching(/plug_3 by hand in: the dashboard “plug-board”/),
    ]);
    expect(read('plugs.yaml')).toBe(renamed(PACKAGE).replace('.socket_2]', '.plug_2]'));
    const socket = { ...tile, entity: 'input_boolean.socket_1' };
    expect((await views())[0].cards).toEqual([socket, socket, secret]);
    await act('input_boolean.turn_on', { entity_id: 'input_boolean.socket_1' });
    await expectState('input_boolean.socket_11', 'on');

    await undone(change);
    expect(read('plugs.yaml')).toBe(PACKAGE);
    expect((await views())[0].cards).toEqual([tile, tile, secret]);
    await expectState('input_boolean.plug_20', 'off');
  });

  test('a template sensor is added, edited and deleted, and each step is undone', async () => {
    const state = "{{ states('sensor.living_room_temperature') | float * 2 }}";
    const config = { template_type: 'sensor', name: 'Twice as warm', state, unit_of_measurement: '°C' };
    const entity_id = 'sensor.twice_as_warm';
    const added = await apply({ kind: 'helper', domain: 'template', config });
    await expectState(entity_id, '41.0');
    expect(JSON.parse(await callTool('home_config', { kind: 'helper', id: entity_id })).config).toMatchObject(config);
    const edited = await apply({
      kind: 'helper',
      entity_id,
      config: { state: "{{ states('sensor.gone') | int(7) }}" },
    });
    await expectState(entity_id, '7');
    expect((await bridge.get('/v1/home/findings')).items).toContainEqual(
      expect.objectContaining({ subject: entity_id, detail: expect.stringContaining('entity sensor.gone') }),
    );
    const deleted = await apply({ kind: 'helper', entity_id, delete: true });
    await expectState(entity_id, undefined);

    for (const [change, before] of [
      [deleted, '7'],
      [edited, '41.0'],
      [added, undefined],
    ] as const) {
      await undone(change);
      await expectState(entity_id, before);
    }
  });

  test('a card is added beside one that holds a secret, and undone after its neighbours moved', async () => {
    const camera = { type: 'iframe', url: 'http://cam.local/?token=abcdef123456' };
    const views = await dashboard('wall-tablet', [{ title: 'Home', cards: [camera] }]);
    const card = { type: 'tile', entity: 'light.kitchen' };
    const place = { kind: 'dashboard', dashboard: 'wall-tablet' };
    expect(await ask({ ...place, path: 'views/0/cards/0', delete: true })).toContain('holds a secret');

    const change = await apply(
      { ...place, path: 'views/0/cards', config: card },
      { ...place, path: 'views', config: { title: 'New' } },
    );
    expect(await views()).toEqual([{ title: 'Home', cards: [camera, card] }, { title: 'New' }]);
    const moved = [{ title: 'New' }, { title: 'Home', cards: [card, camera] }];
    await ws({ type: 'lovelace/config/save', url_path: 'wall-tablet', config: { views: moved } });
    await undone(change);
    expect(await views()).toEqual([{ title: 'Home', cards: [camera] }]);
  });
});

test('one batch makes helpers, a script, a scene, an area and a label, and disables an automation', async () => {
  const files = () => ['automations.yaml', 'scripts.yaml', 'scenes.yaml', 'plugs.yaml'].map(read);
  const original = files();
  const entry = () => ws({ type: 'config/entity_registry/get', entity_id: 'switch.coffee_machine' });
  const change = await apply(
    { kind: 'helper', domain: 'timer', config: { name: 'Tea', duration: '00:04:00' } },
    {
      kind: 'helper',
      domain: 'utility_meter',
      config: { name: 'Daily', source: 'sensor.electricity_meter', cycle: 'daily' },
    },
    { kind: 'helper', entity_id: 'input_boolean.plug_5', config: { icon: 'mdi:power' } },
    { kind: 'script', yaml: 'alias: Brew\nsequence:\n  - action: timer.start\n    target: {entity_id: timer.tea}\n' },
    { kind: 'scene', yaml: 'name: Dawn\nentities:\n  light.hall: "on"\n' },
    { kind: 'scene', ref: 'scene.film_night', delete: true },
    { kind: 'entity', entity_id: 'switch.coffee_machine', name: 'Coffee', area: 'Pantry', labels: ['Hot'] },
    { kind: 'entity', entity_id: 'automation.kitchen_light_off_when_empty', enabled: false },
  );
  expect(change.items.flatMap(({ warnings }) => warnings)).toEqual([]);
  await act('script.brew');
  await expectState('timer.tea', 'active');
  await expectState('scene.dawn', 'unknown');
  await expectState('scene.film_night', undefined);
  await expectState('automation.kitchen_light_off_when_empty', 'off');
  expect(await entry()).toMatchObject({ name: 'Coffee', area_id: 'pantry', labels: ['hot'] });

  await undone(change);
  expect(files()).toEqual(original);
  expect(await entry()).toMatchObject({ name: null, area_id: null, labels: [] });
  expect(JSON.stringify(await ws({ type: 'config/area_registry/list' }))).not.toContain('Pantry');
  await expectState('timer.tea', undefined);
  await expectState('scene.film_night', 'unknown');
  await expectState('automation.kitchen_light_off_when_empty', 'on');
});

test('a template entity in YAML is added and loads', async () => {
  const yaml = 'binary_sensor:\n  - name: Chilly\n    unique_id: chilly\n    state: "{{ true }}"\n';
  const change = await apply({ kind: 'template', yaml });
  await expectState('binary_sensor.chilly', 'on');
  await undone(change);
  expect(read('plugs.yaml')).toBe(PACKAGE);
  await expectState('binary_sensor.chilly', undefined);
  await expectState('sensor.answer', '42');
});

test('each template entity is read, edited and deleted by itself, and proposals on two do not clash', async () => {
  const two = JSON.parse(await callTool('home_config', { kind: 'template', id: 'sensor.two' }));
  expect(two).toMatchObject({ id: 'two', name: 'Two', yaml: 'name: Two\nunique_id: two\nstate: "{{ 2 }}"\n' });
  const edited = await propose({ kind: 'template', ref: 'sensor.two', replace: [{ old: '2 }}', new: '3 }}' }] });
  const deleted = await propose(
    { kind: 'template', ref: 'sensor.answer', delete: true },
    { kind: 'template', ref: 'sensor.knocks', delete: true },
  );
  expect([...edited.titles, ...deleted.titles]).toEqual([
    'Edit the template “Two”',
    'Delete the template “Answer”',
    'Delete the template “Knocks”',
  ]);
  for (const change of [deleted, edited]) expect((await decide(change)).status).toBe(200);
  await expectState('sensor.two', '3');
  await expectState('sensor.answer', undefined);
  await expectState('sensor.knocks', undefined);
  await expectState('sensor.rings', 'unknown');
  for (const change of [deleted, edited]) await undone(change);
  expect(read('plugs.yaml')).toBe(PACKAGE);
  await expectState('sensor.answer', '42');
});

test('nobody is asked about what Home Assistant refuses, and what it does not know is flagged', async () => {
  expect(await ask(delay('trigger: state', 'trigger: wish'))).toMatch(/Nothing was proposed.*wish/);
  expect(await ask(delay('"00:10:00"', '!secret delay'))).toMatch(/Nothing was proposed.*!secret/);
  const range = { name: 'Upside down', min: 5, max: 1 };
  expect(await ask({ kind: 'helper', domain: 'input_number', config: range })).toMatch(
    /Nothing was proposed.*minimum/i,
  );
  expect((await bridge.get('/v1/approvals')).items).toEqual([]);

  const change = await propose(automation('Ghost', 'light.glow', 'light.attic'));
  expect(change.items[0]?.warnings).toEqual(['There is no entity light.attic.', 'There is no action light.glow.']);
  await decide(change, 'deny');
  expect((await decide(change)).body.error.code).toBe('already_decided');
});

test('a proposal and its undo outlive restarts, and only edits to the same item get in their way', async () => {
  const original = read('automations.yaml');
  const [first, second] = [await propose(delay('00:10', '00:20')), await propose(delay('00:10', '00:30'))];
  await bridge.restart();
  await linked();
  edit('automations.yaml', '# Lights', '# Lamps');
  expect((await decide(first)).status).toBe(200);
  expect((await decide(second)).body.error.code).toBe('stale');
  expect((await changeOf(second)).status).toBe('stale');

  await bridge.restart();
  await linked();
  edit('automations.yaml', '00:20', '00:25');
  expect((await outcomeOf(first)).edited).toEqual(first.titles);
  expect((await undo(first)).body.error.code).toBe('edited_since');
  await undone(first, { later_edits: 'discard' });
  expect(read('automations.yaml')).toBe(original.replace('# Lights', '# Lamps'));
});

test('a batch that a crash interrupts is completed, and is undone after Home Assistant has restarted', {
  timeout: 300_000,
}, async () => {
  const original = read('automations.yaml');
  const batch = Array.from({ length: 30 }, (_, number) => automation(`Bell ${number}`, 'light.toggle', 'light.hall'));
  const change = await propose(...batch);
  const deciding = decide(change).catch(() => {});
  await expect.poll(() => read('automations.yaml'), { interval: 1 }).not.toBe(original);
  await bridge.kill();
  await deciding;
  await bridge.restart();
  await expect.poll(async () => (await changeOf(change)).status).toBe('applied');
  expect(read('automations.yaml').match(/alias: Bell/g)).toHaveLength(30);
  await expectState('automation.bell_29', 'on');

  await ha.restart();
  await linked();
  await undone(change);
  expect(read('automations.yaml')).toBe(original);
});

test('a batch that does not load is rolled back whole, with the reason', async () => {
  const original = read('automations.yaml');
  const change = await propose({ kind: 'entity', entity_id: 'light.porch', name: 'Lantern' }, delay('00:10', '00:40'));
  // Home Assistant cannot reload anything while a secret is missing.
  edit('configuration.yaml', 'frontend:', 'frontend:\nshell_command: !secret missing');
  const { error } = (await decide(change)).body;
  edit('configuration.yaml', '\nshell_command: !secret missing', '');

  expect(error).toMatchObject({ code: 'not_loaded', message: expect.stringMatching(/missing.*was put back/s) });
  expect(await changeOf(change)).toMatchObject({ status: 'failed', problem: error });
  expect(read('automations.yaml')).toBe(original);
  expect((await ws({ type: 'config/entity_registry/get', entity_id: 'light.porch' })).name).toBeNull();
});

test('a first failure sends one notice', async () => {
  const notices = async () => (await bridge.get('/v1/inbox')).items;
  // An event that the past does not have, or the rehearsal would find the failure first.
  const doomed = automation('Doomed', 'light.glow', 'light.hall');
  const change = await apply({ ...doomed, yaml: doomed.yaml.replace('event_type: ring', 'event_type: knock') });
  await ws({ type: 'fire_event', event_type: 'knock' });
  await expect.poll(async () => (await outcomeOf(change)).runs).toMatchObject([{ state: 'failed' }]);
  expect(await notices()).toMatchObject([{ id: change.id, kind: 'home_failure' }]);
  expect(JSON.stringify(await ws({ type: 'persistent_notification/get' }))).toContain('“Doomed” failed');

  await bridge.delete(`/v1/home/changes/${change.id}/notice`);
  await ws({ type: 'fire_event', event_type: 'knock' });
  await outcomeOf(change);
  expect(await notices()).toEqual([]);
  await undone(change);
});
