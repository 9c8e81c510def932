import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { HomeChange } from '../../bridge/src/contract/home-changes.ts';
import type { Finding } from '../../bridge/src/contract/home-insight.ts';
import { homeForFile } from '../stack/fixture.ts';
import { BLUEPRINTS, DOUBTED, REFUSED, SIX_SLIPS, SOUND } from './review-cases.ts';

const { bridge, ha, ws, act, callTool, setOptions } = await homeForFile({
  configuration: `climate:
person:
zone: [{name: Work, latitude: 1, longitude: 1}]
group: {lamps: [light.hall]}
timer: {tea: }
input_button: {bell: }
input_number: {level: {min: 0, max: 100}}
input_select:
  house_mode: {options: [home, "off"]}
  safe_word: {options: [marmalade, quince]}
template: []`,
  files: {
    ...BLUEPRINTS,
    'automations.yaml': `- {id: ring, alias: Ring, use_blueprint: {path: me/ring.yaml, input: {lamp: light.porch}}}
- id: chime
  alias: Chime
  trigger: {platform: state, entity_id: binary_sensor.front_door, to: open}
  action: {service: light.turn_on, entity_id: light.bedroom}
- id: night
  alias: Night
  trigger: {platform: time, at: "23:00"}
  action: {service: light.turn_off, entity_id: light.bedroom}
- id: guard
  alias: Guard
  triggers: {trigger: state, entity_id: input_select.safe_word, to: Marmalade}
  actions: {action: input_select.select_next, target: {entity_id: input_select.safe_word}}
`,
  },
});

for (const [id, state, attributes] of [
  ['sensor.note', 'hello', {}],
  ['sensor.washer', 'idle', { device_class: 'enum', options: ['idle', 'running'] }],
  ['person.ann', 'home', {}],
  ['climate.hall', 'off', { hvac_modes: ['off', 'heat'] }],
] as const) {
  const headers = { authorization: `Bearer ${ha.adminToken}` };
  await fetch(`${ha.url}/api/states/${id}`, { method: 'POST', headers, body: JSON.stringify({ state, attributes }) });
}

const ask = (...changes: object[]) => callTool('home_propose', { summary: 'A change', changes });
const edit = (ref: string, old: string, fresh: string) => ({ kind: 'automation', ref, replace: [{ old, new: fresh }] });
const findings = async () =>
  (await bridge.get<{ items: Finding[] }>('/v1/home/findings')).items.filter(({ kind }) => kind === 'never_works');

async function propose(...changes: object[]): Promise<HomeChange> {
  const output = await ask(...changes);
  expect(output).toContain('waiting for approval');
  return bridge.get(`/v1/home/changes/${JSON.parse(output).proposal}`);
}
const warningsOf = async (...changes: object[]) => (await propose(...changes)).items.flatMap((item) => item.warnings);

function named(kind: string, yaml: string, index: number) {
  const name = `Case ${index}`;
  const key = kind === 'scene' ? 'name' : 'alias';
  return { kind, yaml: kind === 'template' ? yaml.replace('NAME', name) : `${key}: ${name}\n${yaml}` };
}

test('six slips go back to the model at once, and nobody is asked', async () => {
  const output = await ask({ kind: 'automation', yaml: SIX_SLIPS });
  expect(output).toContain('Nothing was proposed');
  const nearest = [...output.replaceAll('\\"', '"').matchAll(/Use "([\w.]+)"/g)].map(([, value]) => value);
  expect(nearest).toEqual(['on', 'off', 'temperature', 'porch', 'brightness_pct', 'switch.turn_on']);
  expect((await bridge.get('/v1/approvals')).items).toEqual([]);
});

test.for(Object.entries(REFUSED))('what is certain is refused: %s', async ([, cases]) => {
  const output = await ask(...cases.map(([kind, yaml], index) => named(kind, yaml, index)));
  expect(output).toContain('it can never work');
  const lines = output.replaceAll('\\"', '"').split(/\n|\\n/);
  for (const [index, [, yaml, said]] of cases.entries()) {
    const own = lines.filter((line) => line.includes(`“Case ${index}”`) && !line.includes('Also check'));
    expect.soft(own.join('\n'), yaml).toContain(said);
  }
});

test('what is doubtful is a warning, on the card and to the model', async () => {
  const output = await ask(...DOUBTED.map(([kind, yaml], index) => named(kind, yaml, index)));
  expect(output).toContain('reaches nothing');
  const { items } = await bridge.get<HomeChange>(`/v1/home/changes/${JSON.parse(output).proposal}`);
  for (const [index, [, yaml, said]] of DOUBTED.entries())
    expect.soft(items[index]?.warnings.join(), yaml).toContain(said);
});

test('sound work passes in silence', async () => {
  expect(await warningsOf(...SOUND.map((yaml, index) => named('automation', yaml, index)))).toEqual([]);
});

test('what the same batch makes counts as there', async () => {
  const uses = (mode: string, pace: string) => ({
    kind: 'automation',
    yaml: `alias: Pantry
triggers: [{trigger: state, entity_id: input_select.house_mode, to: ${mode}}, {trigger: state, entity_id: input_select.pace, to: ${pace}}]
actions: [{action: switch.turn_on, target: {area_id: pantry}}, {action: switch.turn_off, target: {label_id: hot}}]`,
  });
  const rest = [
    { kind: 'helper', entity_id: 'input_select.house_mode', config: { options: ['home', 'guests'] } },
    { kind: 'helper', domain: 'input_select', config: { name: 'Pace', options: ['slow', 'fast'] } },
    { kind: 'entity', entity_id: 'switch.coffee_machine', name: 'Brewer', area: 'Pantry', labels: ['Hot'] },
  ];
  expect(await warningsOf(uses('guests', 'fast'), ...rest)).toEqual([]);
  expect(await ask(uses('"off"', 'Fast'), ...rest)).toMatch(/house_mode is never.*pace is never/s);
});

test('empty lists beside a blueprint are refused', async () => {
  const yaml =
    'id: ring\nalias: Ring\nuse_blueprint: {path: me/ring.yaml, input: {lamp: light.porch}}\ntriggers: []\nactions: []';
  expect(await ask({ kind: 'automation', ref: 'ring', yaml })).toMatch(
    /Nothing was proposed.*triggers.*overrides.*actions/s,
  );
});

test('a twin is known in any syntax', async () => {
  const night = (alias: string, at = '23:00') => ({
    kind: 'automation',
    yaml: `alias: ${alias}\ntriggers: [{trigger: time, at: "${at}"}]\nconditions: []\nactions: [{action: light.turn_off, target: {entity_id: [light.bedroom]}}]`,
  });
  expect(await ask(night('Night'))).toMatch(/Nothing was proposed.*does the same already/s);
  expect(await warningsOf(night('Late'))).toEqual(['The automation "Night" does the same already. Edit that one.']);
  expect(await warningsOf(night('Night', '22:00'))).toEqual(['The automation "Night" has the same name.']);
  expect(await warningsOf(night('One', '21:00'), night('Two', '21:00'))).toEqual([expect.stringContaining('"One"')]);
  expect(await warningsOf(night('Night'), { kind: 'automation', ref: 'night', delete: true })).toEqual([]);
});

test('a twin is known however it spells a duration', async () => {
  const waits = (alias: string, time: string) => ({
    kind: 'automation',
    yaml: `alias: ${alias}\ntriggers: {trigger: state, entity_id: light.hall, for: ${time}}\nactions: {delay: ${time}}`,
  });
  const warnings = await warningsOf(
    waits('A', '"00:10"'),
    waits('B', '{minutes: 10}'),
    waits('C', '600'),
    waits('D', '60'),
  );
  expect(warnings).toEqual(Array(2).fill('The automation "A" does the same already. Edit that one.'));
});

test('what another item makes is there, and what a script is handed or called by is looked for', async () => {
  const steps = (kind: string, alias: string, list: string) => ({
    kind,
    yaml: `alias: ${alias}\n${kind === 'script' ? 'sequence' : 'triggers: []\nactions'}: [${list}]`,
  });
  const apply = async (...changes: object[]) =>
    bridge.post(`/v1/approvals/${(await propose(...changes)).id}`, { decision: 'approve' });
  await apply(steps('script', 'Keep', '{action: scene.create, data: {scene_id: kept, snapshot_entities: light.hall}}'));
  const restore = steps('automation', 'Restore', '{scene: scene.kept}');
  expect(await warningsOf(restore)).toEqual([]);
  const remove = { kind: 'script', ref: 'keep', delete: true };
  expect(await warningsOf(restore, remove)).toEqual(['There is no entity scene.kept.']);

  const data = '{lamps: [light.gone, light.hall], afterwards: lock.lock, picture: camera.jpg, tag: light.note}';
  const caller = steps('automation', 'Caller', `{action: script.keep, data: ${data}}`);
  expect(await warningsOf(caller)).toEqual(['There is no entity light.gone.']);
  await apply(caller);
  expect((await bridge.get('/v1/home/findings')).items).toContainEqual(
    expect.objectContaining({
      subject: 'automation.caller',
      detail: expect.stringContaining('the entity light.gone,'),
    }),
  );

  await ws({ type: 'config/entity_registry/update', entity_id: 'script.keep', new_entity_id: 'script.store' });
  expect(await warningsOf(remove)).toEqual([expect.stringMatching(/^script.keep is still named in: automations.yaml/)]);
});

test('an edit says which other items it would break', async () => {
  const write = (text: string) => writeFileSync(join(ha.config, 'automations.yaml'), text);
  const original = readFileSync(join(ha.config, 'automations.yaml'), 'utf8');
  const idless = (alias: string, step: string) => `- alias: ${alias}\n  triggers: []\n  actions: [${step}]\n`;
  const more = [
    idless('Named', '{delay: 1}'),
    idless('Same', '{action: automation.turn_on, entity_id: automation.named}'),
    idless('Same', '{condition: state, entity_id: input_select.house_mode, state: "off"}'),
  ];
  write(original + more.join(''));
  await act('automation.reload');
  expect(JSON.parse(await callTool('home_config', { kind: 'automation', query: 'Same' })).items).toMatchObject([
    { entity_id: 'automation.same' },
    { entity_id: 'automation.same_2' },
  ]);
  const stillNamed = expect.stringMatching(/^automation.named is still named in: automations.yaml/);
  expect(await warningsOf(edit('automation.named', 'Named', 'Other'))).toContainEqual(stillNamed);
  expect(await warningsOf({ kind: 'automation', ref: 'automation.named', delete: true })).toEqual([stillNamed]);
  const options = (...options: string[]) => ({
    kind: 'helper',
    entity_id: 'input_select.house_mode',
    config: { options },
  });
  expect(await warningsOf(options('home', 'away'))).toEqual(['The automation "Same" still uses the option "off".']);
  expect(await warningsOf(options('off', 'away'))).toEqual([]);

  const { id } = await propose({ kind: 'entity', entity_id: 'light.kitchen', new_entity_id: 'light.galley' });
  write(original + idless('Late', '{action: light.toggle, entity_id: light.kitchen}'));
  const { body } = await bridge.request('POST', `/v1/approvals/${id}`, { decision: 'approve' });
  expect(body.error).toMatchObject({ code: 'stale', message: expect.stringContaining('Rename light.kitchen') });
  write(original);
  await act('automation.reload');
});

test('a slip that is already there is a finding, and blocks neither another edit nor an Undo', async () => {
  const said = 'binary_sensor.front_door is never "open". Use "on".';
  expect(await findings()).toMatchObject([
    { subject: 'automation.chime', detail: said },
    { subject: 'automation.guard' },
  ]);
  expect(await warningsOf(edit('chime', 'alias: Chime', 'alias: Bell'))).toEqual([said]);
  const again = 'alias: Chime\ncondition: {condition: state, entity_id: binary_sensor.front_door, state: open}';
  expect(await ask(edit('chime', 'alias: Chime', again))).toContain('Nothing was proposed');

  const { id } = await propose(edit('chime', 'to: open', 'to: "on"'));
  await bridge.post(`/v1/approvals/${id}`, { decision: 'approve' });
  expect(await findings()).toMatchObject([{ subject: 'automation.guard' }]);
  expect((await bridge.get(`/v1/home/changes/${id}/undo`)).items).toMatchObject([{ warnings: [said] }]);
  expect(await bridge.post(`/v1/home/changes/${id}/undo`, {})).toMatchObject({ status: 'undone' });
});

test('nothing is said of a hidden entity, and no nearest value names it', async () => {
  const { label_id } = await ws({ type: 'config/label_registry/create', name: 'Unseen' });
  await ws({ type: 'config/entity_registry/update', entity_id: 'input_select.safe_word', labels: [label_id] });
  await setOptions({ access: 'change', hidden_label: label_id });
  expect(await findings()).toMatchObject([{ subject: 'automation.chime' }]);
  expect(await warningsOf(edit('guard', 'alias: Guard', 'alias: Watch'))).toEqual([]);
  const yaml = 'alias: Guess\ntriggers: {trigger: state, entity_id: input_select.safe_wort, to: x}\nactions: []';
  expect(await warningsOf({ kind: 'automation', yaml })).toEqual(['There is no entity input_select.safe_wort.']);
});
