// Dashboards, against what Home Assistant itself lists and serves. With the samples, the home is the sample home.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, onTestFinished, test } from 'vitest';
import type { HomeChange, HomeReversal } from '../../bridge/src/contract/home-changes.ts';
import type { Finding } from '../../bridge/src/contract/home-insight.ts';
import type { ChangedViews } from '../../bridge/src/contract/home-views.ts';
import { homeForFile } from '../stack/fixture.ts';
import { dashboardsIn } from './random/dashboards.ts';
import { furnish, load, read, SAMPLES, sampleHome } from './sample-home.ts';

const HAS_SAMPLES = existsSync(SAMPLES);
const IN_YAML = `homeassistant:
  packages: !include_dir_named packages
lovelace:
  dashboards:
    shed-yaml: { mode: yaml, title: Shed, filename: shed.yaml }`;
const FILES = {
  'packages/none.yaml': '{}\n',
  'shed.yaml': 'views:\n  - title: Tools\n    cards:\n      - type: clock\n  - !include shed/bench.yaml\n',
  'shed/bench.yaml': 'title: Bench\ncards:\n  - type: tile\n    entity: light.bed_light\n',
};

const home = await homeForFile(
  HAS_SAMPLES ? sampleHome([IN_YAML], FILES) : { configuration: `demo:\n${IN_YAML}`, files: FILES },
);
const { bridge, ha, ws, callTool, setOptions } = home;

const tile = (entity: string) => ({ type: 'tile', entity });
const [BED, KITCHEN, CEILING] = ['bed_light', 'kitchen_lights', 'ceiling_lights'].map((name) => tile(`light.${name}`));
const camera = (token: string) => ({ type: 'iframe', url: `http://cam.local/?token=${token}` });
const [FRONT, BACK] = [camera('abcdef123456'), camera('654321fedcba')];
const WALL = { kind: 'dashboard', dashboard: 'wall-tablet' };
const whole = (...views: object[]) => ({ ...WALL, path: '', config: { views } });

const ask = (...changes: object[]) => callTool('home_propose', { summary: 'A change', changes });
const look = async (args: object) => JSON.parse(await callTool('home_config', args));
const viewsOf = ({ id }: HomeChange) => bridge.get<ChangedViews>(`/v1/home/changes/${id}/views`);
const served = (url_path = 'wall-tablet') => ws({ type: 'lovelace/config', url_path });
const approve = ({ id }: HomeChange) => bridge.post(`/v1/approvals/${id}`, { decision: 'approve' });
const findings = async () =>
  (await bridge.get<{ items: Finding[] }>('/v1/home/findings')).items.filter(({ subject }) => subject.includes('/'));

async function propose(...changes: object[]): Promise<HomeChange> {
  const output = await ask(...changes);
  expect(output).toContain('waiting for approval');
  return bridge.get(`/v1/home/changes/${JSON.parse(output).proposal}`);
}

async function wall(...views: object[]) {
  const settings = { title: 'Wall', icon: 'mdi:tablet', require_admin: true };
  await ws({ type: 'lovelace/dashboards/create', url_path: 'wall-tablet', ...settings });
  await ws({ type: 'lovelace/config/save', url_path: 'wall-tablet', config: { views } });
}

/** Approves once, and proves that Undo and redo are exact. The change stays in place. */
async function thereAndBack(change: HomeChange) {
  const before = await dashboardsIn(home);
  await approve(change);
  const after = await dashboardsIn(home);
  expect(after).not.toEqual(before);
  for (const [way, expected] of Object.entries({ undo: before, redo: after })) {
    const { hash, ...shown } = await bridge.get<HomeReversal>(`/v1/home/changes/${change.id}/${way}`);
    expect(JSON.stringify([shown, change, await viewsOf(change)])).not.toMatch(/abcdef123456|654321fedcba/);
    await bridge.post(`/v1/home/changes/${change.id}/${way}`, { hash });
    expect(await dashboardsIn(home)).toEqual(expected);
  }
}

async function install(name: string, script: string) {
  mkdirSync(join(ha.config, 'www'), { recursive: true });
  writeFileSync(join(ha.config, 'www', name), script);
  await ws({ type: 'lovelace/resources/create', res_type: 'module', url: `/local/${name}` });
}

afterEach(async () => {
  for (const { id } of await ws({ type: 'lovelace/dashboards/list' })) {
    if (id) await ws({ type: 'lovelace/dashboards/delete', dashboard_id: id });
  }
  for (const { id } of await ws({ type: 'lovelace/resources/list' })) {
    await ws({ type: 'lovelace/resources/delete', resource_id: id });
  }
  await ws({ type: 'frontend/set_system_data', key: 'core', value: {} });
});

describe('a whole dashboard', () => {
  test('is replaced around its secrets, and keeps the settings that are left out', async () => {
    await wall({ path: 'front', cards: [FRONT, BED] }, { path: 'back', cards: [BACK] });
    const masked = (await look({ kind: 'dashboard', id: 'wall-tablet/0' })).parts.items[0].card;
    expect(await ask(whole({ cards: [{ ...masked, title: 'Door' }] }))).toContain('views/0/cards/0/url holds a mask');

    const views = (front: object, back: object) => [
      { path: 'back', cards: [KITCHEN, back] },
      { path: 'front', cards: [front] },
    ];
    const change = await propose({ ...whole(...views(masked, masked)), require_admin: false });
    expect(change.items).toMatchObject([
      { title: 'Edit the dashboard “Wall”', warnings: [], sensitive: [expect.stringContaining('administrators')] },
    ]);
    await thereAndBack(change);
    expect(await served()).toEqual({ views: views(FRONT, BACK) });
    expect(await look({ kind: 'dashboard', id: 'wall-tablet' })).toMatchObject({ name: 'Wall', icon: 'mdi:tablet' });
  });

  test('is deleted, and comes back', async () => {
    await wall({ cards: [FRONT] });
    const change = await propose({ ...WALL, path: '', delete: true });
    expect(change.items).toMatchObject([
      { title: 'Delete the dashboard “Wall”', warnings: [expect.stringContaining('a secret')] },
    ]);
    await thereAndBack(change);
    expect(await ws({ type: 'get_panels' })).not.toHaveProperty('wall-tablet');
  });

  test('that Home Assistant generates is taken over, and the card says what is lost', async () => {
    expect((await look({ kind: 'dashboard', id: 'lovelace' })).note).toContain('cannot be read');
    expect(await ask({ kind: 'dashboard', path: 'views/0/cards', config: BED })).toContain('take this one over');
    const change = await propose({ kind: 'dashboard', path: '', config: { views: [{ cards: [BED] }] } });
    expect(change.items[0]).toMatchObject({
      title: 'Take over the dashboard “Overview”',
      warnings: [expect.stringContaining('could not see or copy'), expect.stringContaining('becomes the default')],
    });
    await thereAndBack(change);
    expect(await ws({ type: 'lovelace/config' })).toEqual({ views: [{ cards: [BED] }] });
  });

  test('that was edited since is undone only on request, and redo returns the edit', async () => {
    const change = await propose(whole({ cards: [BED] }));
    await approve(change);
    await ws({ type: 'lovelace/config/save', url_path: 'wall-tablet', config: { views: [{ cards: [FRONT] }] } });
    const path = `/v1/home/changes/${change.id}`;
    expect((await bridge.request('POST', `${path}/undo`, {})).body.error.code).toBe('edited_since');
    const { hash } = await bridge.get(`${path}/undo?later_edits=discard`);
    await bridge.post(`${path}/undo`, { later_edits: 'discard', hash });
    expect(await ws({ type: 'get_panels' })).not.toHaveProperty('wall-tablet');
    await bridge.post(`${path}/redo`, {});
    expect(await served()).toEqual({ views: [{ cards: [FRONT] }] });
  });

  test.for([
    [{ dashboard: 'Phone' }, 'such as phone-dashboard'],
    [{ dashboard: 'home' }, 'leave out dashboard'],
    [{ config: { cards: [] } }, 'needs a list of views'],
    [{ config: undefined, delete: true }, 'There is no dashboard wall-tablet'],
    [{ icon: 'phone' }, 'prefix:name'],
    [{ dashboard: 'shed-yaml' }, '{kind: "file", path: "shed.yaml", replace'],
  ] as const)('is refused with %j', async ([fields, answer]) => {
    expect(await ask({ ...whole({ cards: [BED] }), ...fields })).toContain(answer);
  });
});

test('cards move within and between views and sections, beside other edits and a rename', async () => {
  const sections = (first: unknown[], second: unknown[]) => ({
    title: 'Rooms',
    type: 'sections',
    sections: [first, second].map((cards) => ({ type: 'grid', cards })),
  });
  await wall({ title: 'Doors', cards: [FRONT, BACK, BED] }, sections([KITCHEN], [CEILING]));
  const move = (path: string, move_to: string) => ({ ...WALL, path, move_to });
  expect(await ask(move('views/0/cards/0', 'views/1/cards'))).toContain('shows only sections');
  expect(await ask(move('views/0/cards/0', 'views/0/cards/0/cards'))).toContain('into itself');

  const one = await propose(move('views/0/cards/1', 'views/0/cards/0'));
  expect(one.titles).toEqual(['Move a card in the dashboard “Wall”']);
  await thereAndBack(one);
  expect((await served()).views[0].cards).toEqual([BACK, FRONT, BED]);

  const several = await propose(
    move('views/0/cards/1', 'views/1/sections/1/cards/0'),
    move('views/1/sections/0/cards/0', 'views/1/sections/1/cards'),
    { ...WALL, path: 'views/1/sections/0/cards', config: { type: 'clock' } },
    { ...WALL, path: '', title: 'Hall' },
    { kind: 'entity', entity_id: 'light.bed_light', new_entity_id: 'light.bed' },
  );
  expect((await viewsOf(several)).items.map(({ title }) => title)).toEqual(['Doors', 'Rooms']);
  await thereAndBack(several);
  expect((await served()).views).toEqual([
    { title: 'Doors', cards: [BACK, tile('light.bed')] },
    sections([{ type: 'clock' }], [FRONT, CEILING, KITCHEN]),
  ]);
  expect((await ws({ type: 'get_panels' }))['wall-tablet'].title).toBe('Hall');
  await bridge.post(`/v1/home/changes/${several.id}/undo`, {});
});

test('JavaScript is refused on every route, while the person’s own follows a rename, goes and comes back', async () => {
  await install('button.js', "customElements.define('button-card', Button);");
  const button = (code: string) => ({ type: 'custom:button-card', name: `[[[ return ${code} ]]]` });
  const own = button("states['light.ceiling_lights'].state");
  await wall({ cards: [own, { type: 'iframe', url: 'https://radar.example' }] });
  const other = button('hass.auth.data');
  const add = { ...WALL, path: 'views/0/cards', config: other };
  const move = { ...WALL, path: 'views/0/cards/0', move_to: 'views/0/cards' };
  for (const changes of [[add], [{ ...add, path: 'views/0/cards/0' }], [add, move], [whole({ cards: [other] })]]) {
    expect(await ask(...changes)).toContain('holds JavaScript');
  }
  const removals = [0, 1].map((at) => ({ ...WALL, path: `views/0/cards/${at}`, delete: true }));
  const rename = { kind: 'entity', entity_id: 'light.ceiling_lights', new_entity_id: 'light.ceiling' };
  for (const changes of [removals, [move], [rename]]) {
    const change = await propose(...changes);
    await thereAndBack(change);
    await bridge.post(`/v1/home/changes/${change.id}/undo`, {});
  }
});

test('a move and a merge can each be left out, and a save in between stops the move', async () => {
  const areas = async () => (await ws({ type: 'config/area_registry/list' })).map(({ name }: { name: string }) => name);
  const { area_id: nook } = await ws({ type: 'config/area_registry/create', name: 'Nook' });
  const { area_id: den } = await ws({ type: 'config/area_registry/create', name: 'Den' });
  const area = (id: string) => ({ type: 'area', area: id });
  await wall({ cards: [area(nook), FRONT] });
  const move = { ...WALL, path: 'views/0/cards/0', move_to: 'views/0/cards' };
  const merge = { kind: 'area', ref: nook, merge_into: den };
  const alias = { kind: 'entity', entity_id: 'light.kitchen_lights', aliases: ['Cooker'] };
  const without = async (title: RegExp, ...changes: object[]) => {
    const { id, items } = await propose(...changes);
    const leave_out = items.flatMap((item, at) => (title.test(item.title) ? at : []));
    expect(leave_out).toHaveLength(1);
    const { body } = await bridge.request('POST', `/v1/approvals/${id}`, { decision: 'approve', leave_out });
    const outcome = {
      refused: !!body?.error,
      cards: (await served()).views[0].cards,
      nook: (await areas()).includes('Nook'),
    };
    if (outcome.refused) await bridge.post(`/v1/approvals/${id}`, { decision: 'deny' });
    else await bridge.post(`/v1/home/changes/${id}/undo`, {});
    return outcome;
  };
  const untouched = { cards: [area(nook), FRONT], nook: true };
  expect(await without(/^Move/, move, alias)).toEqual({ ...untouched, refused: false });
  expect(await without(/aliases/, move, merge, alias)).toEqual({
    cards: [FRONT, area(den)],
    nook: false,
    refused: false,
  });
  // The move's step also carries the merge into the card, so neither goes alone.
  expect(await without(/^Merge/, move, merge, alias)).toEqual({ ...untouched, refused: true });
  expect(await without(/dashboard/, move, merge, alias)).toEqual({ ...untouched, refused: true });

  const { id } = await propose(move);
  await ws({ type: 'lovelace/config/save', url_path: 'wall-tablet', config: { views: [{ cards: [BED, FRONT] }] } });
  await bridge.request('POST', `/v1/approvals/${id}`, { decision: 'approve' });
  expect((await served()).views[0].cards).toEqual([BED, FRONT]);
});

describe('review', () => {
  test('sends back every type that the frontend lacks, with the nearest', async () => {
    const cards = [
      { type: 'vertical-stack', cards: [{ type: 'guage', entity: 'sensor.outside_temperature' }] },
      { ...BED, features: [{ type: 'brightness' }] },
      { type: 'entities', entities: ['light.bed_light', { type: 'divder' }] },
      { type: 'custom:mushroom-light-card' },
    ];
    const answer = await ask(whole({ type: 'masonary', badges: [{ type: 'entitty' }], cards }));
    expect([...answer.matchAll(/no ([\w ]+) type .*nearest is ([\w-]+)/g)].map((match) => match.slice(1))).toEqual([
      ['view', 'masonry'],
      ['card', 'gauge'],
      ['card feature', 'light-brightness'],
      ['row', 'divider'],
      ['badge', 'entity'],
    ]);
    expect(answer).toContain('"custom:mushroom-light-card" is not installed');
  });

  test('knows custom cards and the entities of the same proposal, and warns of the rest', async () => {
    await install('dial.js', "customElements.define('dial-card', Dial);");
    const { items } = await look({ kind: 'card_type' });
    expect(items).toContainEqual({ id: 'card', types: expect.arrayContaining(['tile', 'map']) });
    expect(items.at(-1)).toMatchObject({ id: '/local/dial.js', types: ['custom:dial-card'] });

    const cards = [
      { type: 'custom:dial-card' },
      { type: 'custom:dail-card' },
      tile('timer.tea'),
      tile('light.bed_ligt'),
    ];
    const change = await propose(whole({ badges: ['sensor.nowhere'], cards }), {
      kind: 'helper',
      domain: 'timer',
      config: { name: 'Tea' },
    });
    expect(change.items[1]?.warnings.toSorted()).toEqual([
      'No dashboard resource defines the card type "custom:dail-card". The nearest is custom:dial-card.',
      'There is no entity light.bed_ligt. The nearest is light.bed_light.',
      'There is no entity sensor.nowhere.',
    ]);
  });

  test('shows what a new card fetches and what a tap opens, and not what was there', async () => {
    await wall({ title: 'Home', cards: [{ type: 'gone' }, tile('light.gone'), BED] });
    const tap_action = {
      action: 'perform-action',
      perform_action: 'lock.unlock',
      target: { entity_id: 'lock.front_door' },
    };
    const added = { type: 'picture', image: 'https://pictures.example/a.png', tap_action };
    const insertion = { ...WALL, path: 'views/0/cards/0', insert: true, config: added };
    expect(await ask(insertion)).toContain('dials out, which is switched off');
    await setOptions({ access: 'change', dial_out: true });
    onTestFinished(() => setOptions({ access: 'change', dial_out: false }));
    const change = await propose(insertion);
    expect(change.items).toMatchObject([
      { addresses: [added.image], sensitive: [expect.stringMatching(/^When tapped: Operates a lock/)], views: 1 },
    ]);
    const [view] = (await viewsOf(change)).items;
    expect(view?.before).toEqual((await served()).views[0]);
    await approve(change);
    expect(view?.config).toEqual((await served()).views[0]);

    const [moved] = (await propose({ ...WALL, path: 'views/0/cards/0', move_to: 'views/0/cards' })).items;
    expect([moved?.warnings, moved?.sensitive, moved?.addresses ?? []]).toEqual([[], [], []]);
    expect((await findings()).map(({ kind, detail }) => [kind, detail])).toEqual([
      ['broken_reference', expect.stringContaining('entity light.gone')],
      ['never_works', expect.stringContaining('no card type "gone"')],
    ]);
  });
});

describe('a dashboard in YAML', () => {
  const bench = (card: string) => ({
    kind: 'file',
    path: 'shed/bench.yaml',
    replace: [{ old: 'cards:\n', new: `cards:\n  - ${card}\n` }],
  });

  test('is reviewed, drawn and undone through a file that it includes', async () => {
    expect(await ask(bench('type: guage'))).toContain('The nearest is gauge');
    await served('shed-yaml');
    const change = await propose(bench('{type: tile, entity: light.gone}'));
    expect(change.items).toMatchObject([{ warnings: ['There is no entity light.gone.'], views: 1 }]);
    await thereAndBack(change);
    expect((await viewsOf(change)).items).toMatchObject([
      {
        dashboard: 'shed-yaml',
        title: 'Bench',
        config: (await served('shed-yaml')).views[1],
        before: { cards: [BED] },
      },
    ]);
    expect(await findings()).toMatchObject([{ subject: 'shed-yaml/1', kind: 'broken_reference' }]);
    await bridge.post(`/v1/home/changes/${change.id}/undo`, {});
    expect(readFileSync(join(ha.config, 'shed/bench.yaml'), 'utf8')).toBe(FILES['shed/bench.yaml']);
  });

  test('that is new may show what the same files create', async () => {
    const declared = '    loft-yaml: { mode: yaml, title: Loft, filename: loft.yaml }';
    const made =
      'sensor:\n  - { platform: min_max, name: Loft heat, entity_ids: [sensor.outside_temperature] }\ninput_boolean:\n  loft:';
    const cards = [tile('sensor.loft_heat'), tile('input_boolean.loft'), tile('sensor.cellar_heat')];
    const change = await propose(
      { kind: 'file', path: 'packages/loft.yaml', text: `${made}\nlovelace:\n  dashboards:\n${declared}\n` },
      { kind: 'file', path: 'loft.yaml', text: JSON.stringify({ views: [{ cards }] }) },
    );
    expect(change.items.flatMap(({ warnings }) => warnings)).toEqual(['There is no entity sensor.cellar_heat.']);
    expect((await viewsOf(change)).items).toMatchObject([{ dashboard_title: 'Loft', config: { cards }, item: 1 }]);
  });
});

describe.skipIf(!HAS_SAMPLES)('the sample home', () => {
  const sample = () => load('whole-home/lovelace-ui.yaml');

  test('gets a phone dashboard for one floor', async () => {
    await furnish(home, read('whole-home/lovelace-ui.yaml'));
    const rooms = {
      'Living room': ['light.sphere', 'light.corner_living_room', 'light.tv_led'],
      Bedroom: ['light.ceiling_bedroom', 'light.lampan', 'input_boolean.automatic_bedroom_lights'],
    };
    const sections = Object.entries(rooms).map(([heading, ids]) => ({
      type: 'grid',
      cards: [{ type: 'heading', heading }, ...ids.map(tile)],
    }));
    const view = { title: 'Ground floor', type: 'sections', max_columns: 1, badges: ['person.bas'], sections };
    const change = await propose({ ...whole(view), dashboard: 'ground-floor', icon: 'mdi:cellphone' });
    expect(change.items).toMatchObject([{ title: 'Add the dashboard “Ground floor”', warnings: [] }]);
    expect((await viewsOf(change)).items).toMatchObject([{ dashboard: 'ground-floor', config: view, before: null }]);
    await thereAndBack(change);
    expect(await served('ground-floor')).toEqual({ views: [view] });
    expect((await ws({ type: 'get_panels' }))['ground-floor']).toMatchObject({ icon: 'mdi:cellphone' });
  });

  test('has its own dashboard reviewed with no false alarm', async () => {
    const text = read('whole-home/lovelace-ui.yaml');
    await furnish(home, text);
    const custom = [...new Set(text.match(/(?<=custom:)[\w-]+/g))];
    await install('all.js', custom.map((name) => `customElements.define("${name}", Card);`).join(''));
    // It has one script, which only a person may put there.
    const replacement = { ...WALL, path: '', config: sample() };
    expect(await ask(replacement)).toContain('holds JavaScript');
    const [script = ''] = JSON.stringify(sample()).match(/"\[\[\[.*?\]\]\](?:\\n)?"/) ?? [];
    await wall({ cards: [{ type: 'custom:button-card', name: JSON.parse(script) }] });
    const change = await propose(replacement);
    const { warnings = [], addresses } = change.items[0] ?? {};
    // The author's plants, speakers and scripts are not installed here. Each warning must be of such a thing.
    const actions = await ws({ type: 'get_services' });
    for (const warning of warnings) {
      const [, kind, domain = '', name = ''] = /^There is no (entity|action) (\w+)\.(\w+)\./.exec(warning) ?? [];
      expect(text, warning).toContain(` ${domain}.${name}\n`);
      expect(kind === 'entity' ? await home.stateOf(`${domain}.${name}`) : actions[domain]?.[name]).toBeUndefined();
    }
    expect(warnings).toContain('There is no entity plant.monstera.');
    expect(addresses).toBeUndefined();
    await thereAndBack(change);
    expect(await served()).toEqual(sample());
    expect(new Set((await findings()).map(({ kind }) => kind))).toEqual(new Set(['broken_reference']));

    writeFileSync(join(ha.config, 'shed.yaml'), text);
    const replace = [{ old: '  title: Tests\n', new: '  title: Trials\n' }];
    expect((await propose({ kind: 'file', path: 'shed.yaml', replace })).items).toMatchObject([
      { warnings: [], views: 1 },
    ]);
  });
});
