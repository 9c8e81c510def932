// Housekeeping in the demo house, with the sample home's helpers and scripts where the samples are present.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { HomeChange, HomeReversal } from '../../bridge/src/contract/home-changes.ts';
import { addFickle, FICKLE_FILES } from '../stack/fickle.ts';
import { homeForFile } from '../stack/fixture.ts';
import { registriesIn } from './random/registries.ts';
import { read, SAMPLES, sampleHome } from './sample-home.ts';

const hasSamples = existsSync(SAMPLES);
const AUTOMATIONS = `- id: lights
  alias: Kitchen lights
  triggers: []
  actions:
    - action: light.turn_on # kitchen
      target:
        area_id: [kitchen, 'porch']
- id: count
  alias: Count
  triggers: []
  conditions: "{{ area_entities('Kitchen') | count > 0 }}"
  actions: []
- id: compare
  alias: Compare
  triggers: []
  conditions: "{{ area_name('light.kitchen') == 'Kitchen' }}"
  actions: []
- id: gate
  alias: Gate
  triggers: [{ trigger: state, entity_id: input_button.let_in }]
  actions: [{ action: script.outer }]
`;
const SCRIPTS = `outer: { sequence: [{ action: script.inner }] }
inner: { sequence: [{ action: cover.open_cover, target: { area_id: garage } }] }
dim: { sequence: [{ action: light.turn_off, target: { area_id: garage } }] }
`;
const own = ['conversation:', 'input_button: { let_in: }', 'script sample: !include sample_scripts.yaml'];
const files = { ...FICKLE_FILES, 'automations.yaml': AUTOMATIONS, 'scripts.yaml': SCRIPTS };
const home = await homeForFile(
  hasSamples
    ? sampleHome(own, { ...files, 'sample_scripts.yaml': read('whole-home/scripts.yaml') })
    : { configuration: own.join('\n'), files: { ...files, 'sample_scripts.yaml': '{}\n' } },
);
const { bridge, ha, ws, act, callTool } = home;

async function use(name: string, args: object) {
  const output = await callTool(name, args);
  expect(output).toMatch(/^\{/);
  return JSON.parse(output);
}
const refusalOf = (...changes: object[]) => callTool('home_propose', { summary: 'Tidy up', changes });
const propose = async (...changes: object[]) =>
  bridge.get<HomeChange>(`/v1/home/changes/${(await use('home_propose', { summary: 'Tidy up', changes })).proposal}`);
const approve = ({ id }: HomeChange) => bridge.post(`/v1/approvals/${id}`, { decision: 'approve' });
const preview = (way: string, { id }: HomeChange) => bridge.get<HomeReversal>(`/v1/home/changes/${id}/${way}`);
async function reverse(way: 'undo' | 'redo', change: HomeChange) {
  const { hash } = await preview(way, change);
  expect(await bridge.post(`/v1/home/changes/${change.id}/${way}`, { hash })).toMatchObject({ problem: null });
}
const found = async (search: object): Promise<{ id: string }[]> => (await use('home_search', search)).items;
const text = (file: string) => readFileSync(join(ha.config, file), 'utf8');
const picture = async () => ({
  ...(await registriesIn(home, () => true, true)),
  automations: text('automations.yaml'),
});
const say = async (words: string) => (await ws({ type: 'conversation/process', text: words })).response.response_type;

// Home Assistant stores each entity's default exposure when it first listens.
await say('Hello');

test.skipIf(!hasSamples)("a room's aliases are understood by Home Assistant's own agent, until Undo", async () => {
  const phrases = ['turn on the lights in the snug', 'turn on the reading lamp', 'turn off the lights on the top deck'];
  const understood = async () => {
    const answers = [];
    for (const phrase of [...phrases, 'turn on the bedroom light']) answers.push((await say(phrase)) === 'action_done');
    return answers;
  };
  const before = await picture();
  expect(await understood()).toEqual([false, false, false, true]);
  const change = await propose(
    { kind: 'area', ref: 'Bedroom', aliases: ['Snug'] },
    { kind: 'floor', ref: 'Upstairs', aliases: ['Top deck'] },
    { kind: 'entity', entity_id: 'light.bedroom', aliases: ['Reading lamp'] },
  );
  expect(change.items[2]?.diff).toContain('   - (its own name)\n+  - Reading lamp');
  await approve(change);
  expect(await understood()).toEqual([true, true, true, true]);
  expect(await found({ kind: 'floor', query: 'deck' })).toMatchObject([{ aliases: ['Top deck'], level: 1 }]);
  expect((await use('home_states', { entity_ids: ['light.bedroom'] })).items).toMatchObject([
    { aliases: ['Reading lamp'], exposed_to_assist: true },
  ]);
  await reverse('undo', change);
  expect([await picture(), await understood()]).toEqual([before, [false, false, false, true]]);
});

test.skipIf(!hasSamples)('dead entities are found and removed, and their users are named', async () => {
  const [alive, dead] = await addFickle(home, 'plug', 2, 1);
  const scripts = Object.keys(await ws({ type: 'get_services' }).then(({ script }) => script));
  writeFileSync(join(ha.config, 'sample_scripts.yaml'), '{}\n');
  await act('script.reload');
  await ws({ type: 'config/entity_registry/update', entity_id: dead?.entity_id, name: 'Mine', area_id: 'hall' });
  await ws({
    type: 'lovelace/config/save',
    config: { views: [{ cards: [{ type: 'tile', entity: dead?.entity_id }] }] },
  });
  const orphans = (await found({ only: 'orphaned' })).map(({ id }) => id);
  expect(orphans.length).toBeGreaterThan(10);
  expect(orphans.filter((id) => !scripts.includes(id.replace('script.', '')))).toEqual([dead?.entity_id]);
  expect(await found({ kind: 'device', only: 'orphaned' })).toMatchObject([{ id: dead?.device_id }]);
  for (const entity_id of [alive?.entity_id, 'light.garage']) {
    expect(await refusalOf({ kind: 'entity', entity_id, delete: true })).toContain('is no orphan');
  }

  const before = await picture();
  const change = await propose(
    { kind: 'device', device_id: dead?.device_id, delete: true },
    ...orphans.map((entity_id) => ({ kind: 'entity', entity_id, delete: true })),
  );
  expect(change.items.at(-1)).toMatchObject({
    title: 'Remove the orphaned device “plug1”',
    warnings: ['“plug1” is still named in: the dashboard “Overview”.'],
  });
  await approve(change);
  expect([await found({ only: 'orphaned' }), await home.stateOf(orphans[0] ?? '')]).toEqual([[], undefined]);
  await reverse('undo', change);
  expect(await picture()).toEqual(before);
  await reverse('redo', change);
  expect(await found({ kind: 'device', only: 'orphaned' })).toEqual([]);
});

test('a merge carries its users along, names the rest, and moves what is hidden without showing it', async () => {
  await home.setOptions({ access: 'change', hidden_label: 'private' });
  const coffee = { entity_id: 'switch.coffee_machine', name: 'Espresso', area_id: 'kitchen', labels: ['private'] };
  await ws({ type: 'config/entity_registry/update', ...coffee });
  const config = (area: string) => ({ views: [{ cards: [{ type: 'area', area }] }] });
  await ws({ type: 'lovelace/config/save', config: config('kitchen') });
  const before = await picture();
  const change = await propose({ kind: 'area', ref: 'Kitchen', merge_into: 'Hall' });
  const merge = change.items.at(-1);
  expect(merge).toMatchObject({
    title: 'Merge the area “Kitchen” into “Hall”',
    diff: expect.stringContaining('-  - Kitchen light'),
    sensitive: [expect.stringContaining('Front door lock')],
  });
  expect(merge?.warnings[0]).toBe('“Kitchen” is still named in: the automation “Compare”.');
  expect(JSON.stringify(change)).not.toMatch(/coffee_machine|Espresso/);
  await approve(change);
  expect(text('automations.yaml')).toBe(
    AUTOMATIONS.replace('[kitchen,', '[hall,').replace("area_entities('Kitchen')", "area_entities('hall')"),
  );
  expect(await ws({ type: 'lovelace/config' })).toEqual(config('hall'));
  expect(await ws({ type: 'config/entity_registry/get', entity_id: coffee.entity_id })).toMatchObject({
    area_id: 'hall',
  });
  expect((await preview('undo', change)).items[0]?.title).toBe('Take the area “Kitchen” out of “Hall” again');
  await reverse('undo', change);
  expect([await picture(), await ws({ type: 'lovelace/config' })]).toEqual([before, config('kitchen')]);

  for (const attempt of [
    { kind: 'label', ref: 'Private', name: 'Open' },
    { kind: 'label', ref: 'Private', delete: true },
    { kind: 'area', ref: 'Hall', labels: ['Private'] },
  ]) {
    expect(await refusalOf(attempt)).toContain('Only a person can');
  }
});

test('a rename keeps the id, and a waiting deletion goes stale when something moves in', async () => {
  const rename = await propose({ kind: 'area', ref: 'kitchen', name: "Cook's corner" });
  expect(rename.items).toMatchObject([
    { title: "Rename the area “Kitchen” to “Cook's corner”", warnings: [expect.stringContaining('“Compare”')] },
    { diff: expect.stringContaining("area_entities('kitchen')") },
  ]);
  const deletion = await propose({ kind: 'area', ref: 'Bedroom', delete: true });
  await ws({ type: 'config/entity_registry/update', entity_id: 'script.dim', area_id: 'bedroom' });
  await expect(approve(deletion)).rejects.toThrow(/stale|has changed/);
});

test('exposure is sensitive for whatever opens a door, and Alexa cannot be made to forget', async () => {
  const ids = ['lock.front_door', 'script.outer', 'input_button.let_in', 'script.dim'];
  const change = await propose(
    ...ids.map((entity_id) => ({ kind: 'entity', entity_id, exposed_to_assist: true })),
    { kind: 'entity', entity_id: 'cover.garage_door', exposed_to_assist: false },
    { kind: 'entity', entity_id: 'light.hall', exposed_to_alexa: true, hidden: true },
  );
  const [lock, door] = [[expect.stringContaining('Front door lock')], [expect.stringContaining('Garage door')]];
  expect(change.items.map(({ sensitive }) => sensitive)).toEqual([lock, door, door, [], [], []]);
  expect(change.items.flatMap(({ irreversible }) => irreversible ?? [])).toEqual([expect.stringContaining('Alexa')]);
  const rewritten = await propose(
    { kind: 'entity', entity_id: 'script.dim', exposed_to_assist: true },
    { kind: 'script', ref: 'dim', replace: [{ old: 'light.turn_off', new: 'cover.open_cover' }] },
  );
  expect(rewritten.items[0]?.sensitive).toEqual(door);
  const before = await picture();
  await approve(change);
  expect(await found({ only: 'exposed_to_assist', domain: 'lock' })).toContainEqual(
    expect.objectContaining({ id: ids[0] }),
  );
  expect(await found({ only: 'hidden', domain: 'light' })).toMatchObject([{ id: 'light.hall', hidden: true }]);
  expect((await preview('undo', change)).items[1]).toMatchObject({ sensitive: door });
  await reverse('undo', change);
  expect(await picture()).toEqual(before);
});

test('categories are made and read, and a slip says how to put it right', async () => {
  await approve(await propose({ kind: 'entity', entity_id: 'script.dim', category: 'Lighting' }));
  expect(await found({ kind: 'category' })).toMatchObject([{ name: 'Lighting', scope: 'script' }]);
  expect(await found({ category: 'lighting' })).toMatchObject([{ id: 'script.dim', category: 'Lighting' }]);
  const toPorch = { kind: 'entity', entity_id: 'script.dim', area: 'Porch' };
  for (const [words, ...changes] of [
    ['Use merge_into', { kind: 'area', ref: 'Porch', name: 'hall' }],
    ['give it as name', { kind: 'area', ref: 'Porch', merge_into: 'Stoop' }],
    ['nothing can be put in it', { kind: 'area', ref: 'Porch', delete: true }, toPorch],
    ['has a category', { kind: 'entity', entity_id: 'light.hall', category: 'Lighting' }],
  ] as const) {
    expect(await refusalOf(...changes)).toContain(words);
  }
});

test('200 changes take one approval, are folded on the card, and are undone exactly', {
  timeout: 240_000,
}, async () => {
  const things = await addFickle(home, 'many', 200, 100);
  await say('Hello');
  const before = await picture();
  const change = await propose(
    ...things.slice(0, 100).map(({ entity_id }, at) => ({ kind: 'entity', entity_id, aliases: [`Gauge ${at}`] })),
    ...things.slice(100).map(({ device_id }) => ({ kind: 'device', device_id, delete: true })),
  );
  const { digest } = await bridge.get(`/v1/home/changes/${change.id}`);
  expect(digest.groups).toContainEqual(expect.objectContaining({ edits: ['Remove the device'], named: true }));
  await approve(change);
  expect(Object.keys((await picture()).devices)).toHaveLength(Object.keys(before.devices).length - 100);
  await reverse('undo', change);
  expect(await picture()).toEqual(before);
});
