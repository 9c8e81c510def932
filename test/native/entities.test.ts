import { chmodSync } from 'node:fs';
import { createConnection, createLongLivedTokenAuth } from 'home-assistant-js-websocket';
import { afterAll, expect, test } from 'vitest';
import { exec, hold, say } from '../../dev/service/model.ts';
import { homeForFile } from '../stack/fixture.ts';
import { addPhone } from '../stack/phone.ts';

const AUTOMATIONS = `- id: holiday
  alias: Holiday
  triggers: [{ trigger: state, entity_id: binary_sensor.front_door, to: "on" }]
  actions: [{ action: switch.turn_off, target: { entity_id: switch.codex_bridge_nightly } }]
`;
const { model, bridge, ha, ws, act, stateOf, setState } = await homeForFile({
  configuration: 'mobile_app:',
  files: { 'automations.yaml': AUTOMATIONS },
});
const phone = await addPhone(ha.url, ha.adminToken, 'Own');
const [{ id: phoneId }] = (await bridge.get('/v1/phones')).items;
const bus = await createConnection({ auth: createLongLivedTokenAuth(ha.url, ha.adminToken) });
const events: unknown[] = [];
await bus.subscribeEvents((event) => events.push(event));
afterAll(() => {
  bus.close();
  phone.close();
});

const entity = (id: string) => stateOf(id.replace('.', '.codex_bridge_'));
const shows = (id: string, state: string | undefined) =>
  expect.poll(async () => (await entity(id))?.state, { message: id }).toBe(state);
const attributes = (id: string) => expect.poll(async () => (await entity(id))?.attributes, { message: id });
const schedule = (name: string, prompt: string, more = {}) =>
  bridge.post('/v1/schedules', {
    name,
    prompt,
    timing: { start: '2090-01-01T03:00', time_zone: 'UTC', rrule: 'FREQ=DAILY' },
    ...more,
  });

test('one device holds every entity', async () => {
  await shows('binary_sensor.connection', 'on');
  await shows('binary_sensor.signed_in', 'on');
  await shows('sensor.short_term_usage', '12');
  await shows('sensor.long_term_usage', '34');
  expect(Date.parse((await entity('sensor.short_term_usage_reset')).state)).toBeGreaterThan(Date.now());
  const ours = (await ws({ type: 'config/entity_registry/list' })).filter(
    ({ platform }) => platform === 'codex_bridge',
  );
  const devices = await ws({ type: 'config/device_registry/list' });
  expect(devices.filter(({ id }) => ours.some(({ device_id }) => device_id === id))).toMatchObject([
    { name: 'Codex Bridge', sw_version: (await bridge.get('/v1/health')).version },
  ]);
});

test('turns and approvals are counted, and each end is an event', async () => {
  const chat = await bridge.newChat({ model: 'gpt-5.5', mode: 'ask' });
  model.when('Private prompt', [exec('touch Private')], [say('Private answer')]);
  const first = await bridge.send(chat, 'Private prompt');
  const second = await bridge.send(chat, 'Private afterthought');
  await shows('sensor.pending_approvals', '1');
  await shows('sensor.running_turns', '1');
  await shows('sensor.queued_turns', '1');
  await bridge.post(`/v1/turns/${second.id}/stop`);
  await attributes('event.turn_finished').toMatchObject({ event_type: 'stopped', turn_id: second.id });

  model.account.usage = [{ percent: 40, minutes: 300 }];
  await bridge.post(`/v1/approvals/${(await bridge.get('/v1/approvals')).items[0].id}`, { decision: 'approve' });
  await attributes('event.turn_finished').toMatchObject({ event_type: 'completed', turn_id: first.id, source: 'chat' });
  for (const count of ['pending_approvals', 'running_turns', 'queued_turns']) await shows(`sensor.${count}`, '0');
  await shows('sensor.short_term_usage', '40');
  await shows('sensor.long_term_usage', 'unknown');
});

test('a schedule has a switch and fills the calendar until it is deleted', async () => {
  const { id, revision } = await schedule('Nightly', 'Private task');
  const runs = async () => {
    const range = 'start=2090-01-01T00:00:00Z&end=2090-01-04T00:00:00Z';
    const headers = { authorization: `Bearer ${ha.userToken}` };
    return (await fetch(`${ha.url}/api/calendars/calendar.codex_bridge_schedules?${range}`, { headers })).json();
  };
  await shows('switch.nightly', 'on');
  await attributes('calendar.schedules').toMatchObject({ message: 'Nightly' });
  expect(await runs()).toMatchObject(Array(3).fill({ summary: 'Nightly', description: null }));
  await bridge.patch(`/v1/schedules/${id}`, { revision, name: 'Small hours' });
  await attributes('switch.nightly').toMatchObject({ friendly_name: 'Codex Bridge Small hours' });

  await setState('binary_sensor.front_door', 'on');
  await shows('switch.nightly', 'off');
  expect((await bridge.get(`/v1/schedules/${id}`)).paused).toBe('person');
  expect(await runs()).toEqual([]);
  await act('switch.turn_on', { entity_id: 'switch.codex_bridge_nightly' });
  await shows('switch.nightly', 'on');
  await bridge.delete(`/v1/schedules/${id}`);
  await shows('switch.nightly', undefined);
});

test("a schedule's run asks by phone, and its result follows", async () => {
  await bridge.patch('/v1/settings', { phones: [phoneId] });
  const gap = hold();
  model.when('Private chore', [exec('touch Private')], [gap, say('Private headline')]);
  const { id } = await schedule('Chore', 'Private chore', { mode: 'ask', notify: { phone: phoneId, when: 'always' } });
  const run = await bridge.post(`/v1/schedules/${id}/run`);
  await phone.press(await phone.about({ id: run.chat_id }), 'Approve');
  await shows('calendar.schedules', 'on');
  gap.release();
  await attributes('event.turn_finished').toMatchObject({ source: 'schedule', schedule_id: id });
  await expect.poll(() => phone.received.at(-1)).toMatchObject({ title: 'Chore', message: 'Private headline' });
  await shows('calendar.schedules', 'off');
});

test('a failed check shows as the security status', async () => {
  chmodSync(bridge.tokenFile, 0o644);
  await bridge.get('/v1/checkup');
  await shows('sensor.security', 'fail');
  await attributes('sensor.security').toMatchObject({ findings: expect.arrayContaining(['token_storage']) });
  await bridge.post('/v1/checkup/token_storage/fix');
  await attributes('sensor.security').toMatchObject({ findings: expect.not.arrayContaining(['token_storage']) });
});

test('signing out and an outage both show', async () => {
  await bridge.post('/v1/account/logout');
  await shows('binary_sensor.signed_in', 'off');
  await shows('sensor.short_term_usage', 'unknown');
  await bridge.kill();
  await shows('binary_sensor.connection', 'off');
  await shows('sensor.running_turns', 'unavailable');
  await bridge.restart();
  await shows('sensor.running_turns', '0');
});

test('no prompt or answer reached a state or the bus, and nothing went wrong on the way', async () => {
  const seen = JSON.stringify([events, await ws({ type: 'get_states' })]);
  expect(seen).toContain('turn_finished');
  expect(seen).not.toContain('Private');
  const log = await ws({ type: 'system_log/list' });
  const complaints = log
    .filter((entry) => /codex_bridge/.test(JSON.stringify(entry)))
    .flatMap(({ message }) => message);
  expect(
    complaints.filter((text) => !/cannot reach the Bridge|custom integration codex_bridge which/.test(text)),
  ).toEqual([]);
});
