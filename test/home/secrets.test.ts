import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { until } from '../../dev/stack/wait.ts';
import { homeForFile } from '../stack/fixture.ts';

const PIN = 'input_text.haustur_code';
const SECRETS = /\b(731942|864209|135792|dummyCurl555)\b/;

const { ha, bridge, ws, act, callTool } = await homeForFile({
  access: 'change',
  configuration: `input_text:
  haustur_code:
    name: Türcode
    initial: '731942'
    max: 6
automation keypad:
  - id: keypad
    alias: Keypad
    triggers: [{ trigger: state, entity_id: ${PIN}, to: '864209' }]
    conditions: "{{ trigger.to_state.state != '135792' }}"
    actions:
      - action: system_log.write
        data:
          message: 'Entered {{ trigger.to_state.state }}; curl -u admin:dummyCurl555 http://127.0.0.1/snap'
`,
});

test('a door code is on no path to the model', async () => {
  const entity_ids = [PIN];
  const start_time = new Date(Date.now() - 3_600_000).toISOString();
  await act('input_text.set_value', { entity_id: PIN, value: '864209' });
  await until('the recorder', async () =>
    JSON.stringify(await ws({ type: 'logbook/get_events', entity_ids, start_time })).includes('864209'),
  );
  const chat = await bridge.newChat({ model: 'gpt-5.5' });
  const calls = {
    home_states: { entity_ids },
    home_history: { entity_ids, view: 'changes' },
    home_logbook: { entity_ids },
    home_log: {},
    home_traces: { id: 'keypad' },
    home_config: { kind: 'automation', id: 'keypad' },
  };
  for (const [name, args] of Object.entries(calls)) {
    const output = await callTool(name, args, chat);
    expect(output, name).toContain('[redacted]');
    expect(output, name).not.toMatch(SECRETS);
  }
  const { file } = JSON.parse(await callTool('home_history', { entity_ids, view: 'csv' }, chat));
  expect(readFileSync(join(chat.workspace, file), 'utf8')).not.toMatch(SECRETS);
});

test('a helper keeps its code when another setting is changed', async () => {
  const changes = [{ kind: 'helper', entity_id: PIN, config: { icon: 'mdi:key' } }];
  expect(await callTool('home_propose', { summary: 'An icon', changes })).toContain('waiting for approval');
  const [{ id }] = (await bridge.get('/v1/approvals')).items;
  await bridge.post(`/v1/approvals/${id}`, { decision: 'approve' });
  const saved = readFileSync(join(ha.config, 'configuration.yaml'), 'utf8');
  expect(saved).toContain("initial: '731942'\n    max: 6\n    icon: mdi:key\n");
});
