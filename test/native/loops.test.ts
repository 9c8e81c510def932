import { expect, onTestFinished, test } from 'vitest';
import { call, say } from '../../dev/service/model.ts';
import { until } from '../../dev/stack/wait.ts';
import { homeForFile } from '../stack/fixture.ts';

const task = (instructions: string) => ({
  action: 'ai_task.generate_data',
  data: { entity_id: 'ai_task.codex', task_name: 'Test', instructions },
  response_variable: 'result',
});
const talk = (text: string) => ({ action: 'conversation.process', data: { agent_id: 'conversation.codex', text } });
const run = (prompt: string) => ({ action: 'codex_bridge.run', data: { prompt } });
const on = (event_type: string) => ({ trigger: 'event', event_type });
const automation = (id: string, trigger: object, ...actions: object[]) => ({
  ...{ id, alias: id, mode: 'queued', triggers: [trigger], actions },
});

const automations = [
  automation('by_event', on('task'), task('Task by event'), { event: 'task' }),
  automation('by_talk', on('talk'), talk('Talk by event'), { event: 'talk' }),
  automation('by_helper', { trigger: 'state', entity_id: 'input_boolean.again' }, run('Run by helper'), {
    ...{ action: 'input_boolean.toggle', entity_id: 'input_boolean.again' },
  }),
  // A timer's event has a context of its own, so each round starts afresh.
  automation('by_timer', on('timer.finished'), task('Task by timer'), {
    ...{ action: 'timer.start', entity_id: 'timer.again', data: { duration: 0 } },
  }),
  automation('by_waiting', on('wait'), {
    repeat: {
      while: '{{ true }}',
      sequence: [talk('Talk by waiting'), { wait_for_trigger: [on('never')], timeout: 0.01 }],
    },
  }),
];
const scripts = { ten: { sequence: [{ repeat: { count: 10, sequence: [task('One of ten')] } }] } };

const { model, bridge, ha, ws, act, stateOf, linked } = await homeForFile({
  files: {
    'configuration.yaml': `frontend:
house:
input_boolean: {again: }
timer: {again: }
automation: ${JSON.stringify(automations)}
script: ${JSON.stringify(scripts)}
`,
  },
});

async function post(path: string, body: object, token = ha.adminToken) {
  const headers = { authorization: `Bearer ${token}` };
  const response = await fetch(`${ha.url}/api/${path}`, { method: 'POST', headers, body: JSON.stringify(body) });
  // biome-ignore lint/suspicious/noExplicitAny: the tests assert on its shape
  return (await response.json()) as any;
}

const [{ entry_id }] = await ws({ type: 'config_entries/get', domain: 'codex_bridge' });
for (const [type, entity] of Object.entries({ conversation: 'conversation.codex', ai_task_data: 'ai_task.codex' })) {
  const { flow_id } = await post('config/config_entries/subentries/flow', { handler: [entry_id, type] });
  await post(`config/config_entries/subentries/flow/${flow_id}`, {});
  await until(entity, async () => (await stateOf(entity))?.state === 'unknown');
  await linked();
}

async function notices(): Promise<{ issue_id: string; translation_placeholders: { callers: string } }[]> {
  const { issues } = await ws({ type: 'repairs/list_issues' });
  return issues.filter(({ domain }: { domain: string }) => domain === 'codex_bridge');
}

async function speak(text: string): Promise<string> {
  const { response } = await post('conversation/process', { text, agent_id: 'conversation.codex' }, ha.userToken);
  return response.speech.plain.speech;
}

test.for([
  ['by_event', 'Task by event', 5],
  ['by_talk', 'Talk by event', 5],
  ['by_helper', 'Run by helper', 5],
  ['by_timer', 'Task by timer', 20],
  ['by_waiting', 'Talk by waiting', 30],
] as const)('the loop %s stops with one notice', { timeout: 180_000 }, async ([id, prompt, requests]) => {
  const entity_id = `automation.${id}`;
  await act('automation.trigger', { entity_id });
  await expect
    .poll(notices, { timeout: 150_000 })
    .toMatchObject([{ translation_placeholders: { callers: `- \`${entity_id}\`` } }]);
  await until('the loop to end', async () => (await stateOf(entity_id))?.attributes.current === 0);
  expect(model.requestsFor(prompt)).toHaveLength(requests);

  const { flow_id } = await post('repairs/issues/fix', { handler: 'codex_bridge', issue_id: 'loop_stopped' });
  await post(`repairs/issues/fix/${flow_id}`, {});
  expect(await notices()).toEqual([]);
});

test('after all that, a script makes ten AI Tasks in a row and a person is answered', async () => {
  await act('script.ten');
  expect(model.requestsFor('One of ten')).toHaveLength(10);
  expect(await speak('Hello')).toBe('OK');
  expect(await notices()).toEqual([]);
});

test('a model that keeps calling a tool that does not exist is stopped', async () => {
  onTestFinished(model.always('Go round', [call('no_such_tool', {})]));
  expect(await speak('Go round')).toContain('stopped after 30 steps');
});

test('during Pause all, run_schedule runs nothing, whichever pause came first', async () => {
  const timing = { start: '2099-01-01T07:00' };
  const { id } = await bridge.post('/v1/schedules', { name: 'Bins', prompt: 'Which bin?', timing });
  const ask = (verb: string) => act(`codex_bridge.${verb}_schedule`, { schedule: id });
  const expectRefusal = () =>
    expect(ask('run')).rejects.toMatchObject({ message: expect.stringContaining('schedule_paused') });

  await bridge.post('/v1/schedules/pause-all');
  await ask('pause');
  await expectRefusal();
  await bridge.post('/v1/schedules/resume-all');
  await bridge.post('/v1/schedules/pause-all');
  await bridge.restart();
  await linked();
  await expectRefusal();
  expect(model.requestsFor('Which bin?')).toEqual([]);

  await bridge.post('/v1/schedules/resume-all');
  expect(await bridge.get(`/v1/schedules/${id}`)).toMatchObject({ paused: 'person', paused_by_all: false });
  model.when('Which bin?', [say('Green')]);
  await ask('run');
  await expect.poll(() => model.requestsFor('Which bin?')).toHaveLength(1);
});

test('only the panel lifts Pause all for one schedule', async () => {
  const timing = { start: '2099-01-01T07:00' };
  const { id } = await bridge.post('/v1/schedules', { name: 'Plants', prompt: 'Which plant?', timing });
  const entity_id = 'switch.codex_bridge_plants';
  const switchIs = (state: string) => expect.poll(async () => (await stateOf(entity_id))?.state).toBe(state);
  await bridge.post('/v1/schedules/pause-all');
  await switchIs('off');

  const refusal = { message: expect.stringContaining('schedule_paused') };
  await expect(act('codex_bridge.resume_schedule', { schedule: id })).rejects.toMatchObject(refusal);
  await act('codex_bridge.pause_schedule', { schedule: id });
  await expect(act('switch.turn_on', { entity_id })).rejects.toMatchObject(refusal);
  expect(await bridge.get(`/v1/schedules/${id}`)).toMatchObject({ paused_by_all: true, next_at: null });

  await bridge.post(`/v1/schedules/${id}/resume`);
  await switchIs('on');
});
