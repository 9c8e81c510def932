import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { homeForFile } from '../stack/fixture.ts';

const { model, bridge, ws, act, callTool, setOptions } = await homeForFile({
  configuration: `input_text:
  safe: {}
automation private:
  - id: vault
    alias: Vault
    triggers: [{ trigger: event, event_type: ring }]
    actions:
      - action: light.turn_on
        target: { entity_id: light.hall }
      - action: logbook.log
        data: { name: Diary, message: Behind the tapestry }
      - action: tapestry.missing
  - id: watch
    alias: Watch
    triggers: [{ trigger: state, entity_id: input_text.safe }]
    actions:
      - action: logbook.log
        data: { name: Note, message: "{{ trigger.to_state.state }}", entity_id: light.hall }
      - variables: { number: "{{ trigger.to_state.state | float }}" }
  - id: check
    alias: Check
    triggers: [{ trigger: event, event_type: ring }]
    conditions: [{ condition: state, entity_id: input_text.safe, state: open }]
    actions: []
`,
});
const PRIVATE = /marzipan|tapestry|vault/i;
const logbook = () => ws<{ when: number; message?: string }[]>({ type: 'logbook/get_events', start_time: new Date(0) });

beforeAll(async () => {
  const { label_id } = await ws<{ label_id: string }>({ type: 'config/label_registry/create', name: 'Unseen' });
  for (const entity_id of ['input_text.safe', 'automation.vault']) {
    await ws({ type: 'config/entity_registry/update', entity_id, labels: [label_id] });
  }
  await setOptions({ access: 'change', hidden_label: label_id });
  await act('input_text.set_value', { entity_id: 'input_text.safe', value: 'marzipan' });
  await ws({ type: 'fire_event', event_type: 'ring' });
  await act('logbook.log', { name: 'Bins', message: 'were put out' });
});

test('no tool gives the model a hidden item or value', async () => {
  const messages = async () => (await logbook()).map(({ message }) => message);
  await expect.poll(messages).toEqual(expect.arrayContaining(['marzipan', 'Behind the tapestry', 'were put out']));
  const chat = await bridge.newChat({ model: 'gpt-5.5' });
  const ask = (name: string, input: object) => callTool(name, input, chat);

  expect(await ask('home_config', { kind: 'automation' })).toContain('Watch');
  expect(await ask('home_config', { kind: 'automation', id: 'check' })).toContain('input_text.safe');
  expect(await ask('home_traces', { id: 'check' })).toContain('stopped by a condition');
  expect(await ask('home_traces', { id: 'watch' })).toContain('failed');
  expect(await ask('home_references', { id: 'light.hall' })).toContain('Watch');
  expect(await ask('home_problems', {})).toContain('automation.watch');
  expect(await ask('home_log', { query: 'error' })).toContain('hidden from Codex');
  await ask('home_health', {});
  expect(await ask('home_logbook', {})).toContain('were put out');
  await ask('home_logbook', { entity_ids: ['light.hall'] });
  await ask('home_logbook', { csv: true });
  expect(
    JSON.stringify(model.requests).match(new RegExp(`.{0,200}(${PRIVATE.source}).{0,200}`, 'i'))?.[0],
  ).toBeUndefined();

  const files = readdirSync(bridge.workspaces, { recursive: true, encoding: 'utf8' });
  const [exported = ''] = files.filter((file) => file.endsWith('.csv'));
  const csv = readFileSync(join(bridge.workspaces, exported), 'utf8');
  expect(csv).toContain('were put out');
  expect(csv).not.toMatch(PRIVATE);
});

test('a message stays out of a stretch of the logbook that begins after its cause', async () => {
  for (const { when } of (await logbook()).filter(({ message }) => PRIVATE.test(message ?? ''))) {
    const start = new Date(Math.floor(when * 1000)).toISOString();
    const rows = await callTool('home_logbook', { start });
    expect(rows).toContain('columns');
    expect(rows).not.toMatch(PRIVATE);
  }
});

test('a proposal can neither change a hidden item nor copy a value out', async () => {
  const propose = (change: object) => callTool('home_propose', { summary: 'Try', changes: [change] });
  expect(await propose({ kind: 'automation', ref: 'vault', delete: true })).toContain('No single automation');
  const yaml = `sequence:\n  - action: logbook.log\n    data: { name: A, message: "{{ states('input_text.safe') }}" }`;
  expect(await propose({ kind: 'script', yaml })).toContain('hidden from Codex');
});

test('an administrator gets what home_states gives, and is told what is hidden', async () => {
  const visibilities = { 'camera.porch': 'shown', 'input_text.safe': 'hidden', 'light.nowhere': 'unknown' };
  for (const [id, visibility] of Object.entries(visibilities)) {
    const view = await bridge.get(`/v1/home/entities/${id}`);
    expect(view.visibility).toBe(visibility);
    expect(await callTool('home_states', { entity_ids: [id] })).toContain(JSON.stringify(JSON.parse(view.text).items));
  }
});

test('a hidden meter and a hidden calendar give no figure and no event', async () => {
  const [meter, calendar] = ['sensor.electricity_meter', 'calendar.family'];
  const grid = { type: 'grid', stat_energy_from: meter, number_energy_price: 0.3, cost_adjustment_day: 0 };
  await ws({ type: 'energy/save_prefs', energy_sources: [grid], device_consumption: [{ stat_consumption: meter }] });
  const cost = `${meter}_cost`;
  const visibility = async (id: string) => (await bridge.get(`/v1/home/entities/${id}`)).visibility;
  await expect.poll(() => visibility(cost)).toBe('shown');
  const chat = await bridge.newChat({ model: 'gpt-5.5' });
  const ask = (name: string, input: object) => callTool(name, input, chat);
  expect(await ask('home_energy', {})).toContain('grid_import');
  expect(await ask('home_agenda', { entity_id: calendar })).toContain('Bin collection');

  for (const entity_id of [meter, calendar]) {
    await ws({ type: 'config/entity_registry/update', entity_id, labels: ['unseen'] });
  }
  expect(await visibility(cost)).toBe('hidden');
  const refusal = await ask('home_energy', {});
  expect(refusal).toContain('not set up');
  expect(refusal).not.toContain(meter);
  expect(await ask('home_statistics', { entity_ids: [meter] })).toContain('hidden from Codex');
  expect(await ask('home_statistics', { entity_ids: [cost], csv: true })).toContain('hidden from Codex');
  expect(await ask('home_agenda', { entity_id: calendar })).toContain('There is no entity');
});
