import { describe, expect, test } from 'vitest';
import { until } from '../../dev/stack/wait.ts';
import { homeForFile } from '../stack/fixture.ts';

const LEVEL = { trigger: 'numeric_state', entity_id: 'sensor.bedroom_temperature' };
const MOTION = { trigger: 'state', entity_id: 'binary_sensor.kitchen_motion' };
const REPLAYED = [
  { ...MOTION, to: 'on' },
  { ...MOTION, from: 'off', to: 'on' },
  { ...MOTION, not_from: ['unavailable'], to: null },
  MOTION,
  { ...LEVEL, above: 25 },
  { ...LEVEL, above: 19, below: 26 },
];
const counting = REPLAYED.map((trigger, index) => ({
  id: `count_${index}`,
  alias: `Count ${index}`,
  mode: 'queued',
  triggers: [trigger],
  actions: [{ action: 'counter.increment', target: { entity_id: `counter.runs_${index}` } }],
}));

const configuration = `
counter: ${JSON.stringify(Object.fromEntries(REPLAYED.map((_, index) => [`runs_${index}`, {}])))}
automation counting: ${JSON.stringify(counting)}
automation more: !include more.yaml
group:
  downstairs: {entities: [light.hall, lock.front_door]}
template:
  - switch:
      - {name: Stuck, unique_id: stuck, state: "{{ false }}", turn_on: [{delay: 0}], turn_off: [{delay: 0}]}
`;
const more = `- id: failing
  alias: Failing
  triggers: [{trigger: event, event_type: go}]
  actions:
    - choose:
        - conditions: [{condition: state, entity_id: light.porch, state: unknown}]
          sequence: []
        - conditions: [{condition: state, entity_id: lock.front_door, state: [locked, unlocked]}]
          sequence:
            - action: notify.old_phone
              data: {message: "{{ states('sensor.gone') }} {{ states('sensor.living_room_temperature') }}"}
- id: never
  alias: Never
  triggers: [{trigger: state, entity_id: binary_sensor.hall_motion, to: detected}]
  actions: [{action: light.turn_on, target: {entity_id: light.hall}}]
- id: invalid
  alias: Invalid
  triggers: [{trigger: nonsense}]
  actions: []
`;

const { bridge, ha, ws, act, beginTool, callTool, stateOf, setState, setOptions } = await homeForFile({
  configuration,
  files: { 'more.yaml': more },
});
const json = async (name: string, args: object = {}) => JSON.parse(await callTool(name, args));
const pending = async () => (await bridge.get('/v1/approvals')).items;
const on = (action: string, entity_id: string) => ({ action, target: { entity_id } });

/** Makes a call that has to ask, and decides it. */
async function asked(args: object, decision: object = { decision: 'deny' }, meanwhile = async () => {}) {
  const { chat, output } = await beginTool('home_call', args);
  const approval = await until('an approval', async () => (await pending())[0]);
  await meanwhile();
  await bridge.post(`/v1/approvals/${approval.id}`, decision);
  return { chat, approval, detail: JSON.parse(approval.detail.text), output: await output() };
}

async function granted(...keys: string[]) {
  const chat = await bridge.newChat({ model: 'gpt-5.5' });
  for (const key of keys) await bridge.post('/v1/grants', { scope: { kind: 'chat', id: chat.id }, key });
  return chat;
}

describe('insight', () => {
  test('a trace is condensed to the condition that stopped the run', async () => {
    await setState('binary_sensor.hall_motion', 'on');
    await until('the run', async () => (await ws({ type: 'trace/list', domain: 'automation' })).length > 0);
    const { trace } = await json('home_traces', { id: 'automation.hall_light_on_motion' });
    expect(trace).toMatchObject({
      outcome: 'stopped by a condition',
      trigger: { entity_id: 'binary_sensor.hall_motion', from: 'off', to: 'on' },
      decided_by: {
        path: 'condition/0',
        config: { entity_id: 'sensor.hall_illuminance', below: 5 },
        parts: [{ result: { state: 8, wanted_state_below: 5 } }],
      },
    });
    expect(trace.at).toMatch(/:\d\d[+-]\d\d:\d\d$/);
  });

  test('a failure is traced to the step inside its branch', async () => {
    await act('automation.trigger', { entity_id: 'automation.failing' }).catch(() => {});
    const { trace } = await json('home_traces', { id: 'failing' });
    expect(trace).toMatchObject({
      outcome: 'failed',
      decided_by: { path: 'action/0/choose/1/sequence/0', config: { action: 'notify.old_phone' } },
    });
    expect(trace.steps).toContain('action/0/choose/0: false');
  });

  test('with no trace, history says that the trigger never matched', async () => {
    await expect
      .poll(() => json('home_traces', { id: 'never' }))
      .toMatchObject({ runs: [], in_history: { trigger_matches: 0 } });
  });

  test('a rehearsal of the past counts what Home Assistant really triggered', async () => {
    for (const state of ['on', 'off', 'unavailable', 'on', 'off', 'on']) await setState(MOTION.entity_id, state);
    for (const state of [20, 26, 27, 'unavailable', 28, 25, 25.5, 10]) await setState(LEVEL.entity_id, state);
    const rehearsed = async () => {
      const counts = [];
      for (const { id } of counting)
        counts.push(Number(/: (\d+) finished/.exec(await callTool('home_rehearse', { id }))?.[1]));
      return counts;
    };
    const real = () => Promise.all(counting.map(async (_, n) => Number((await stateOf(`counter.runs_${n}`))?.state)));
    await expect.poll(real).toEqual([3, 2, 5, 6, 3, 2]);
    expect(await rehearsed()).toEqual([3, 2, 5, 6, 3, 2]);
  });

  test('items come with their source, and helpers, blueprints and dashboards are listed', async () => {
    const item = await json('home_config', { kind: 'automation', id: 'automation.hall_light_on_motion' });
    expect(item).toMatchObject({ id: 'hall_light_on_motion', source: 'automations.yaml:2', state: 'on' });
    expect(item.yaml).toContain('# Only when it is dark');
    expect((await json('home_config', { kind: 'script', query: 'night' })).items).toMatchObject([
      { id: 'good_night', entity_id: 'script.good_night' },
    ]);
    await ws({ type: 'input_number/create', name: 'Comfort', min: 15, max: 25 });
    expect((await json('home_config', { kind: 'helper', id: 'input_number.comfort' })).config).toMatchObject({
      max: 25,
    });
    const blueprint = await json('home_config', { kind: 'blueprint', id: 'homeassistant/motion_light.yaml' });
    expect(blueprint.input).toHaveProperty('motion_entity');
  });

  test('references cover automations, groups and dashboards', async () => {
    await ws({ type: 'lovelace/dashboards/create', url_path: 'wall-tablet', title: 'Wall' });
    const card = { type: 'tile', entity: 'light.hall' };
    const views = [{ title: 'Hall', sections: [{ cards: [card] }] }];
    await ws({ type: 'lovelace/config/save', url_path: 'wall-tablet', config: { views } });
    const { used_by } = await json('home_references', { id: 'light.hall' });
    expect(
      used_by.items.map((each: Record<string, string>) => each.entity_id ?? each.id ?? each.source).sort(),
    ).toEqual([
      'automation.hall_light_on_motion',
      'automation.never',
      expect.stringMatching(/^configuration.yaml:\d+$/),
      'group.downstairs',
      'wall-tablet/0',
    ]);
    const view = await json('home_config', { kind: 'dashboard', id: 'wall-tablet/0' });
    expect(view.parts.items).toContainEqual({ path: 'views/0/sections/0/cards/0', card });
  });

  test('job: find dead automations and broken references, with no approval', async () => {
    await act('automation.turn_off', { entity_id: 'automation.kitchen_light_off_when_empty' });
    const { items, unchecked } = await json('home_problems');
    const detailsOf = (kind: string) =>
      Object.fromEntries(
        items.flatMap((each: Record<string, string>) => (each.kind === kind ? [[each.id, each.detail]] : [])),
      );
    expect(unchecked).toBeUndefined();
    expect(detailsOf('broken_reference')).toEqual({
      'automation.porch_light_when_the_front_door_opens': expect.stringContaining('entity light.porch_old'),
      'automation.failing': expect.stringContaining('entity sensor.gone, action notify.old_phone'),
    });
    expect(detailsOf('dead_automation')).toMatchObject({
      'automation.kitchen_light_off_when_empty': 'turned off',
      'automation.invalid': 'could not be loaded',
    });
  });

  test('findings need no model, and one that is ignored stays away', async () => {
    await act('automation.trigger', { entity_id: 'automation.failing' }).catch(() => {});
    const titles = async () =>
      (await bridge.get('/v1/home/findings')).items.map(({ title }: { title: string }) => title);
    const battery = 'The battery of "Front door" is low';
    const others = ['"Failing" failed the last time it ran', '"Invalid" could not be loaded'];
    expect(await titles()).toEqual(expect.arrayContaining([...others, battery]));
    const { id } = (await bridge.get('/v1/home/findings')).items.at(-1);
    await bridge.post(`/v1/home/findings/${id}/ignore`);
    await setState('sensor.front_door_battery', 6);
    expect(await titles()).not.toContain(battery);
    expect(await titles()).toEqual(expect.arrayContaining(others));
    expect((await bridge.request('POST', '/v1/home/findings/nothing/ignore')).status).toBe(404);
  });
});

describe('control', () => {
  test('a call waits for approval, and a denied one does nothing', async () => {
    const { approval, output } = await asked(on('light.turn_on', 'light.bedroom'));
    expect(approval).toMatchObject({ title: 'Turn on: Bedroom light', rememberable: 'Control every light' });
    expect(output).not.toContain('accepted');
    expect((await stateOf('light.bedroom'))?.state).toBe('off');
  });

  test('an area is resolved, the states are read back, and the grant is remembered', async () => {
    const call = { action: 'light.turn_on', target: { area_id: ['bedroom', 'garage'] }, data: { brightness: 90 } };
    const { chat, detail, output } = await asked(call, { decision: 'approve', remember: true });
    expect(detail.target).toEqual({ entity_id: ['light.bedroom', 'light.garage'] });
    expect(JSON.parse(output)).toMatchObject({
      summary: '1 of 2 entities did not respond as asked.',
      entities: [
        { entity_id: 'light.garage', outcome: 'unavailable' },
        { entity_id: 'light.bedroom', outcome: 'changed', after: 'on', attributes: { brightness: 90 } },
      ],
    });
    expect(await callTool('home_call', on('light.turn_off', 'light.bedroom'), chat)).toContain('"after":"off"');
  });

  test.for([
    ['a lock', on('lock.unlock', 'lock.front_door')],
    ['a garage door', on('cover.open_cover', 'cover.garage_door')],
    ['a garage door by its area', { action: 'homeassistant.toggle', target: { area_id: 'garage' } }],
    ['a garage door named in the data', { action: 'cover.open_cover', data: { entity_id: 'COVER.garage_door' } }],
    ['all covers', on('cover.open_cover', 'all')],
    ['a group', on('homeassistant.turn_on', 'group.downstairs')],
    ['a script', { action: 'script.good_night' }],
    ['a scene', on('scene.turn_on', 'scene.film_night')],
    ['triggering an automation', on('automation.trigger', 'automation.never')],
    ['a template switch', on('switch.turn_on', 'switch.stuck')],
    ['a notification', { action: 'persistent_notification.create', data: { message: 'Hello' } }],
    ['a restart', { action: 'homeassistant.restart' }],
    ['a reload aimed at a light', { action: 'homeassistant.reload_config_entry', data: { entity_id: 'light.hall' } }],
    ['a lock inside scene.apply', { action: 'scene.apply', data: { entities: { 'lock.front_door': 'unlocked' } } }],
  ] as const)('%s asks despite grants for whole domains', async ([, args]) => {
    const domains = ['light', 'cover', 'automation', 'homeassistant'].map((name) => `home_domain:${name}`);
    const { output } = await beginTool('home_call', args, await granted(...domains, 'home_action:scene.apply'));
    const approval = await until('an approval', async () => (await pending())[0]);
    expect(approval.rememberable).toBeNull();
    expect(approval.reasons).not.toEqual([]);
    await bridge.post(`/v1/approvals/${approval.id}`, { decision: 'deny' });
    await output();
  });

  test('a grant by exact name stands in for the person', async () => {
    const chat = await granted(
      'home_entity:lock.front_door',
      'home_entity:script.good_night',
      'home_entity:switch.stuck',
    );
    expect(await callTool('home_call', on('lock.unlock', 'lock.front_door'), chat)).toContain('"after":"unlocked"');
    await callTool('home_call', { action: 'script.good_night' }, chat);
    expect((await stateOf('lock.front_door'))?.state).toBe('locked');
    expect(await callTool('home_call', on('switch.turn_on', 'switch.stuck'), chat)).toContain('"not_reached"');
    await expect(granted('home_domain:lock')).rejects.toThrow('unknown_grant');
  });

  describe('a relay', () => {
    const NAMES = ['Garage opener', 'Garage', 'Garagentor', 'Garagedeur', 'Porte de garage', 'Portail', 'Cancello'];
    const report = (id: string, attributes: object) =>
      fetch(`${ha.url}/api/states/${id}`, {
        method: 'POST',
        headers: { authorization: `Bearer ${ha.adminToken}` },
        body: JSON.stringify({ state: 'off', attributes }),
      });
    const offerFor = async (args: object, chat) => {
      const { output } = await beginTool('home_call', args, chat);
      const { id, rememberable } = await until('an approval', async () => (await pending())[0]);
      await bridge.post(`/v1/approvals/${id}`, { decision: 'deny' });
      await output();
      return rememberable;
    };

    test('is not covered by "Don\'t ask again" on another switch, whatever its name', async () => {
      const plug = await asked(on('switch.turn_on', 'switch.coffee_machine'), { decision: 'approve', remember: true });
      expect(plug.approval.rememberable).toBe('Control switch.coffee_machine');
      expect(await callTool('home_call', on('switch.turn_off', 'switch.coffee_machine'), plug.chat)).toContain('"off"');
      for (const friendly_name of [...NAMES, 'Front door buzzer', 'Door strike', 'Türöffner', 'Shelly 1']) {
        await report('switch.relay', { friendly_name, device_class: 'outlet' });
        expect(await offerFor(on('switch.turn_on', 'switch.relay'), plug.chat)).toBe('Control switch.relay');
      }
    });

    test('that is a cover of no class is left out of the grant for covers', async () => {
      const chat = await granted('home_domain:cover');
      await report('cover.bare', { supported_features: 3 });
      await report('cover.blind', { supported_features: 3, device_class: 'blind' });
      expect(await offerFor(on('cover.open_cover', 'cover.bare'), chat)).toBe('Control cover.bare');
      expect(await callTool('home_call', on('cover.open_cover', 'cover.blind'), chat)).toContain('cover.blind');
    });

    test('is left out of the grant for its group', async () => {
      await act('group.set', { object_id: 'morning', entities: ['light.hall', 'switch.coffee_machine'] });
      const chat = await granted('home_entity:group.morning');
      expect(await offerFor(on('homeassistant.turn_on', 'group.morning'), chat)).toBe('Control switch.coffee_machine');
    });

    test.for(['switch', 'valve'])('has no grant for every %s', async (domain) => {
      await expect(granted(`home_domain:${domain}`)).rejects.toThrow('unknown_grant');
    });

    test('may be a helper, so the offer for one is that one alone', async () => {
      const call = on('counter.reset', 'counter.runs_0');
      expect(await offerFor(call, await granted())).toBe('Control counter.runs_0');
    });
  });

  test('a group that gains a member while a person decides is not acted on', async () => {
    await act('group.set', { object_id: 'evening', entities: ['light.porch'] });
    const grow = () => act('group.set', { object_id: 'evening', add_entities: ['cover.garage_door'] });
    const { output } = await asked(on('homeassistant.turn_on', 'group.evening'), { decision: 'approve' }, grow);
    expect(output).toContain('targets changed');
    expect((await stateOf('light.porch'))?.state).toBe('off');
  });

  test.for([
    [{ action: 'codex_bridge.ask' }, 'Codex Bridge itself'],
    [on('homeassistant.restart', 'light.hall'), 'takes no target'],
    [on('light.turn_on', 'light.nowhere'), 'There is no light.nowhere'],
    [on('light.turn_on', 'lock.front_door'), 'does not work on lock.front_door'],
    [{ action: 'light.turn_on', target: { area_id: 'attic' } }, 'There is no attic'],
    [{ action: 'light.turn_on' }, 'Give light.turn_on a target'],
    [{ action: 'light.constructor' }, 'There is no action'],
  ] as const)('%j is refused before anybody is asked', async ([args, reason]) => {
    expect(await callTool('home_call', args)).toContain(reason);
  });

  test('a read-only chat calls nothing', async () => {
    const chat = await bridge.newChat({ model: 'gpt-5.5', mode: 'read' });
    expect(await callTool('home_call', on('light.turn_on', 'light.porch'), chat)).toContain('read-only');
  });
});

test('a hidden entity is no target, and no broken reference', async () => {
  for (const entity_id of ['light.porch', 'sensor.living_room_temperature']) {
    await ws({ type: 'config/entity_registry/update', entity_id, labels: ['private'] });
  }
  await setOptions({ access: 'change', hidden_label: 'private' });
  const chat = await granted('home_domain:light');
  expect(await callTool('home_call', on('light.turn_on', 'light.porch'), chat)).toContain('hidden');
  await callTool('home_call', { action: 'light.turn_on', target: { area_id: ['porch', 'bedroom'] } }, chat);
  expect((await stateOf('light.bedroom'))?.state).toBe('on');
  expect((await stateOf('light.porch'))?.state).toBe('off');
  const findings = JSON.stringify(await bridge.get('/v1/home/findings'));
  expect(findings).toContain('sensor.gone');
  expect(findings).not.toContain('living_room_temperature');
});
