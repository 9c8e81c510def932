import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { hold, say } from '../../dev/service/model.ts';
import { withSocket } from '../../dev/stack/home-assistant-api.ts';
import { until } from '../../dev/stack/wait.ts';
import { homeForFile } from '../stack/fixture.ts';

const media = mkdtempSync(join(tmpdir(), 'media-'));
afterAll(() => rmSync(media, { recursive: true }));
writeFileSync(join(media, 'note.txt'), 'A note');

const { model, bridge, ha, ws, act, stateOf, setState, setOptions, beginTool } = await homeForFile({
  files: {
    'configuration.yaml': `homeassistant:
  media_dirs:
    local: ${media}
frontend:
recorder:
house:
media_source:
automation: !include automations.yaml
script: !include scripts.yaml
system_log:
  fire_event: true
input_text:
  answer:
  explained:
input_datetime:
  briefing:
    has_date: true
    has_time: true
`,
    'www/meter.csv': 'day,kwh\n1,12\n'.repeat(100_000),
    'scripts.yaml': 'relay:\n  sequence:\n    - action: codex_bridge.run\n      data: {prompt: Relayed}\n',
  },
});

const request = (service: string, service_data: object) => ({
  type: 'call_service',
  domain: 'codex_bridge',
  service,
  service_data,
  return_response: !/^(pause|resume)/.test(service),
});
const codex = async (service: string, data: object) => (await ws(request(service, data))).response;
const refusal = (text: string) => ({ message: expect.stringContaining(text) });
const idle = (id: string) => until(`${id} to end`, async () => (await stateOf(id))?.attributes.current === 0);
const traces = async (item_id: string): Promise<{ script_execution: string; last_step: string }[]> =>
  (await ws({ type: 'trace/list', domain: 'automation', item_id })).filter(
    (trace: { state: string; not_triggered?: boolean }) => trace.state === 'stopped' && !trace.not_triggered,
  );

async function addAutomation(id: string, config: object) {
  const reply = await fetch(`${ha.url}/api/config/automation/config/${id}`, {
    method: 'POST',
    headers: { authorization: `Bearer ${ha.adminToken}` },
    body: JSON.stringify({ alias: id, ...config }),
  });
  expect(await reply.json()).toEqual({ result: 'ok' });
  await until('the automation', async () => (await stateOf(`automation.${id}`))?.state === 'on');
}

describe('codex_bridge.run', () => {
  test('a real automation uses the answer, and is named as the source', async () => {
    const response_schema = { type: 'object', properties: { room: { type: 'string' } }, required: ['room'] };
    await addAutomation('asks_codex', {
      triggers: [{ trigger: 'state', entity_id: 'binary_sensor.kitchen_motion', to: 'on' }],
      actions: [
        { action: 'codex_bridge.run', data: { prompt: 'Which room?', response_schema }, response_variable: 'codex' },
        { action: 'input_text.set_value', data: { entity_id: 'input_text.answer', value: '{{ codex.data.room }}' } },
      ],
    });
    model.when('Which room?', [say('{"room": "Pantry"}')]);
    await setState('binary_sensor.kitchen_motion', 'on');
    await expect.poll(async () => (await stateOf('input_text.answer'))?.state).toBe('Pantry');
    expect((await bridge.get('/v1/budget')).sources).toMatchObject([
      { kind: 'action', id: 'automation.asks_codex', name: 'asks_codex', turns: 1 },
    ]);

    model.when('Which room now?', [say('{"room": 4}')]);
    const wrong = codex('run', { prompt: 'Which room now?', response_schema });
    await expect(wrong).rejects.toMatchObject(refusal('does not fit the response schema at room'));
  });

  test('without waiting, the turn can be read and stopped', async () => {
    const stalled = hold();
    model.when('Take your time', [stalled]);
    const { turn_id } = await codex('run', { prompt: 'Take your time', wait: false, project: '' });
    await stalled.reached;
    expect(await codex('get_turn', { turn_id })).toMatchObject({ status: 'running' });
    expect(await codex('stop', { turn_id })).toMatchObject({ status: 'stopped' });
    expect(await codex('stop', { turn_id })).toMatchObject({ status: 'stopped' });
  });

  test('attaches media and allowed files, and nothing else', async () => {
    model.when('Read these', [say('Read')]);
    const attachments = [{ media_content_id: 'media-source://media_source/local/note.txt', media_content_type: '' }];
    const { chat_id } = await codex('run', { prompt: 'Read these', attachments, files: 'www/meter.csv' });
    const { workspace } = await bridge.get(`/v1/chats/${chat_id}`);
    const [prompt] = await bridge.items({ id: chat_id });
    const paths = (prompt?.kind === 'user' && prompt.attachments) || [];
    expect(paths.map((path) => readFileSync(join(workspace, path)).length)).toEqual([6, 1_300_000]);

    symlinkSync(join(ha.config, 'configuration.yaml'), join(ha.config, 'www/link.yaml'));
    mkdirSync(join(ha.config, 'www/folder'));
    writeFileSync(join(ha.config, 'www/large.bin'), Buffer.alloc(20 * 1024 * 1024 + 1));
    for (const [files, reason] of [
      ['configuration.yaml', 'cannot be attached'],
      ['www/../configuration.yaml', 'cannot be attached'],
      ['www/link.yaml', 'cannot be attached'],
      [`${ha.url}/manifest.json`, 'cannot be attached'],
      ['www/missing.csv', 'cannot be read'],
      ['www/folder', 'cannot be read'],
      ['media-source://camera/camera.missing', 'cannot be read'],
      ['www/large.bin', 'larger than 20 MB'],
    ] as const) {
      await expect(codex('run', { prompt: 'Never sent', files }), files).rejects.toMatchObject(refusal(reason));
    }
  });

  test('an administrator reaches it through a script, and Codex does not', async () => {
    const { output } = await beginTool('home_call', { action: 'script.relay' });
    const { id } = await until('the approval', async () => (await bridge.get('/v1/approvals')).items[0]);
    await bridge.post(`/v1/approvals/${id}`, { decision: 'approve' });
    expect(await output()).toContain('even through a script');
    expect(model.requestsFor('Relayed')).toEqual([]);

    model.when('Relayed', [say('Done')]);
    await act('script.relay');
    expect((await bridge.get('/v1/budget')).sources).toContainEqual(expect.objectContaining({ id: 'script.relay' }));
  });

  test('a chat that sets off an automation which waits for that chat is not stuck', async () => {
    const { id: project_id } = await bridge.post('/v1/projects', { name: 'Circle' });
    await bridge.patch(`/v1/projects/${project_id}`, { open_to_automations: true });
    const chat = await bridge.newChat({ project_id, model: 'gpt-5.5' });
    const actions = [{ action: 'codex_bridge.run', data: { prompt: 'Round again', chat: chat.id } }];
    await addAutomation('circle', { triggers: [{ trigger: 'event', event_type: 'never' }], actions });
    const trigger = { action: 'automation.trigger', target: { entity_id: 'automation.circle' } };
    const { output } = await beginTool('home_call', trigger, chat);
    const { id } = await until('the approval', async () => (await bridge.get('/v1/approvals')).items[0]);
    await bridge.post(`/v1/approvals/${id}`, { decision: 'approve' });
    expect(await output()).toContain('It may have run');
    await expect.poll(() => model.requestsFor('Round again')).toHaveLength(1);
    await idle('automation.circle');
  });
});

test('every action has a form with names, and refuses who is no administrator', async () => {
  const described: Record<string, { fields: object }> = (await ws({ type: 'get_services' })).codex_bridge;
  const { resources } = await ws({ type: 'frontend/get_translations', language: 'en', category: 'services' });
  const samples = { prompt: 'Never sent', turn_id: 'some', schedule: 'some' };
  expect(Object.keys(described)).toHaveLength(6);
  for (const [name, { fields }] of Object.entries(described)) {
    const all = Object.entries(fields).flatMap(([key, field]) => Object.entries(field.fields ?? { [key]: field }));
    for (const [key, field] of all) {
      expect(field).toHaveProperty('selector');
      expect(resources[`component.codex_bridge.services.${name}.fields.${key}.name`]).toBeTruthy();
    }
    const data = Object.fromEntries(Object.entries(samples).filter(([key]) => key in fields));
    const asUser = withSocket(ha.url, ha.userToken, (socket) => socket.sendMessagePromise(request(name, data)));
    await expect(asUser).rejects.toMatchObject(refusal('Unauthorized'));
  }
});

test('a schedule is paused, run and resumed by its switch or its id', async () => {
  const timing = { start: '2099-01-01T07:00' };
  const { id } = await bridge.post('/v1/schedules', { name: 'Bins', prompt: 'Which bin?', timing });
  const states = () => ws<{ entity_id: string; attributes: { schedule_id?: string } }[]>({ type: 'get_states' });
  const { entity_id } = await until('the switch', async () =>
    (await states()).find((each) => each.entity_id.startsWith('switch.') && each.attributes.schedule_id === id),
  );
  await codex('pause_schedule', { schedule: entity_id });
  expect((await bridge.get(`/v1/schedules/${id}`)).paused).toBe('person');
  model.when('Which bin?', [say('Green')]);
  const { turn_id } = await codex('run_schedule', { schedule: entity_id });
  await expect.poll(() => codex('get_turn', { turn_id })).toMatchObject({ status: 'completed', text: 'Green' });
  await codex('resume_schedule', { schedule: id });
  expect((await bridge.get(`/v1/schedules/${id}`)).paused).toBeNull();

  await bridge.post('/v1/schedules/pause-all');
  await expect(codex('run_schedule', { schedule: id })).rejects.toMatchObject(refusal('schedule_paused'));
});

describe('blueprints', () => {
  const use = (name: string, input: object) =>
    addAutomation(name, { use_blueprint: { path: `codex_bridge/${name}.yaml`, input } });
  const notice = async (title: string): Promise<string | undefined> =>
    (await ws({ type: 'persistent_notification/get' })).find((each: { title: string }) => each.title === title)
      ?.message;

  async function expectHeldBack(id: string, last_step: string, trigger: () => Promise<unknown>) {
    await trigger();
    await expect
      .poll(async () => (await traces(id)).filter((trace) => trace.script_execution === 'failed_conditions'))
      .toContainEqual(expect.objectContaining({ last_step }));
  }

  test('the morning briefing comes once, with no live Markdown', async () => {
    await use('morning_briefing', { at: `${String((new Date().getUTCHours() + 12) % 24).padStart(2, '0')}:00:00` });
    model.when('morning briefing', [say('Cloudy. ![x](/x.png)')]);
    const trigger = () =>
      act('automation.trigger', { entity_id: 'automation.morning_briefing', skip_condition: false });
    await trigger();
    expect(await notice('Morning briefing')).toBe('Cloudy. !&#91;x](/x.png)');
    await idle('automation.morning_briefing');
    await expectHeldBack('morning_briefing', 'condition/0', trigger);
  });

  test('a morning briefing that was tried with Run actions still comes', async () => {
    const entity_id = 'input_datetime.briefing';
    const setTime = (time: number) =>
      act('input_datetime.set_datetime', { entity_id, timestamp: Math.ceil(time / 1000) });
    await setTime(0);
    const input = { at: entity_id, topics: 'The bins', deliver: [] };
    await addAutomation('tried', { use_blueprint: { path: 'codex_bridge/morning_briefing.yaml', input } });
    await act('automation.trigger', { entity_id: 'automation.tried' });
    expect(model.requestsFor('Cover: The bins')).toHaveLength(1);
    await setTime(Date.now() + 3000);
    await expect.poll(() => model.requestsFor('Cover: The bins')).toHaveLength(2);
    await idle('automation.tried');
  });

  test('an error is explained once, and its text is not put in the prompt', async () => {
    const log = (message: string) => act('system_log.write', { message, logger: 'boiler' });
    await use('explain_error', { memory: 'input_text.explained' });
    await act('automation.trigger', { entity_id: 'automation.explain_error' });
    await act('persistent_notification.dismiss_all', {});
    model.when('an error from boiler', [say('The boiler is offline')]);
    await log('Try 1 with hunter-two failed');
    await expect.poll(() => notice('A new error')).toBe('The boiler is offline');
    expect(model.requestsFor('an error from boiler')[0]?.prompt).not.toContain('hunter');
    await expectHeldBack('explain_error', 'condition/0', () => log('Something else'));

    // A second automation has no cool-down running, and shares the memory.
    const input = { memory: 'input_text.explained' };
    await addAutomation('again', { use_blueprint: { path: 'codex_bridge/explain_error.yaml', input } });
    await expectHeldBack('again', 'condition/1', () => log('Try 2 with hunter-two failed'));
    await act('automation.turn_off', { entity_id: ['automation.again', 'automation.explain_error'] });
  });

  test('a camera event sends one picture, and the answer goes where the user chose', async () => {
    const data = { entity_id: 'input_text.answer', value: '{{ codex.text }}' };
    const deliver = [{ action: 'input_text.set_value', data }];
    await use('describe_camera_event', { sensor: 'binary_sensor.hall_motion', camera: 'camera.porch', deliver });
    const runActions = () => act('automation.trigger', { entity_id: 'automation.describe_camera_event' });
    await runActions();
    model.always((asked) => asked.raw.includes('taken by a camera'), [say('A courier')]);
    await setState('binary_sensor.hall_motion', 'on');
    await expect.poll(async () => (await stateOf('input_text.answer'))?.state).toBe('A courier');
    expect(model.requestsFor('taken by a camera').map(({ raw }) => raw.includes('input_image'))).toEqual([true, true]);
    await setState('binary_sensor.hall_motion', 'off');
    await expectHeldBack('describe_camera_event', 'condition/0', () => setState('binary_sensor.hall_motion', 'on'));
    await runActions();
    expect(model.requestsFor('taken by a camera')).toHaveLength(3);
    await act('automation.turn_off', { entity_id: 'automation.describe_camera_event' });
  });
});

test('an automation that answers every finished turn is cut off as a loop', async () => {
  model.always('Once more', [say('Again')]);
  await addAutomation('loops', {
    mode: 'queued',
    triggers: [{ trigger: 'state', entity_id: 'event.codex_bridge_turn_finished' }],
    actions: [{ action: 'codex_bridge.run', data: { prompt: 'Once more', wait: false } }],
  });
  await codex('run', { prompt: 'Once more' });
  await expect.poll(async () => JSON.stringify(await traces('loops'))).toContain('automation_loop');
  // The administrator's and four more, because Codex has set off automation.circle already.
  expect(model.requestsFor('Once more')).toHaveLength(5);
  await act('automation.turn_off', { entity_id: 'automation.loops' });
});

test('the same cap holds back an automation that Codex triggers, but not one that a person does', async () => {
  const actions = [{ action: 'codex_bridge.run', data: { prompt: 'Was triggered' } }];
  await addAutomation('triggered', { triggers: [{ trigger: 'event', event_type: 'never' }], actions });
  const target = { entity_id: 'automation.triggered' };
  const { output } = await beginTool('home_call', { action: 'automation.trigger', target });
  const { id } = await until('the approval', async () => (await bridge.get('/v1/approvals')).items[0]);
  await bridge.post(`/v1/approvals/${id}`, { decision: 'approve' });
  await output();
  expect(JSON.stringify(await until('the trace', async () => (await traces('triggered'))[0]))).toContain(
    'automation_loop',
  );
  expect(model.requestsFor('Was triggered')).toEqual([]);

  await act('automation.trigger', target);
  expect(model.requestsFor('Was triggered')).toHaveLength(1);
});

test('a hidden camera cannot be attached', async () => {
  await act('automation.turn_off', { entity_id: 'all' });
  const { label_id } = await ws({ type: 'config/label_registry/create', name: 'Not for Codex' });
  await ws({ type: 'config/entity_registry/update', entity_id: 'camera.porch', labels: [label_id] });
  await setOptions({ access: 'change', hidden_label: label_id });
  const asked = codex('run', { prompt: 'Never sent', attachments: 'media-source://camera/camera.porch' });
  await expect(asked).rejects.toMatchObject(refusal('hidden from Codex'));
});
