// Home Assistant makes every trace here. Each run sees sensor.lux at 80, and it has moved on before anyone asks.
// biome-ignore-all lint/suspicious/noThenProperty: Home Assistant's own word
import { beforeAll, expect, test } from 'vitest';
import { say, call as use } from '../../dev/service/model.ts';
import { until } from '../../dev/stack/wait.ts';
import { homeForFile } from '../stack/fixture.ts';

const LUX = 'sensor.hall_illuminance';
const DARK = { condition: 'numeric_state', entity_id: LUX, below: 10 };
const BRIGHT = { condition: 'numeric_state', entity_id: LUX, above: 50 };
const DARK_TEMPLATE = `{{ states('${LUX}') | float < 10 }}`;
const SECRET = { condition: 'state', entity_id: 'input_text.safe', state: 'open' };
const ACT = { action: 'logbook.log', data: { name: 'Test', message: 'ran' } };
const IF_DARK = { if: [DARK], then: [ACT] };
const MOMENT = { milliseconds: 20 };
const option = (...conditions: unknown[]) => ({ conditions, sequence: [ACT] });
const call = (script: string) => ({ action: `script.${script}` });

/** The actions, and the path of the test for "below 10" that decides them. */
const TOO_BRIGHT: Record<string, [unknown, string]> = {
  choose_default: [[{ choose: [option(DARK)], default: [ACT] }], 'action/0/choose/0/conditions/0'],
  choose_later: [[{ choose: [option(DARK), option(BRIGHT)] }, ACT], 'action/0/choose/0/conditions/0'],
  choose_bare: [{ choose: { conditions: DARK, sequence: ACT }, default: ACT }, 'action/0/choose/0/conditions/0'],
  choose_by_trigger: [
    [{ choose: [option({ condition: 'trigger', id: 'other' }), option({ condition: 'trigger', id: 'go' }, DARK)] }],
    'action/0/choose/1/conditions/1',
  ],
  if_then_more: [[IF_DARK, ACT], 'action/0/if/condition/0'],
  if_else: [[{ if: [BRIGHT, DARK], then: [ACT], else: [ACT] }, ACT], 'action/0/if/condition/1'],
  nested: [
    [{ choose: [{ conditions: [BRIGHT], sequence: [{ sequence: [IF_DARK, ACT] }] }] }, ACT],
    'action/0/choose/0/sequence/0/sequence/0/if/condition/0',
  ],
  before_repeat: [[IF_DARK, { repeat: { count: 60, sequence: [ACT, ACT] } }], 'action/0/if/condition/0'],
  before_many: [[IF_DARK, ...Array(40).fill(ACT)], 'action/0/if/condition/0'],
  in_repeat: [[{ repeat: { count: 60, sequence: [IF_DARK, ACT] } }], 'action/0/repeat/sequence/0/if/condition/0'],
  before_while: [
    [IF_DARK, { repeat: { while: '{{ repeat.index < 300 }}', sequence: [{ delay: 0 }] } }],
    'action/0/if/condition/0',
  ],
  never_while: [[{ repeat: { while: [DARK], sequence: [ACT] } }, ACT], 'action/0/repeat/while/0'],
  step: [[ACT, DARK, ACT], 'action/1'],
  inner_step: [[{ if: [BRIGHT], then: [DARK, ACT] }, ACT], 'action/0/then/0'],
  parallel: [
    [{ parallel: [{ delay: MOMENT }, IF_DARK, { sequence: [{ delay: MOMENT }, ACT] }] }, ACT],
    'action/0/parallel/1/sequence/0/if/condition/0',
  ],
  else_stop: [[{ if: [DARK], then: [ACT], else: [{ stop: 'Too bright' }] }, ACT], 'action/0/if/condition/0'],
  after_ignored_error: [[{ action: 'script.broken', continue_on_error: true }, DARK, ACT], 'action/1'],
  calls: [[call('guarded'), ACT], 'sequence/0'],
  calls_deep: [[call('outer'), ACT], 'sequence/0/if/condition/0'],
  starts: [[{ action: 'script.turn_on', target: { entity_id: 'script.started' } }, ACT], 'sequence/0'],
};

const OTHERS: Record<string, unknown> = {
  logic: [{ if: [{ or: [DARK, { not: [BRIGHT] }, { and: [BRIGHT, DARK_TEMPLATE] }] }], then: [ACT] }, ACT],
  template: [{ if: DARK_TEMPLATE, then: [ACT] }, ACT],
  variables: [
    { variables: { limit: 10, unused: 1 } },
    {
      if: '{{ trigger.event.data.level < limit }}',
      then: [ACT],
      else: [{ variables: { limit: 99 } }],
    },
  ],
  attribute: [{ condition: 'template', value_template: `{{ state_attr('${LUX}', 'unit_of_measurement') == 'W' }}` }],
  changes_it: [
    { action: 'input_text.set_value', data: { entity_id: 'input_text.plain', value: 'then' } },
    { if: "{{ is_state('input_text.plain', 'never') }}", then: [ACT] },
    { action: 'input_text.set_value', data: { entity_id: 'input_text.plain', value: 'later' } },
  ],
  each: [{ repeat: { for_each: ['a', 'b', 'c'], sequence: [{ if: "{{ repeat.item != 'b' }}", then: [ACT] }] } }],
  bad_template: [{ if: `{{ states.${LUX}.state | float < states('sun.gone') | float }}`, then: [ACT] }, ACT],
  wait_on: [{ wait_template: DARK_TEMPLATE, timeout: MOMENT }, ACT],
  wait_off: [
    { wait_for_trigger: [{ trigger: 'event', event_type: 'never' }], timeout: MOMENT, continue_on_timeout: false },
    ACT,
  ],
  wait_parallel: [
    { parallel: [{ delay: { milliseconds: 5 } }, { wait_template: DARK_TEMPLATE, timeout: MOMENT }] },
    ACT,
  ],
  waiting: [IF_DARK, { delay: { hours: 1 } }, ACT],
  then_stop: [{ if: [BRIGHT], then: [{ stop: 'Bright enough', error: true }] }, ACT],
  taken: [{ if: [BRIGHT], then: [ACT] }, ACT],
  straight: [ACT, { ...ACT, alias: 'Last' }],
  calls_broken: [call('failing'), ACT],
  calls_busy: [{ action: 'script.turn_on', target: { entity_id: 'script.slow' } }, call('slow'), ACT],
  hidden_if: [{ if: [SECRET], then: [ACT] }, ACT],
  hidden_template: [{ variables: { word: "{{ states('input_text.safe') }}" } }, { condition: '{{ word == 1 }}' }, ACT],
  hidden_read: [{ if: "{{ is_state('input_text.safe', 'open') }}", then: [ACT] }, ACT],
  hidden_passed: [{ ...call('told'), data: { word: "{{ states('input_text.safe') }}" } }, ACT],
  hidden_script: [call('vault'), ACT],
};

const SCRIPTS = {
  guarded: [DARK, ACT],
  started: [DARK, ACT],
  outer: [call('inner'), ACT],
  inner: [IF_DARK, ACT],
  broken: [{ action: 'homeassistant.reload_config_entry', data: { entry_id: 'gone' } }],
  failing: [ACT, { action: 'notify.old_phone' }],
  slow: [{ delay: { hours: 1 } }],
  told: [{ condition: '{{ word == 1 }}' }, ACT],
  vault: [{ alias: 'Tapestry', ...DARK }, ACT],
};

const triggers = [{ trigger: 'event', event_type: 'go', id: 'go' }];
const automations = [
  ...Object.entries(TOO_BRIGHT).map(([id, [actions]]) => ({ id, alias: id, triggers, actions })),
  ...Object.entries(OTHERS).map(([id, actions]) => ({ id, alias: id, triggers, actions })),
  { id: 'blueprint', alias: 'blueprint', use_blueprint: { path: 'dark.yaml', input: { sensor: LUX } } },
];
const BLUEPRINT = `blueprint: {name: Dark, domain: automation, input: {sensor: {}, limit: {default: 10}}}
variables: {sensor: !input sensor, limit: !input limit}
trigger: {platform: event, event_type: go}
condition: "{{ states(sensor) | float < limit }}"
action: []
`;

const { model, bridge, ws, act, callTool, setState, setOptions } = await homeForFile({
  configuration: `input_text: {safe: {initial: marzipan}, plain: {}}
automation traced: ${JSON.stringify(automations)}
automation bare: !include bare.yaml
script traced: ${JSON.stringify(Object.fromEntries(Object.entries(SCRIPTS).map(([id, sequence]) => [id, { sequence }])))}
`,
  files: {
    'blueprints/automation/dark.yaml': BLUEPRINT,
    'bare.yaml': '- alias: Bare\n  triggers: [{trigger: event, event_type: bare}]\n  actions: [{delay: 0}]\n',
  },
});
const traces = new Map();
const ask = async (id: string) => JSON.parse(await callTool('home_traces', { id }));
const traceOf = (id: string) => traces.get(id.includes('.') ? id : `automation.${id}`);

beforeAll(async () => {
  const { label_id } = await ws({ type: 'config/label_registry/create', name: 'Unseen' });
  for (const entity_id of ['input_text.safe', 'script.vault']) {
    await ws({ type: 'config/entity_registry/update', entity_id, labels: [label_id] });
  }
  await setOptions({ access: 'change', hidden_label: label_id });
  const chat = await bridge.newChat({ model: 'gpt-5.5' });
  await setState(LUX, 80);
  await ws({ type: 'fire_event', event_type: 'go', event_data: { level: 80 } });
  await until('the runs to end', async () => {
    const runs = await ws({ type: 'trace/list', domain: 'automation' });
    return runs.filter(({ state }) => state === 'stopped').length >= automations.length - 1;
  });
  await setState(LUX, 3);
  // The template comes first, so that the recorder has not yet saved what it read.
  const ids = new Set(['template', 'script.guarded', ...automations.map(({ id }) => id)]);
  model.when(
    'Why?',
    [...ids].map((id) => use('home_traces', { id }, 'mcp__tools')),
    [say('Done')],
  );
  await bridge.runTurn(chat, 'Why?');
  for (const output of model.requestsFor('Why?').at(-1).outputs) {
    const { entity_id, trace } = JSON.parse(output.slice(output.indexOf('{')));
    traces.set(entity_id, trace);
  }
});

test('a template has the states that it read then, even before the recorder has saved them', () => {
  expect(traceOf('template').decided_by).toMatchObject({ config: DARK_TEMPLATE, read: { [LUX]: '80' } });
});

test.for(Object.entries(TOO_BRIGHT))('%s is decided by the test, with its value', ([id, [, path]]) => {
  const { outcome, decided_by } = traceOf(id);
  expect(decided_by).toMatchObject({ path, config: DARK, parts: [{ entity_id: LUX, result: { state: 80 } }] });
  expect(outcome === 'finished').toBe(id === 'choose_later');
});

test.for<[string, object]>([
  ['script.guarded', { outcome: 'stopped by a condition', decided_by: { config: DARK } }],
  [
    'calls',
    {
      outcome: 'went on, but the called script guarded stopped by a condition',
      decided_by: { in: { script: 'guarded', called_at: 'action/0' } },
    },
  ],
  ['calls_broken', { outcome: 'failed', decided_by: { in: { script: 'failing' }, path: 'sequence/1' } }],
  ['calls_busy', { also: [{ path: 'action/1', effect: expect.stringContaining('did not start') }] }],
  ['blueprint', { decided_by: { path: 'condition/0', read: { sensor: LUX, limit: 10, [LUX]: '80' } } }],
  ['attribute', { decided_by: { read: { [`${LUX}.unit_of_measurement`]: 'lx' } } }],
  ['changes_it', { decided_by: { read: { 'input_text.plain': 'then' } } }],
  ['each', { decided_by: { read: { 'repeat.item': 'b' } } }],
  ['bad_template', { decided_by: { error: expect.stringContaining('unknown'), read: { [LUX]: '80' } } }],
  ['wait_on', { outcome: 'finished, but went on after a wait timed out', decided_by: { read: { [LUX]: '80' } } }],
  ['wait_off', { outcome: 'stopped when a wait timed out', decided_by: { path: 'action/0' } }],
  ['wait_parallel', { decided_by: { path: 'action/0/parallel/1/sequence/0', read: { [LUX]: '80' } } }],
  ['waiting', { outcome: 'still running', decided_by: { path: 'action/1' }, also: [{ config: DARK }] }],
  ['then_stop', { decided_by: { config: BRIGHT }, also: [{ result: { stop: 'Bright enough' } }] }],
  ['taken', { outcome: 'finished', decided_by: { config: BRIGHT, parts: [{ result: { state: 80 } }] } }],
  ['straight', { outcome: 'finished', decided_by: { config: { alias: 'Last' } } }],
  ['before_repeat', { steps: expect.arrayContaining(['action/0/if: false']) }],
  ['before_many', { steps: expect.arrayContaining(['action/0/if: false', 'action/40: logbook.log']) }],
])('%s names its cause', ([id, expected]) => {
  expect(traceOf(id)).toMatchObject(expected);
});

test('a template has the variables that it names, as they were before its branch changed them', () => {
  expect(traceOf('variables').decided_by.read).toEqual({ 'trigger.event.data.level': 80, limit: 10 });
});

test('each part of and, or and not has its value', () => {
  const { parts } = traceOf('logic').decided_by;
  const values = parts.flatMap(({ result, read }) => result.state ?? read?.[LUX] ?? []);
  expect(values).toEqual([80, 80, 80, '80']);
});

test('a test of something hidden is named, and its value is not', () => {
  expect(traceOf('hidden_if').decided_by).toMatchObject({ path: 'action/0/if/condition/0' });
  expect(traceOf('hidden_read').outcome).toContain('skipped a branch');
  expect(traceOf('hidden_template')).toMatchObject({ outcome: 'stopped by a condition' });
  expect(traceOf('hidden_passed').decided_by).toMatchObject({ in: { script: 'told' } });
  expect(traceOf('hidden_script').outcome).toBe('finished');
  expect(JSON.stringify(model.requests)).not.toMatch(/marzipan|tapestry/i);
});

test('earlier runs are listed with their causes too', async () => {
  await act('automation.trigger', { entity_id: 'automation.calls' });
  const { runs } = await ask('calls');
  expect(runs.map(({ outcome }) => outcome)).toEqual(['finished', traceOf('calls').outcome]);
});

test('an automation with no id is offered one, and then leaves traces', async () => {
  expect((await ask('automation.bare')).offer).toContain('id');
  const replace = [{ old: 'alias: Bare', new: 'id: bare\nalias: Bare' }];
  const changes = [{ kind: 'automation', ref: 'automation.bare', replace }];
  const { proposal } = JSON.parse(await callTool('home_propose', { summary: 'Give it an id', changes }));
  await bridge.post(`/v1/approvals/${proposal}`, { decision: 'approve' });
  await until('the change', async () => (await bridge.get(`/v1/home/changes/${proposal}`)).status === 'applied');
  await act('automation.trigger', { entity_id: 'automation.bare' });
  expect(await ask('automation.bare')).toMatchObject({ trace: { outcome: 'finished' } });
});
