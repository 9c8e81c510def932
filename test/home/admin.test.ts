// The energy settings and integrations, from the model's call to Home Assistant's own view of the result.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { HomeChange, HomeReversal } from '../../bridge/src/contract/home-changes.ts';
import { homeForFile } from '../stack/fixture.ts';
import { addGadget, GADGET_FILES, setGadgetMood } from '../stack/gadget.ts';

const METER = 'sensor.electricity_meter';

const { bridge, ha, ws, act, callTool, stateOf, setOptions } = await homeForFile({ files: GADGET_FILES });

async function use(name: string, args: object) {
  const output = await callTool(name, args);
  expect(output).toMatch(/^\{/);
  return JSON.parse(output);
}

const refusalOf = (...changes: object[]) => callTool('home_propose', { summary: 'A change', changes });
const propose = async (...changes: object[]) =>
  bridge.get<HomeChange>(`/v1/home/changes/${(await use('home_propose', { summary: 'A change', changes })).proposal}`);
const approve = ({ id }: HomeChange) => bridge.request('POST', `/v1/approvals/${id}`, { decision: 'approve' });
const preview = ({ id }: HomeChange, query = '') => bridge.get<HomeReversal>(`/v1/home/changes/${id}/undo${query}`);
const undo = ({ id }: HomeChange, body = {}) => bridge.post(`/v1/home/changes/${id}/undo`, body);
const preferences = () => ws({ type: 'energy/get_prefs' });
const starts = (room: string) => readFileSync(join(ha.config, 'gadget-starts.log'), 'utf8').split(room).length - 1;

test('energy settings are read, reviewed by Home Assistant, edited around a hidden device, and undone', async () => {
  const hidden = { stat_consumption: 'sensor.hall_illuminance', name: 'Tucked away' };
  await ws({ type: 'energy/save_prefs', device_consumption: [{ stat_consumption: 'utility:oven' }, hidden] });
  await ws({ type: 'config/entity_registry/update', entity_id: hidden.stat_consumption, labels: ['private'] });
  await setOptions({ access: 'change', hidden_label: 'private' });
  const original = await preferences();

  const settings = await use('home_energy', { settings: true });
  expect(settings.items).toMatchObject([
    { type: 'grid', id: METER },
    { type: 'device', id: 'utility:oven' },
  ]);
  expect((await use('home_statistics', { find: 'electricity' })).items[0]).toMatchObject({ statistic_id: METER });
  const change = await propose({
    kind: 'energy',
    edits: [
      { type: 'grid', id: METER, config: { number_energy_price: 0.31 } },
      { type: 'device', id: 'utility:oven', delete: true },
      { type: 'solar', config: { stat_energy_from: 'light.hall' } },
    ],
  });
  expect(change.items[0]?.diff).toMatch(/^\+ +number_energy_price: 0.31$/m);
  expect(change.items[0]?.warnings.join('\n')).toMatch(/non-numeric state\. .* light\.hall \(o(n|ff)\)\./);
  expect(JSON.stringify([settings, change])).not.toMatch(/illuminance|Tucked|hidden/);
  expect(await preferences()).toEqual(original);

  await approve(change);
  expect(await preferences()).toMatchObject({
    energy_sources: [{ number_energy_price: 0.31 }, { type: 'solar' }],
    device_consumption: [hidden],
  });
  await undo(change);
  expect(await preferences()).toEqual(original);
});

test('a bad energy edit says how to mend it, and a later edit is not overwritten unasked', async () => {
  const energy = (...edits: object[]) => ({ kind: 'energy', edits });
  expect(await refusalOf(energy({ type: 'gas', id: METER, delete: true }))).toContain(`there is no gas ${METER}`);
  expect(await refusalOf(energy({ type: 'solar', config: {} }))).toContain('stat_energy_from');
  expect(await refusalOf(energy({ type: 'grid', id: METER, config: { stat_cost: null } }))).toContain(
    'like that already',
  );

  const change = await propose(energy({ type: 'water_device', config: { stat_consumption: 'utility:tap' } }));
  await approve(change);
  await ws({ type: 'energy/save_prefs', device_consumption_water: [{ stat_consumption: 'utility:hose' }] });
  expect((await preview(change)).edited).toEqual(['Edit the energy settings']);
  await undo(change, { later_edits: 'discard' });
  expect((await preferences()).device_consumption_water).toEqual([]);
});

test('disabling an integration says what stops and what uses it, and its Undo is exact', async () => {
  const entry_id = await addGadget(ha, 'Shed');
  const yaml = 'alias: Fire\ntriggers: [{trigger: state, entity_id: binary_sensor.shed_smoke}]\nactions: []';
  await approve(await propose({ kind: 'automation', yaml }));
  const { items } = await use('home_health', { topic: 'integrations', query: 'shed' });
  expect(items).toMatchObject([{ entry_id, open: { options: entry_id } }]);

  const change = await propose({ kind: 'integration', entry_id, do: 'disable' });
  expect(change.items).toMatchObject([
    {
      title: 'Disable the integration “Gadget: Shed”',
      warnings: [
        '1 entity is unavailable until it is enabled again: Shed smoke.',
        'It is used by: the automation “Fire”.',
      ],
      sensitive: [expect.stringContaining('Shed smoke')],
    },
  ]);
  await approve(change);
  expect(await stateOf('binary_sensor.shed_smoke')).toBeUndefined();
  expect((await preview(change)).items).toMatchObject([
    { title: 'Enable the integration “Gadget: Shed”', sensitive: [] },
  ]);
  await undo(change);
  expect((await stateOf('binary_sensor.shed_smoke'))?.state).toBe('off');
});

test('a reload has nothing to undo and is not repeated, and one that fails says why', async () => {
  const reload = { kind: 'integration', entry_id: await addGadget(ha, 'Loft'), do: 'reload' };
  const change = await propose(reload);
  expect(change.items[0]?.irreversible).toContain('nothing to undo');
  await approve(change);
  expect(starts('Loft')).toBe(2);
  expect((await preview(change)).items[0]?.title).toContain('nothing to undo');
  expect(await undo(change)).toMatchObject({ status: 'undone', problem: null });
  expect(starts('Loft')).toBe(2);

  await setGadgetMood(ha, 'broken');
  const { body } = await approve(await propose(reload));
  expect(body.error).toMatchObject({ code: 'not_loaded', message: expect.stringContaining('The cable is out') });
  expect(starts('Loft')).toBe(3);

  await setGadgetMood(ha, 'locked_out');
  await act('homeassistant.reload_config_entry', { entry_id: reload.entry_id });
  const listed = await use('home_health', { topic: 'integrations', query: 'loft' });
  expect(listed.items).toMatchObject([{ needs_sign_in: true, open: { domain: 'homeassistant' } }]);
  expect(listed.buttons).toContain('language open');
});

test('Codex cannot stop its own integration, nor one with a hidden entity', async () => {
  const entries = await ws<{ domain: string; entry_id: string }[]>({ type: 'config_entries/get' });
  const disabling = (name: string) =>
    refusalOf({
      kind: 'integration',
      entry_id: entries.find(({ domain }) => domain === name)?.entry_id,
      do: 'disable',
    });
  expect(await disabling('codex_bridge')).toContain('only a person');
  expect(await disabling('house')).toContain('hidden from Codex');
});

test("Home Assistant's own tools find what could be set up", async () => {
  const { items } = await use('home_health', { topic: 'available', query: 'philips hue' });
  expect(items[0]).toEqual({ domain: 'hue', name: 'Philips Hue', open: { add: 'hue' } });
  expect((await use('home_health', { topic: 'system' })).items).toMatchObject([{ core_version: expect.any(String) }]);
  expect((await use('home_health', { topic: 'discovered' })).items).toEqual([]);
  expect(await callTool('home_health', { topic: 'apps' })).toContain('needs the hassio integration');
});
