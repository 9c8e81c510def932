// Undo and redo against Home Assistant's own view of the home. SEEDS=1-50 tries more random homes.
import { cpSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import type { HomeChange, HomeReversal } from '../../bridge/src/contract/home-changes.ts';
import { Dice } from '../faults/dice.ts';
import { FICKLE_FILES } from '../stack/fickle.ts';
import { homeForFile } from '../stack/fixture.ts';
import { GADGET_FILES } from '../stack/gadget.ts';
import { randomDashboards } from './random/dashboards.ts';
import { randomFiles } from './random/files.ts';
import {
  automation,
  CONFIGURATION,
  randomChanges,
  randomHome,
  randomNewcomer,
  script,
  type Thing,
} from './random/home.ts';
import { entitiesIn, pictureOf } from './random/picture.ts';
import { randomHousekeeping } from './random/registries.ts';
import { randomSettings } from './random/settings.ts';

const SAMPLE = join(import.meta.dirname, '../../../shared/samples/whole-home/automations');
const [FIRST = 1, LAST = FIRST] = (process.env.SEEDS ?? '1-2').split('-').map(Number);
const SEEDS = Array.from({ length: LAST - FIRST + 1 }, (_, at) => FIRST + at);
const RELOADED = ['automation', 'script', 'scene', 'template', 'input_boolean'];

const home = await homeForFile({
  files: {
    ...FICKLE_FILES,
    ...GADGET_FILES,
    'configuration.yaml': CONFIGURATION,
    ...Object.fromEntries(randomHome(new Dice('start'), 'start').files),
  },
});
const { bridge, ha, ws, act, callTool, linked } = home;

const write = (path: string, text: string) => writeFileSync(join(ha.config, path), text);
const expose = (entityId: string) =>
  ws({ type: 'homeassistant/expose_entity', assistants: ['cloud.alexa'], entity_ids: [entityId], should_expose: true });

async function use(name: string, args: object) {
  const output = await callTool(name, args);
  expect(output).toMatch(/^\{/);
  return JSON.parse(output);
}

/** Twins are listed in the order in which they were numbered. */
async function refOf({ kind, mark, entityId }: Thing): Promise<string> {
  const [, twins, number = 1] = /\.(\w+twin)(?:_(\d+))?$/.exec(entityId) ?? [];
  if (!twins && kind !== 'template') return entityId;
  return (await use('home_config', { kind, query: twins ?? mark })).items[Number(number) - 1].id;
}

const propose = async (...changes: object[]): Promise<string> =>
  (await use('home_propose', { summary: 'A change', changes })).proposal;
const approve = (id: string) => bridge.post(`/v1/approvals/${id}`, { decision: 'approve' });
const preview = (way: string, id: string, query = '') =>
  bridge.get<HomeReversal>(`/v1/home/changes/${id}/${way}${query}`);
const reverse = async (way: 'undo' | 'redo', id: string) =>
  bridge.post(`/v1/home/changes/${id}/${way}`, { hash: (await preview(way, id)).hash });

/** An edit and all that needs it, unless that is every edit. */
async function someToLeaveOut(dice: Dice, id: string): Promise<number[]> {
  const edits = (await bridge.get<HomeChange>(`/v1/home/changes/${id}`)).items.filter(({ kind }) => kind !== 'call');
  const leftOut = new Set([dice.below(edits.length)]);
  for (const place of leftOut)
    for (const [at, { needs }] of edits.entries()) if (needs?.includes(place)) leftOut.add(at);
  return leftOut.size < edits.length ? [...leftOut] : [];
}

async function saveInEditor(kind: string, id: string, config: object) {
  const request = {
    method: 'POST',
    headers: { authorization: `Bearer ${ha.adminToken}` },
    body: JSON.stringify(config),
  };
  expect((await fetch(`${ha.url}/api/config/${kind}/config/${id}`, request)).status).toBe(200);
}

/** What a householder does to an entity over the years. */
async function personalise(dice: Dice, { entityId: entity_id, hasId, isFragile }: Thing) {
  const domain = entity_id.split('.')[0];
  if (domain === 'automation' && dice.below(2)) await act('automation.turn_off', { entity_id });
  if (domain === 'input_boolean' && dice.below(2)) await act('input_boolean.turn_on', { entity_id });
  if (domain === 'counter') await act('counter.set_value', { entity_id, value: dice.below(9) });
  if ((!isFragile || entity_id.includes('twin')) && dice.below(2)) await expose(entity_id);
  if (!hasId || dice.below(2)) return;
  await ws({
    type: 'config/entity_registry/update',
    entity_id,
    area_id: 'kitchen',
    labels: ['mine'],
    icon: 'mdi:star',
  });
}

await ws({ type: 'config/label_registry/create', name: 'Mine' });

test.for(SEEDS)(
  'random home %i is as it was after Undo, and as it became after redo',
  { timeout: 300_000 },
  async (seed) => {
    const [dice, tag] = [new Dice(`home ${seed}`), `s${seed}t`];
    const { things, files, counters } = randomHome(dice, tag);
    for (const [path, text] of files) write(path, text);
    const packages = randomFiles(dice.for('files'), ha.config, tag);
    for (const domain of RELOADED) await act(`${domain}.reload`);
    for (const name of counters) await ws({ type: 'counter/create', name });
    const live = async () => Object.keys(await entitiesIn(home, (id) => id.includes(tag))).sort();
    await expect.poll(live).toEqual([...things.map(({ entityId }) => entityId), ...packages.entityIds].sort());
    for (const entity_id of packages.entityIds) await act(`${entity_id.split('.')[0]}.toggle`, { entity_id });
    for (const thing of things) await personalise(dice, thing);
    const nextHousekeeping = await randomHousekeeping(dice.for('housekeeping'), home, tag);
    const nextDashboards = await randomDashboards(dice.for('dashboards'), home, tag);
    const nextSettings = await randomSettings(dice.for('settings'), home, tag);

    const saved = new Map<string, string>();
    async function somebodySaves() {
      const [kind, make] = dice.pick([
        ['automation', automation],
        ['script', script],
      ] as const);
      const [id, description] = [`theirs_${seed}_${kind}_${dice.below(2)}`, `Version ${dice.below(1e6)}`];
      saved.set(id, description);
      await saveInEditor(kind, id, { ...make(id, id), description });
    }
    async function picture() {
      const { items, ...rest } = await pictureOf(
        home,
        tag,
        files.map(([path]) => path),
      );
      const theirs = items.filter(({ alias }) => saved.has(alias));
      expect(new Map(theirs.map(({ alias, description }) => [alias, description]))).toEqual(saved);
      return { items: new Set(items.filter((item) => !theirs.includes(item))), ...rest };
    }
    // A restart takes long, so every other home has one.
    const restartAt = seed % 2 ? dice.below(6) : -1;
    let steps = 0;
    /** Something else happens first, and somebody may save while the Bridge writes. */
    async function amidOthers(work: () => Promise<unknown>) {
      if (dice.below(2)) await somebodySaves();
      if (dice.below(2)) await act(`${dice.pick(RELOADED)}.reload`);
      if (steps++ === restartAt) await ha.restart().then(linked);
      await Promise.all([work(), dice.below(2) && somebodySaves()]);
    }

    const tally = `counter.${(await ws({ type: 'counter/create', name: `Calls ${seed}` })).id}`;
    const [chosen, pictures, ids] = [dice.shuffled(things), [await picture()], [] as string[]];
    /** Deleted, renamed or moved on purpose. All the others stay who they were. */
    const altered = new Set<Thing>();
    for (const round of [0, 1]) {
      const changes = [
        randomNewcomer(dice, `${tag}new${round}`),
        ...nextSettings(),
        ...nextHousekeeping(),
        ...packages.next(),
      ];
      changes.push(...nextDashboards());
      for (const thing of chosen.splice(0, 3 + dice.below(6))) {
        const asked = randomChanges(dice, thing, await refOf(thing));
        if (/delete|anew|"entity"/.test(JSON.stringify(asked))) altered.add(thing);
        changes.push(...asked);
      }
      const id = await propose(...changes, { kind: 'call', action: 'counter.increment', target: { entity_id: tally } });
      const leave_out = await someToLeaveOut(new Dice(`leaving ${seed} ${round}`), id);
      await amidOthers(() => bridge.post(`/v1/approvals/${id}`, { decision: 'approve', leave_out }));
      ids.push(id);
      const [earlier, applied] = [pictures.at(-1), await picture()];
      pictures.push(applied);
      for (const { entityId } of things.filter((thing) => !altered.has(thing))) {
        const { state, ...identity } = earlier?.entities[entityId] ?? {};
        // A template's state is part of what is edited.
        const expected = entityId.startsWith('sensor.') ? identity : { state, ...identity };
        expect(applied.entities[entityId], entityId).toMatchObject(expected);
      }
    }
    for (const [way, round] of [
      ['undo', 1],
      ['undo', 0],
      ['redo', 0],
      ['redo', 1],
    ] as const) {
      await amidOthers(() => reverse(way, ids[round] ?? ''));
      await expect
        .poll(picture, { timeout: 5000, message: `${way} ${round}` })
        .toEqual(pictures[way === 'undo' ? round : round + 1]);
    }
    expect((await home.stateOf(tally))?.state, 'each call ran once').toBe('2');
  },
);

test('an Undo is reviewed and bound to what was shown, and a redo returns the edit that it discarded', async () => {
  const unlock = { actions: [{ action: 'lock.unlock', target: { entity_id: 'lock.front_door' } }] };
  const config = (description: string) => ({ id: 'guests', ...automation('Guests', 'guests'), ...unlock, description });
  const save = (description: string) => saveInEditor('automation', 'guests', config(description));
  const text = () => readFileSync(join(ha.config, 'automations.yaml'), 'utf8');
  await save('Ours');
  const id = await propose({ kind: 'automation', ref: 'guests', replace: [{ old: 'lock.unlock', new: 'lock.lock' }] });
  await approve(id);
  const shown = await preview('undo', id);
  expect(shown).toMatchObject({ edited: [], items: [{ diff: expect.stringMatching(/^\+.*lock\.unlock/m) }] });
  expect(shown.items[0]?.sensitive.join()).toMatch(/lock/i);

  await save('Theirs');
  expect(await preview('undo', id)).toMatchObject({ edited: ['Edit the automation “Guests”'], items: [] });
  const discard = (hash: string) =>
    bridge.request('POST', `/v1/home/changes/${id}/undo`, { later_edits: 'discard', hash });
  expect((await discard(shown.hash)).body.error.code).toBe('approval_mismatch');
  expect((await discard((await preview('undo', id, '?later_edits=discard')).hash)).body.status).toBe('undone');
  expect(text()).toContain('description: Ours');
  expect(await reverse('redo', id)).toMatchObject({ status: 'applied', problem: null });
  expect(text()).toContain('description: Theirs');
  await reverse('undo', id);
  expect(text()).toContain('description: Ours');
});

test('the Undo of a rename lists what has taken up the new id since', async () => {
  const user = (mark: string, entity_id: string) =>
    saveInEditor('automation', mark, {
      ...automation(mark, mark),
      actions: [{ action: 'light.toggle', target: { entity_id } }],
    });
  await user('early', 'light.porch');
  const rename = { kind: 'entity', entity_id: 'light.porch', new_entity_id: 'light.stoop' };
  const id = await propose(rename);
  await approve(id);
  expect((await preview('undo', id)).items.flatMap(({ warnings }) => warnings)).toEqual([]);
  await user('late', 'light.stoop');
  expect((await preview('undo', id)).items).toMatchObject([
    { title: 'Edit the automation “early”', warnings: [] },
    {
      title: 'Rename light.stoop to light.porch',
      warnings: [expect.stringMatching(/^Change light.stoop by hand in: automations.yaml, line \d+\.$/)],
    },
  ]);
});

test('namesakes that were reordered are still edited as the entities that they are', async () => {
  const file = join(ha.config, 'automations.yaml');
  const original = readFileSync(file, 'utf8');
  const pair = (event: string) => `- alias: Pair\n  triggers: []\n  actions: [{ event: ${event} }]\n`;
  for (const text of [pair('first') + pair('second'), pair('second') + pair('first')]) {
    write('automations.yaml', text);
    await act('automation.reload');
  }
  await act('automation.turn_off', { entity_id: 'automation.pair' });
  expect((await use('home_config', { kind: 'automation', query: 'Pair' })).items).toMatchObject([
    { entity_id: 'automation.pair_2' },
    { entity_id: 'automation.pair' },
  ]);
  await approve(
    await propose({ kind: 'automation', ref: 'automation.pair', replace: [{ old: 'first', new: 'third' }] }),
  );
  expect(readFileSync(file, 'utf8')).toBe(pair('second') + pair('third'));
  expect(await ws({ type: 'automation/config', entity_id: 'automation.pair' })).toMatchObject({
    config: { actions: [{ event: 'third' }] },
  });
  expect([(await home.stateOf('automation.pair'))?.state, (await home.stateOf('automation.pair_2'))?.state]).toEqual([
    'off',
    'on',
  ]);
  write('automations.yaml', original);
  await act('automation.reload');
});

test('a waiting rename goes stale when a card or a helper comes to use the old id', async () => {
  const save = (...cards: object[]) => ws({ type: 'lovelace/config/save', config: { views: [{ cards }] } });
  const helper = { name: 'Lit', template_type: 'sensor', state: "{{ states('light.hall') }}" };
  await save();
  for (const comeToUse of [
    () => save({ type: 'tile', entity: 'light.hall' }),
    async () => approve(await propose({ kind: 'helper', domain: 'template', config: helper })),
  ]) {
    const id = await propose({ kind: 'entity', entity_id: 'light.hall', new_entity_id: 'light.lobby' });
    await comeToUse();
    const { body } = await bridge.request('POST', `/v1/approvals/${id}`, { decision: 'approve' });
    expect(body.error).toMatchObject({ code: 'stale', message: expect.stringContaining('(Rename light.hall') });
  }
});

test('an Undo warns that an old entity id has been taken', async () => {
  const warnings = async (id: string) => (await preview('undo', id)).items.flatMap((item) => item.warnings);
  for (const key of ['moved', 'dropped', 'one', 'two']) {
    await saveInEditor('script', key, script(key, key));
    await expect.poll(() => home.stateOf(`script.${key}`)).toBeDefined();
  }
  const id = await propose(
    { kind: 'entity', entity_id: 'script.moved', new_entity_id: 'script.away' },
    { kind: 'script', ref: 'dropped', delete: true },
  );
  await approve(id);
  expect(await warnings(id)).toEqual([]);
  await ws({ type: 'config/entity_registry/update', entity_id: 'script.one', new_entity_id: 'script.moved' });
  await ws({ type: 'config/entity_registry/update', entity_id: 'script.two', new_entity_id: 'script.dropped' });
  expect((await warnings(id)).sort()).toEqual([
    'Another entity has taken script.dropped since, so this gets another id.',
    'Another entity has taken script.moved since, so this will fail. Give that one another id first.',
  ]);
});

test('discarding later edits brings back an item that was deleted since', async () => {
  await saveInEditor('automation', 'lost', { ...automation('Lost', 'lost'), description: 'Before' });
  const id = await propose({ kind: 'automation', ref: 'lost', replace: [{ old: 'Before', new: 'After' }] });
  await approve(id);
  const headers = { authorization: `Bearer ${ha.adminToken}` };
  await fetch(`${ha.url}/api/config/automation/config/lost`, { method: 'DELETE', headers });
  const { hash, items } = await preview('undo', id, '?later_edits=discard');
  expect(items).toMatchObject([{ title: 'Add the automation “Lost”' }]);
  const undone = await bridge.post(`/v1/home/changes/${id}/undo`, { later_edits: 'discard', hash });
  expect(undone).toMatchObject({ status: 'undone', problem: null });
  expect(await ws({ type: 'automation/config', entity_id: 'automation.lost' })).toMatchObject({
    config: { id: 'lost', description: 'Before' },
  });
  expect(await reverse('redo', id)).toMatchObject({ status: 'applied', problem: null });
  expect(readFileSync(join(ha.config, 'automations.yaml'), 'utf8')).not.toContain('Lost');
});

test('a batch that deletes an entity cannot also change its settings', async () => {
  await saveInEditor('script', 'doomed', script('Doomed', 'doomed'));
  await expect.poll(() => home.stateOf('script.doomed')).toBeDefined();
  const changes = [
    { kind: 'script', ref: 'doomed', delete: true },
    { kind: 'entity', entity_id: 'script.doomed', name: 'Gone' },
  ];
  expect(await callTool('home_propose', { summary: 'Both', changes })).toContain('One change deletes script.doomed');
});

test.skipIf(!existsSync(SAMPLE))(
  "a real home's automations keep who they are while all of them gain and lose ids",
  { timeout: 300_000 },
  async () => {
    const folder = join(ha.config, 'split');
    rmSync(folder, { recursive: true });
    cpSync(SAMPLE, folder, { recursive: true });
    write('automations.yaml', '[]\n');
    const texts = () => readdirSync(folder).map((name) => readFileSync(join(folder, name), 'utf8'));
    const secrets = new Set(texts().flatMap((text) => [...text.matchAll(/!secret (\w+)/g)].map(([, name]) => name)));
    write('secrets.yaml', [...secrets].map((name) => `${name}: made-up-${name}\n`).join(''));
    await act('automation.reload');
    const entities = () => entitiesIn(home, (id) => id.startsWith('automation.'));
    const on = Object.entries(await entities())
      .filter(([, { state }]) => state === 'on')
      .map(([id]) => id);
    const resetting = on.filter((id) => /^automation\.(?:lovelace|doorbell)/.test(id));
    await act('automation.turn_off', { entity_id: [...on.slice(0, 3), ...resetting] });
    await expose(on[4] ?? '');
    const [before, original] = [await entities(), texts()];

    const aliases = original.flatMap((text) => text.match(/(?<=^- )alias: .*/gm) ?? []);
    const states = await ws<{ entity_id: string; attributes: { friendly_name: string } }[]>({ type: 'get_states' });
    const changes = on.map((ref, at) => {
      const name = states.find(({ entity_id }) => entity_id === ref)?.attributes.friendly_name;
      const old = aliases.find((line) => parse(line).alias === name);
      return { kind: 'automation', ref, replace: [{ old, new: `id: given_${at}\n${old}` }] };
    });
    expect(changes.length).toBeGreaterThan(100);
    const id = await propose(...changes);
    await approve(id);
    expect(await entities()).toEqual(before);
    expect(await reverse('undo', id)).toMatchObject({ status: 'undone', problem: null });
    expect([await entities(), texts()]).toEqual([before, original]);
    expect(await reverse('redo', id)).toMatchObject({ status: 'applied', problem: null });
    expect(await entities()).toEqual(before);
  },
);

test('Undo puts back the values that a change clamped, and the card names a count that it cannot', async () => {
  const path = 'packages/limits.yaml';
  const text =
    'input_number:\n  filed: {min: 0, max: 99}\n  written: {min: 0, max: 98}\ncounter:\n  laps: {maximum: 97}\n';
  const config = { name: 'Stored', min: 0, max: 99 };
  await approve(await propose({ kind: 'file', path, text }, { kind: 'helper', domain: 'input_number', config }));
  const lower = (entity_id: string) => ({ kind: 'helper', entity_id, config: { max: 9 } });
  const inFile = (old: string) => ({ kind: 'file', path, replace: [{ old, new: '9' }] });
  const changes = {
    'input_number.stored': lower('input_number.stored'),
    'input_number.written': lower('input_number.written'),
    'input_number.filed': inFile('99'),
  };
  for (const [entity_id, change] of Object.entries(changes)) {
    const value = async () => (await entitiesIn(home, (id) => id === entity_id))[entity_id]?.state;
    await act('input_number.set_value', { entity_id, value: 42 });
    const id = await propose(change);
    await approve(id);
    for (const way of ['undo', 'redo', 'undo'] as const) {
      expect(await value()).toBe(way === 'undo' ? '9.0' : '42.0');
      await reverse(way, id);
    }
    expect(await value()).toBe('42.0');
  }
  const { items } = await bridge.get<HomeChange>(`/v1/home/changes/${await propose(inFile('97'))}`);
  expect(items[0]?.irreversible).toContain('the count of “laps”');
}, 120_000);
