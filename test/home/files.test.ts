// Whole configuration files, on somebody else's real configuration.
import { existsSync, globSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import type { HomeChange } from '../../bridge/src/contract/home-changes.ts';
import { chromiumForFile } from '../browser/fixture.ts';
import { homeForFile } from '../stack/fixture.ts';
import { read, SAMPLES, sampleHome } from './sample-home.ts';

const HAS_SAMPLES = existsSync(SAMPLES);
const SENSORS = 'includes/sensors.yaml';
const RECORDER = 'includes/recorder.yaml';
const PORCH = `- id: porch
  alias: Porch
  triggers: [{ trigger: event, event_type: porch }]
  actions: [{ event: lit }]
`;
const CONFIGURATION = [
  'homeassistant:\n  packages: !include_dir_named packages',
  'frontend:',
  'history:',
  'house:',
  'automation: !include automations.yaml',
];
const own = { 'automations.yaml': `# Mine\n${PORCH}` };

const database = mkdtempSync(join(tmpdir(), 'recorder-'));
afterAll(() => rmSync(database, { recursive: true, force: true }));

function sample() {
  const { configuration, files } = sampleHome(
    [...CONFIGURATION, `sensor: !include ${SENSORS}`, `recorder: !include ${RECORDER}`],
    {
      ...own,
      // The fault to repair: its source has been renamed.
      [SENSORS]: read(`whole-home/${SENSORS}`).replace('sensor.temperature_hall', 'sensor.temperature_hallway'),
      [RECORDER]: read(`whole-home/${RECORDER}`),
      'secrets.yaml': `maria_db_url: sqlite:///${database}/recorder.db\n`,
    },
  );
  return { ...files, 'configuration.yaml': configuration.replace('demo:\n', '') };
}

const { bridge, ha, ws, act, callTool, stateOf, linked } = await homeForFile({
  files: HAS_SAMPLES ? sample() : { ...own, 'configuration.yaml': CONFIGURATION.join('\n') },
});
const open = await chromiumForFile(ha);

const text = (path: string) => readFileSync(join(ha.config, path), 'utf8');
const folder = () =>
  globSync(['*.yaml', '{includes,packages,blueprints,custom_templates}/**'], { cwd: ha.config })
    .sort()
    .map((path) => [path, statSync(join(ha.config, path))] as const)
    .map(([path, status]) => [path, status.mode, status.isFile() && text(path)]);

async function use(name: string, args: object) {
  const output = await callTool(name, args);
  expect(output).toMatch(/^\{/);
  return JSON.parse(output);
}
async function propose(summary: string, ...changes: object[]) {
  const { proposal } = await use('home_propose', { summary, changes });
  return bridge.get<HomeChange>(`/v1/home/changes/${proposal}`);
}
const approve = ({ id }: HomeChange) => bridge.post(`/v1/approvals/${id}`, { decision: 'approve' });
const reverse = async (way: 'undo' | 'redo', { id }: HomeChange) =>
  bridge.post(`/v1/home/changes/${id}/${way}`, { hash: (await bridge.get(`/v1/home/changes/${id}/${way}`)).hash });
const edit = (path: string, old: string, fresh: string) => ({ kind: 'file', path, replace: [{ old, new: fresh }] });
const post = (path: string, body: object) =>
  fetch(`${ha.url}/api/${path}`, {
    method: 'POST',
    headers: { authorization: `Bearer ${ha.adminToken}` },
    body: JSON.stringify(body),
  });

test('an automation moves into a package as the entity that it is, and comes back', async () => {
  const entity_id = 'automation.porch';
  await ws({ type: 'config/entity_registry/update', entity_id, icon: 'mdi:star' });
  await act('automation.turn_off', { entity_id });
  const before = folder();
  const moved = `automation:\n${PORCH.replace('lit', 'bright')}`;
  const change = await propose('Move', edit('automations.yaml', PORCH, '[]\n'), {
    kind: 'file',
    path: 'packages/outside/porch.yaml',
    text: moved,
  });
  expect(folder()).toEqual(before);
  await approve(change);
  expect(await stateOf(entity_id)).toMatchObject({ state: 'off', attributes: { icon: 'mdi:star' } });
  expect(JSON.stringify(await ws({ type: 'automation/config', entity_id }))).toContain('bright');
  expect(await reverse('undo', change)).toMatchObject({ status: 'undone', problem: null });
  expect(folder()).toEqual(before);
  expect(await stateOf(entity_id)).toMatchObject({ state: 'off', attributes: { icon: 'mdi:star' } });
});

test('an item may use a new blueprint and macro, but may not be in a file that is changed too', async () => {
  const before = folder();
  const blueprint = `blueprint: { name: Echo, domain: automation, input: { word: {} } }
triggers: [{ trigger: event, event_type: !input word }]
actions:
  - action: persistent_notification.create
    data: { message: "{% from 'words.jinja' import greet %}{{ greet() }}" }
`;
  const item = {
    kind: 'automation',
    yaml: 'alias: Echo\nuse_blueprint: { path: mine/echo.yaml, input: { word: hi } }',
  };
  const files = [
    { kind: 'file', path: 'blueprints/automation/mine/echo.yaml', text: blueprint },
    { kind: 'file', path: 'custom_templates/words.jinja', text: '{% macro greet() %}Good day{% endmacro %}' },
  ];
  const changes = [...files, item, edit('automations.yaml', 'lit', 'dim')];
  expect(await callTool('home_propose', { summary: 'Both', changes })).toMatch(
    /automations.yaml is changed as a file.*the automation “Echo”. Write that into/,
  );
  const inNewFile = [
    { kind: 'file', path: 'packages/echo.yaml', text: 'automation: []' },
    { ...item, file: 'packages/echo.yaml' },
  ];
  expect(await callTool('home_propose', { summary: 'Both', changes: inNewFile })).toContain('Write that into');
  const change = await propose('Echo', ...files, item);
  await approve(change);
  await ws({ type: 'fire_event', event_type: 'hi' });
  await expect
    .poll(() => ws({ type: 'persistent_notification/get' }))
    .toContainEqual(expect.objectContaining({ message: 'Good day' }));
  await reverse('undo', change);
  expect([folder(), await stateOf('automation.echo')]).toEqual([before, undefined]);
});

test('a move that deletes the item by its own kind is told the way that works', async () => {
  const script =
    'script:\n  chime:\n    sequence: [{ action: lock.lock, target: { entity_id: lock.front_door }, data: { code: "471108" } }]\n';
  await approve(await propose('Chime', { kind: 'file', path: 'packages/chime.yaml', text: script }));
  const shown = (await use('home_config', { kind: 'file', id: 'packages/chime.yaml' })).text;
  expect(shown).not.toContain('471108');
  const arrival = { kind: 'file', path: 'packages/hall.yaml', text: shown };
  const changes = [{ kind: 'script', ref: 'chime', delete: true }, arrival];
  expect(await callTool('home_propose', { summary: 'Move', changes })).toContain('another change of kind file');
  await approve(await propose('Move', { kind: 'file', path: 'packages/chime.yaml', delete: true }, arrival));
  expect(text('packages/hall.yaml')).toBe(script);
});

test('the card names what goes with an include', async () => {
  const change = await propose('Tidy', edit('configuration.yaml', 'automation: !include automations.yaml', ''));
  expect(change.items[0]?.warnings).toContain('This also removes what other files hold: the automation “Porch”.');
  await bridge.post(`/v1/approvals/${change.id}`, { decision: 'deny' });
});

test('the card tells of a mistyped entity in a group, and of who names a group that goes', async () => {
  const groups = 'group:\n  inner:\n    entities: [light.hal] # light.old\n';
  const change = await propose(
    'Groups',
    { kind: 'file', path: 'packages/inner.yaml', text: groups },
    { kind: 'file', path: 'packages/outer.yaml', text: 'group:\n  outer:\n    entities: [group.inner, light.hall]\n' },
  );
  expect(change.items.map(({ warnings }) => warnings)).toEqual([
    ['There is no entity light.hal. The nearest is light.hall.'],
    [],
  ]);
  await approve(change);
  const removal = await propose('Fewer', { kind: 'file', path: 'packages/inner.yaml', delete: true });
  expect(removal.items[0]?.warnings).toEqual(['group.inner is still named in: packages/outer.yaml, line 3.']);
  await bridge.post(`/v1/approvals/${removal.id}`, { decision: 'deny' });
  const { items } = await bridge.get<HomeChange>(`/v1/home/changes/${change.id}/undo`);
  expect(items.flatMap(({ warnings }) => warnings)).toEqual([]);
  await reverse('undo', change);
});

test('Undo keeps what the editor has saved in the same file since', async () => {
  const original = text('automations.yaml');
  const change = await propose('Dim', edit('automations.yaml', 'lit', 'dim'));
  await approve(change);
  await post('config/automation/config/theirs', { alias: 'Theirs', triggers: [], actions: [] });
  await reverse('undo', change);
  expect(text('automations.yaml')).toMatch(/event: lit\n.*id: theirs/s);
  writeFileSync(join(ha.config, 'automations.yaml'), original);
  await act('automation.reload');
});

describe.skipIf(!HAS_SAMPLES)('on the sample home', () => {
  test('a YAML sensor is repaired with one approval, and Undo is exact', async () => {
    const before = folder();
    const rooms = { living_room: 20, bedroom: 20, bathroom: 20, hall: 12 };
    for (const [room, state] of Object.entries(rooms)) await post(`states/sensor.temperature_${room}`, { state });
    const mean = async () => (await stateOf('sensor.temperature_mean'))?.state;
    await expect.poll(mean).toBe('20.0');
    expect((await use('home_config', { kind: 'file', query: 'sensors' })).items).toMatchObject([{ id: SENSORS }]);
    expect((await use('home_config', { kind: 'file', id: SENSORS })).text).toBe(text(SENSORS));

    const slip = edit(SENSORS, 'type: mean', 'type: middle');
    expect(await callTool('home_propose', { summary: 'Slip', changes: [slip] })).toMatch(
      /sensors.yaml, line \d+.*middle/,
    );
    const change = await propose('Repair the mean', edit(SENSORS, 'temperature_hallway', 'temperature_hall'));
    expect(change.items).toMatchObject([{ kind: 'file', title: `Edit the file ${SENSORS}` }]);
    expect(change.items[0]?.restart).toBeUndefined();
    await approve(change);
    await expect.poll(mean).toBe('18.0');
    await reverse('undo', change);
    await expect.poll(mean).toBe('20.0');
    expect(folder()).toEqual(before);
  });

  test('noisy entities leave the recorder after the restart that the card offers', { timeout: 240_000 }, async () => {
    const before = folder();
    const noisy = '  entities:\n    - sensor.noisy\n';
    await propose('Quieten the recorder', edit(RECORDER, '  entities:\n', noisy));
    const panel = await open({ path: '/codex/inbox' });
    await panel.text(/needs a restart of Home Assistant/).waitFor();
    await panel.root.getByRole('button', { name: 'Approve' }).click();
    await expect.poll(() => text(RECORDER)).toContain(noisy);

    const changes = await open({ path: '/codex/changes' });
    const row = changes.root.getByRole('region', { name: 'Quieten the recorder' });
    await row.getByRole('button', { name: 'Restart Home Assistant' }).click();
    await expect.poll(async () => (await bridge.get('/v1/home')).connected, { timeout: 60_000 }).toBe(false);
    await linked();
    for (const name of ['noisy', 'quiet']) await post(`states/sensor.${name}`, { state: 1 });
    const entity_ids = ['sensor.noisy', 'sensor.quiet'];
    const recorded = async () =>
      Object.keys(await ws({ type: 'history/history_during_period', start_time: new Date(0), entity_ids }));
    await expect.poll(recorded, { timeout: 30_000 }).toEqual(['sensor.quiet']);

    const [change] = (await bridge.get('/v1/home/changes')).items;
    const outcome = () => bridge.get(`/v1/home/changes/${change.id}/outcome`);
    expect((await outcome()).restart).toBeUndefined();
    await reverse('undo', change);
    expect([folder(), (await outcome()).restart]).toEqual([before, true]);
  });
});
