import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import type { DigestedChange } from '../../bridge/src/contract/home-changes.ts';
import { homeForFile } from '../stack/fixture.ts';

const MOTION = 'binary_sensor.hall_motion';
const DOOR = 'binary_sensor.front_door';
const FLAGS = ['ping', 'pong', 'bell', 'chime', 'crowd', 'rival'];

const when = (entity_id: string, to = 'on') => [{ trigger: 'state', entity_id, to }];
const call = (action: string, entity_id: string, data?: object) => ({ action, target: { entity_id }, data });
const becomes = (after_seconds: number, entity_id: string, state: string) => ({ after_seconds, entity_id, state });
const own = (id: string, triggers: object[], actions: object[], rest = {}) => ({
  id,
  alias: id,
  triggers,
  actions,
  ...rest,
});
const BAD_SUM = { variables: { level: "{{ 'many' | float }}" } };

const AUTOMATIONS = [
  own('saver', when('input_boolean.rival'), [call('light.turn_off', 'light.bedroom')]),
  own(
    'echo',
    when('input_boolean.pong'),
    [
      { delay: 2 },
      call('input_boolean.turn_off', 'input_boolean.pong'),
      call('input_boolean.turn_on', 'input_boolean.ping'),
    ],
    { mode: 'queued' },
  ),
  own('faulty', when('input_boolean.chime'), [{ delay: 1 }, BAD_SUM]),
  ...Array.from({ length: 25 }, (_, n) => own(`crowd_${n}`, when('input_boolean.crowd'), [{ delay: 7 }])),
];
const NAMELESS =
  '- alias: Nameless\n  triggers: [{trigger: state, entity_id: input_boolean.bell, to: "on"}]\n  actions: [{action: switch.turn_on, target: {entity_id: switch.coffee_machine}}]\n';

const { model, bridge, ha, ws, beginTool, callTool, stateOf, setState, setOptions } = await homeForFile({
  configuration: 'automation more: !include more.yaml\nautomation nameless: !include nameless.yaml\n',
  files: { 'more.yaml': AUTOMATIONS.map((each) => `- ${JSON.stringify(each)}\n`).join(''), 'nameless.yaml': NAMELESS },
});
for (const name of FLAGS) await ws({ type: 'input_boolean/create', name });

const rehearse = (automation: object | string, scenario: object) =>
  bridge.request('POST', '/v1/home/rehearsals', {
    yaml: typeof automation === 'string' ? automation : JSON.stringify(automation),
    scenario,
  });
const tool = async (args: object) => JSON.parse(await callTool('home_rehearse', args));
const ask = (changes: object[], scenarios?: object[]) =>
  callTool('home_propose', { summary: 'A change', changes, scenarios });
const waiting = async () => (await bridge.get('/v1/approvals')).items;
const decide = ({ id }: DigestedChange, decision = 'approve') => bridge.post(`/v1/approvals/${id}`, { decision });
const adding = (config: object) => ({ kind: 'automation', yaml: JSON.stringify(config) });
const editing = (ref: string, old: string, fresh: string) => ({
  kind: 'automation',
  ref,
  replace: [{ old, new: fresh }],
});

async function propose(changes: object[], scenarios?: object[]) {
  const output = await ask(changes, scenarios);
  expect(output).toContain('waiting for approval');
  return { ...(await bridge.get<DigestedChange>(`/v1/home/changes/${JSON.parse(output).proposal}`)), output };
}

/** The card of a proposal that is then denied. */
async function cardOf(changes: object[], scenarios?: object[]) {
  const change = await propose(changes, scenarios);
  await decide(change, 'deny');
  return change.rehearsal;
}

describe('what if', () => {
  test('the route gives the calls in order, with those inside scripts, and touches nothing', async () => {
    const yaml = `triggers:
  - {trigger: state, entity_id: binary_sensor.made_up, to: "on", for: 00:01:00}
actions:
  - action: script.good_night
  - delay: 00:10:00
  - action: light.turn_on
    target: {entity_id: light.hall}
    data: {brightness: "{{ states('sensor.hall_illuminance') | int * 2 }}"}
`;
    const states = { 'binary_sensor.made_up': 'off', 'lock.front_door': 'unlocked' };
    const { body } = await rehearse(yaml, { states, steps: [becomes(5, 'binary_sensor.made_up', 'on')], seconds: 700 });
    expect(body).toMatchObject({
      calls: [
        { after_seconds: expect.closeTo(65), action: 'script.good_night' },
        { action: 'light.turn_off', entity_ids: expect.arrayContaining(['light.kitchen', 'light.hall']) },
        { action: 'lock.lock', entity_ids: ['lock.front_door'], data: {} },
        {
          after_seconds: expect.closeTo(665),
          action: 'light.turn_on',
          entity_ids: ['light.hall'],
          data: { brightness: 16 },
        },
      ],
      states: { 'light.hall': 'on', 'light.kitchen': 'off', 'lock.front_door': 'locked' },
      errors: [],
      left_out: [],
    });
    expect([(await stateOf('light.kitchen'))?.state, (await stateOf('light.hall'))?.state]).toEqual(['on', 'off']);
  });

  test('what cannot be read is refused, and what does not load is an error', async () => {
    expect((await rehearse('triggers: [', { seconds: 1 })).body.error.code).toBe('invalid_yaml');
    const halfStep = await rehearse(own('a', when(DOOR), []), { steps: [{ entity_id: DOOR }] });
    expect(halfStep.body.error).toMatchObject({
      code: 'invalid_scenario',
      message: expect.stringContaining('steps[0]'),
    });
    const { body } = await rehearse(own('a', [{ trigger: 'state' }], []), { seconds: 1 });
    expect(body).toMatchObject({
      calls: [],
      errors: [{ code: 'invalid', message: expect.stringContaining('entity_id') }],
    });
  });

  test('the tool names the failed expectation and the deciding step', async () => {
    const scenario = { steps: [becomes(1, MOTION, 'on')], expect: [becomes(5, 'light.hall', 'on')] };
    const scenarios = [
      { name: 'As it is', ...scenario },
      { name: 'In the dark', ...scenario, states: { 'sensor.hall_illuminance': 2 } },
    ];
    expect((await tool({ id: 'automation.hall_light_on_motion', scenarios })).scenarios).toMatchObject([
      {
        result: 'failed',
        failed: ['Expected: Hall light is on after 5 seconds. It is off.'],
        decisions: [{ outcome: 'stopped by a condition', decided_by: { config: { below: 5 } } }],
      },
      { result: 'passed', calls: ['1s light.turn_on light.hall'] },
    ]);
  });

  test('a draft script is called, and a time of day is reached', async () => {
    const script = await tool({
      yaml: JSON.stringify({ sequence: [call('light.turn_on', 'light.porch')] }),
      scenarios: [{ name: 'Run' }],
    });
    expect(script.scenarios).toMatchObject([{ result: 'ran', calls: ['0s light.turn_on light.porch'] }]);
    const yaml = JSON.stringify(
      own('a', [{ trigger: 'time', at: '06:30' }], [call('switch.turn_on', 'switch.coffee_machine')]),
    );
    const coffee = (at: string, state: string) => ({ at, entity_id: 'switch.coffee_machine', state });
    const scenarios = [{ name: 'Morning', start: '23:00', expect: [coffee('06:29', 'off'), coffee('06:31', 'on')] }];
    expect((await tool({ yaml, scenarios })).scenarios).toMatchObject([
      { result: 'passed', calls: ['27000s switch.turn_on switch.coffee_machine'] },
    ]);
  });

  test('the model is shown how to write a scenario, and told how to mend a call', async () => {
    const asked = await beginTool('home_rehearse', { id: 'light.hall' });
    expect(await asked.output()).toContain('home_references');
    const namespaces = model.requestsFor(asked.prompt)[0]?.body.tools as { name: string; tools?: { name: string }[] }[];
    const tools = namespaces
      .flatMap(({ tools = [] }) => tools)
      .filter(({ name }) => /^home_(rehearse|propose)$/.test(name));
    expect(tools).toHaveLength(2);
    // Codex drops the descriptions from a schema that is too large.
    expect(JSON.stringify(tools)).toMatch(/Best for edits.*as home_rehearse takes it.*"expect".*0 for never/);
    expect(await callTool('home_rehearse', {})).toContain('Give the id');
    expect(JSON.stringify(tools)).toMatch(/Get the fields from home_kinds first/);
    expect(await callTool('home_kinds', { kinds: ['entity'] })).toContain('References are updated for you');
    const malformed = await callTool('home_propose', {
      summary: 'Rename',
      changes: [{ kind: 'entity', id: 'light.hall' }],
    });
    expect(malformed).toMatch(/changes\[0\].*Unrecognized key.*It takes.*new_entity_id/s);
  });
});

describe('the past', () => {
  test('says why the light stayed off, and how a fix would have done', async () => {
    for (const [lux, motion] of [
      [30, 'on'],
      [30, 'off'],
      [12, 'on'],
      [12, 'off'],
      [2, 'on'],
      [8, 'off'],
    ] as const) {
      await setState('sensor.hall_illuminance', lux);
      await setState(MOTION, motion);
    }
    const { past } = await tool({ id: 'hall_light_on_motion', start: '-1h' });
    expect(past.runs[0]).toMatch(/2 stopped by a condition.*1 finished|1 finished.*2 stopped by a condition/);
    expect(past.decisions[0]).toMatchObject({
      decided_by: { parts: [{ result: { state: 30, wanted_state_below: 5 } }] },
    });

    const change = await propose([editing('hall_light_on_motion', 'below: 5', 'below: 20')]);
    expect(change.rehearsal?.behaviours).toMatchObject([
      {
        item: 0,
        headline: expect.stringMatching(/^In the last .* this would have run twice instead of once\.$/),
        details: [
          'It would have turned on Hall light twice instead of once.',
          'Its condition on Hall sensor Illuminance would have stopped it once.',
        ],
        is_partial: false,
        timeline: { before: { totals: { ran: 1, stopped: 2 } }, after: { totals: { ran: 2, stopped: 1 } } },
      },
    ]);
    expect(change.items[0]?.replay).toMatchObject({ before: 3, after: 3 });
    expect(change.output).toContain('twice instead of once');
    await decide(change, 'deny');
    await setState('light.hall', 'off');
  });

  test('counts a run that acts before a condition ends it, and is sure of a mended reference', async () => {
    await setState(DOOR, 'on');
    await setState(DOOR, 'off');
    const mended = 'light.porch\n  - condition: "{{ false }}"\n  - delay: 1';
    const card = await cardOf([editing('porch_light_with_door', 'light.porch_old', mended)]);
    expect(card?.behaviours).toMatchObject([
      { is_partial: false, headline: expect.stringContaining('run once, as before') },
    ]);
    expect(card?.behaviours[0]?.details).toContain('It would have turned on Porch light once instead of never.');
  });

  test('what was left out is never told as "would not have run", and blocks nothing', async () => {
    const triggers = [
      { trigger: 'webhook', webhook_id: 'a-ring-at-the-gate' },
      ...when('binary_sensor.kitchen_motion'),
    ];
    const scenario = { name: 'A ring', expect: [{ action: 'light.turn_on' }] };
    const card = await cardOf([adding(own('Gate', triggers, [call('light.turn_on', 'light.porch')]))], [scenario]);
    expect(card).toMatchObject({
      behaviours: [{ is_partial: true, headline: expect.stringContaining('it is not known') }],
      scenarios: [{ result: 'unsure' }],
    });
    expect(card?.left_out.join()).toContain('webhook');
  });
});

describe('a proposal', () => {
  test('goes back to Codex with a failed expectation or a new error, and nobody is asked', async () => {
    const steps = [becomes(1, DOOR, 'on')];
    const wrong = own('Welcome', when(DOOR), [call('light.turn_off', 'light.porch')]);
    const failed = await ask(
      [adding(wrong)],
      [{ name: 'Coming home', steps, expect: [becomes(2, 'light.porch', 'on')] }],
    );
    expect(failed).toMatch(/Nothing was proposed.*Coming home.*It is off.*light\.turn_off/s);
    expect(await ask([adding({ ...wrong, actions: [BAD_SUM] })], [{ name: 'Coming home', steps }])).toMatch(
      /Nothing was proposed.*many/s,
    );
    expect(await waiting()).toEqual([]);
  });

  test('goes back with a loop that never ends', async () => {
    const spin = { repeat: { while: '{{ true }}', sequence: [call('light.toggle', 'light.porch')] } };
    const scenario = { name: 'A ring', steps: [{ event: 'ring' }] };
    const output = await ask([adding(own('Spinner', [{ trigger: 'event', event_type: 'ring' }], [spin]))], [scenario]);
    expect(output).toMatch(/Nothing was proposed.*“Spinner” failed/s);
  });

  test('shows what an edited script does to those that call it, and to their kept scenarios', async () => {
    const scenario = {
      name: 'Bedtime locks up',
      states: { 'lock.front_door': 'unlocked' },
      steps: [becomes(1, 'binary_sensor.kitchen_motion', 'on')],
      expect: [becomes(5, 'lock.front_door', 'locked')],
    };
    const bedtime = own('Bedtime', when('binary_sensor.kitchen_motion'), [{ action: 'script.good_night' }]);
    const first = await propose([adding(bedtime)], [scenario]);
    await decide(first);
    await setState('binary_sensor.kitchen_motion', 'on');
    const card = await cardOf([{ ...editing('good_night', 'lock.lock', 'lock.unlock'), kind: 'script' }]);
    expect(card?.scenarios).toMatchObject([{ name: scenario.name, is_kept: true, result: 'failed' }]);
    expect(card?.behaviours).toMatchObject([
      { item: 0, name: 'Good night' },
      {
        item: null,
        name: 'Bedtime',
        details: expect.arrayContaining([expect.stringContaining('unlocked Front door lock once')]),
      },
    ]);
    await bridge.post(`/v1/home/changes/${first.id}/undo`, {});
  });

  test('goes on with an error that the old version had too', async () => {
    const scenario = { name: 'A chime', steps: [becomes(1, 'input_boolean.chime', 'on')] };
    expect((await cardOf([editing('faulty', '"delay":1', '"delay":2')], [scenario]))?.concerns).toEqual([
      { kind: 'error', text: expect.stringMatching(/“faulty” failed.*many.*without this change too/s) },
    ]);
  });

  test('shows a fight, a loop and dropped runs', async () => {
    const card = await cardOf(
      [
        adding(own('Reader', when('input_boolean.rival'), [call('light.turn_on', 'light.bedroom'), { delay: 60 }])),
        adding(
          own('Caller', when('input_boolean.ping'), [
            call('input_boolean.turn_off', 'input_boolean.ping'),
            call('input_boolean.turn_on', 'input_boolean.pong'),
          ]),
        ),
      ],
      [
        {
          name: 'Twice',
          steps: ['on', 'off', 'on'].map((state, at) => becomes(1 + 10 * at, 'input_boolean.rival', state)),
        },
        { name: 'Ping', steps: [becomes(1, 'input_boolean.ping', 'on')], seconds: 30 },
      ],
    );
    expect(card?.concerns).toEqual([
      { kind: 'loop', text: expect.stringMatching(/“(Caller|echo)” and “(Caller|echo)” set each other off/) },
      { kind: 'fight', text: expect.stringMatching(/“(Reader|saver)” and “(Reader|saver)” fought over Bedroom light/) },
      { kind: 'dropped', text: expect.stringMatching(/“Reader” was set off once without running.*single/) },
    ]);
  });

  test('is rehearsed with the helper and the script that come with it', async () => {
    const changes = [
      { kind: 'helper', domain: 'timer', config: { name: 'Airing', duration: '00:05:00' } },
      { kind: 'script', yaml: JSON.stringify({ alias: 'Air', sequence: [call('timer.start', 'timer.airing')] }) },
      adding(own('Airing', when(DOOR), [{ action: 'script.air' }])),
    ];
    const expectations = [becomes(290, 'timer.airing', 'active'), becomes(310, 'timer.airing', 'idle')];
    const card = await cardOf(changes, [
      { name: 'Five minutes', steps: [becomes(1, DOOR, 'on')], expect: expectations },
    ]);
    expect(card?.scenarios).toMatchObject([{ result: 'passed', is_kept: false }]);
  });

  test('with nothing to rehearse has no rehearsal, and a large one is bounded', async () => {
    expect(await cardOf([editing('saver', '"alias":"saver"', '"alias":"Saver"')])).toBeNull();
    expect(await cardOf([{ kind: 'entity', entity_id: 'light.porch', name: 'Lantern' }])).toBeNull();
    const card = await cardOf(Array.from({ length: 25 }, (_, n) => editing(`crowd_${n}`, '"delay":7', '"delay":8')));
    expect(card?.behaviours).toHaveLength(20);
    expect(card?.left_out[0]).toBe('There was no room to rehearse 5 more automations of this change.');
  });
});

describe('a kept scenario', () => {
  const scenario = {
    name: 'The bell makes coffee',
    steps: [becomes(1, 'input_boolean.bell', 'on')],
    expect: [{ action: 'switch.turn_on', entity_id: 'switch.coffee_machine', times: 1 }],
  };
  const ref = 'automation.nameless';
  const breaking = editing(ref, 'switch.turn_on', 'switch.turn_off');
  const keptNow = async () => (await cardOf([breaking]))?.scenarios;

  test('stays from approval to Undo, through a new id and a rename', async () => {
    const first = await propose([editing(ref, 'to: "on"', 'to: "on", from: "off"')], [scenario]);
    expect(await keptNow()).toEqual([]);
    await decide(first);
    const broken = { name: scenario.name, is_kept: true, result: 'failed', expectations: [{ instead: 'It did not.' }] };
    expect(await keptNow()).toMatchObject([broken]);

    const named = await propose([editing(ref, 'alias: Nameless', 'id: coffee\nalias: Coffee')]);
    await decide(named);
    const renamed = await propose([
      { kind: 'entity', entity_id: 'switch.coffee_machine', new_entity_id: 'switch.espresso' },
    ]);
    await decide(renamed);
    expect(readFileSync(join(ha.config, 'nameless.yaml'), 'utf8')).toContain('switch.espresso');
    const harmless = await cardOf([editing('coffee', 'actions: [', 'actions: [{delay: 1}, ')]);
    expect(harmless?.scenarios).toMatchObject([{ name: scenario.name, is_kept: true, result: 'passed' }]);

    for (const { id } of [renamed, named]) await bridge.post(`/v1/home/changes/${id}/undo`, {});
    expect(await keptNow()).toMatchObject([broken]);
    await bridge.post(`/v1/home/changes/${first.id}/undo`, {});
    expect(await keptNow()).toEqual([]);
  }, 120_000);
});

test('a proposal with nothing to rehearse goes on, and says that its scenarios were not run', async () => {
  const scenarios = [{ name: 'On', expect: [{ action: 'light.turn_on' }] }];
  const change = await propose([{ kind: 'entity', entity_id: 'light.hall', name: 'Hallway' }], scenarios);
  await decide(change, 'deny');
  expect(JSON.parse(change.output).scenarios_not_run).toContain('neither run nor kept');
  expect(change.rehearsal).toBeNull();
});

test('ran_beside is explained, and lists an automation on the same light even if it never fired', async () => {
  const yaml = JSON.stringify(own('lamp', when(DOOR), [call('light.turn_on', 'light.bedroom')]));
  expect((await tool({ yaml, scenarios: [{ name: 'Idle', seconds: 1 }] })).ran_beside).toContain('automation.saver');
  expect(model.requests.some(({ raw }) => raw.includes('ran_beside lists the other automations'))).toBe(true);
});

test('read access and a read-only chat are enough', async () => {
  await setOptions({ access: 'read' });
  const chat = await bridge.newChat({ model: 'gpt-5.5', mode: 'read' });
  const scenarios = [{ name: 'Rival', steps: [becomes(1, 'input_boolean.rival', 'on')] }];
  expect(await callTool('home_rehearse', { id: 'saver', scenarios }, chat)).toContain(
    '1s light.turn_off light.bedroom',
  );
  expect(await waiting()).toEqual([]);
});
