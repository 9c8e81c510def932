// The Bridge's schemas against the other side. Every home test also checks the answers that it causes.
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { COMMANDS } from '../../bridge/src/link/wire/commands.ts';
import { HELPER_KINDS } from '../../bridge/src/link/wire/kinds.ts';
import { OPERATIONS } from '../../bridge/src/link/wire/operations.ts';
import { type Args, type Command, checked } from '../../bridge/src/link/wire/requests.ts';
import { until } from '../../dev/stack/wait.ts';
import { homeForFile } from '../stack/fixture.ts';

const ROOT = join(import.meta.dirname, '../..');
const CONFIGURATION = `frontend:
recorder:
history:
logbook:
house:
energy:
${HELPER_KINDS.map((kind) => `${kind}:`).join('\n')}
automation: !include automations.yaml
scene: !include scenes.yaml
script:
  note:
    sequence:
      - action: system_log.write
        data: { message: Noted }
      - action: missing.action
`;
const AUTOMATIONS =
  '- { id: lamp, alias: Lamp, triggers: [], actions: [{ action: light.turn_on, entity_id: light.bedroom }] }';
const METER = 'test:meter';

const { ws, act } = await homeForFile({
  files: { 'configuration.yaml': CONFIGURATION, 'automations.yaml': AUTOMATIONS },
});

test('both sides list the same commands, operations and arguments', async () => {
  const { stdout } = await promisify(execFile)(join(ROOT, 'script/python'), [join(import.meta.dirname, 'wire.py')], {
    env: { ...process.env, PYTHONPATH: join(ROOT, 'integration') },
  });
  const { commands, operations } = JSON.parse(stdout);
  expect(commands.sort()).toEqual(Object.keys(COMMANDS).sort());
  const ours = Object.entries(OPERATIONS).map(([name, { args }]) => [
    name,
    Object.fromEntries(Object.entries(args.shape).map(([key, schema]) => [key, schema.type !== 'optional'])),
  ]);
  expect(operations).toEqual(Object.fromEntries(ours));
});

test('Home Assistant takes the arguments of each command, and its answers fit', async () => {
  const period = { start_time: '2025-01-01T00:00:00Z', end_time: new Date(Date.now() + 3_600_000).toISOString() };
  const statistics = { ...period, statistic_ids: [METER], period: 'hour', types: ['change'], units: { energy: 'Wh' } };
  await ws({
    type: 'recorder/import_statistics',
    metadata: {
      statistic_id: METER,
      source: 'test',
      name: null,
      has_sum: true,
      mean_type: 0,
      unit_class: 'energy',
      unit_of_measurement: 'kWh',
    },
    stats: [{ start: period.start_time, sum: 1 }],
  });
  await until(
    'the import',
    async () => (await ws({ type: 'recorder/statistics_during_period', ...statistics }))[METER],
  );
  await ws({
    type: 'energy/save_prefs',
    energy_sources: [{ type: 'gas', stat_energy_from: METER }],
    device_consumption: [{ stat_consumption: METER }],
  });
  await ws({ type: 'lovelace/dashboards/create', url_path: 'wire-test', title: 'Wire' });
  await ws({ type: 'lovelace/config/save', url_path: 'wire-test', config: { views: [] } });
  await ws({ type: 'counter/create', name: 'Visits' });
  await act('script.turn_on', { entity_id: 'script.note' });
  const note = { domain: 'script', item_id: 'note' };
  const { run_id } = await until('the failed run', async () =>
    checked('trace/list', await ws({ type: 'trace/list', ...note })).find(({ state }) => state === 'stopped'),
  );

  // Nothing in the house has release notes.
  const asked: { [Name in Exclude<Command, 'update/release_notes'>]: Args<Name> } = {
    'automation/config': { entity_id: 'automation.lamp' },
    'blueprint/list': { domain: 'automation' },
    call_service: {
      domain: 'light',
      service: 'turn_on',
      target: { entity_id: 'light.bedroom' },
      service_data: {},
      return_response: false,
    },
    'config_entries/get': {},
    'counter/list': {},
    'energy/get_prefs': {},
    'energy/info': {},
    extract_from_target: { target: { entity_id: 'light.bedroom', area_id: 'nowhere' } },
    'frontend/get_translations': { language: 'en', category: 'services', integration: ['light'] },
    get_services: {},
    get_states: {},
    'input_boolean/list': {},
    'input_button/list': {},
    'input_datetime/list': {},
    'input_number/list': {},
    'input_select/list': {},
    'input_text/list': {},
    'logbook/get_events': { ...period, entity_ids: ['light.bedroom'] },
    'lovelace/config': { url_path: 'wire-test' },
    'lovelace/dashboards/list': {},
    'recorder/get_statistics_metadata': { statistic_ids: [METER] },
    'recorder/statistics_during_period': statistics,
    'repairs/list_issues': {},
    'schedule/list': {},
    'script/config': { entity_id: 'script.note' },
    'search/related': { item_type: 'entity', item_id: 'light.bedroom' },
    'system_log/list': {},
    'timer/list': {},
    'trace/get': { ...note, run_id },
    'trace/list': note,
  };
  for (const [type, args] of Object.entries(asked)) {
    const schemas = COMMANDS[type as Command];
    const answer = await ws({ type, ...schemas.args.parse(args) });
    expect.soft(schemas.result.safeParse(answer).error?.issues, type).toBeUndefined();
  }
});
