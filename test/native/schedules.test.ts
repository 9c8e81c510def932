import { afterAll, expect, test } from 'vitest';
import type { Schedule } from '../../bridge/src/contract/schedules.ts';
import { fail, say } from '../../dev/service/model.ts';
import { until } from '../../dev/stack/wait.ts';
import { homeForFile } from '../stack/fixture.ts';
import { addPhone } from '../stack/phone.ts';
import { scheduleCalls, timingFrom } from '../stack/schedules.ts';

const { model, bridge, ha, ws, linked, setOptions } = await homeForFile({ configuration: 'mobile_app:' });
const { create, runsOf, ended, runNow } = scheduleCalls(bridge);
const phone = await addPhone(ha.url, ha.adminToken, 'Own');
afterAll(() => phone.close());

const soon = () => timingFrom(Date.now() + 8000);
const fired = async (schedule: Schedule) => ended(await until('a run', async () => (await runsOf(schedule))[0]));
const refusalOf = async (condition: unknown) => {
  const body = { name: 'A', prompt: 'B', timing: { start: '2100-01-01T07:00' }, condition };
  return (await bridge.request('POST', '/v1/schedules', body)).body.error;
};

test("schedules fire from Home Assistant's clock, and a false condition costs no model request", async () => {
  const conditions = [
    null,
    '\uFEFFcondition: state\r\nentity_id: light.kitchen\r\nstate: on\r\n',
    { condition: 'numeric_state', entity_id: 'sensor.front_door_battery', above: 50 },
    "{{ is_state('light.hall', 'on') }}",
  ];
  const schedules = await Promise.all(conditions.map((condition) => create({ timing: soon(), condition })));
  const runs = await Promise.all(schedules.map(fired));
  expect(runs.map(({ status, problem }) => problem?.code ?? status)).toEqual([
    'completed',
    'completed',
    'condition',
    'condition',
  ]);
  expect(schedules.map(({ prompt }) => model.requestsFor(prompt).length)).toEqual([1, 1, 0, 0]);
  const { created_at } = await bridge.get(`/v1/turns/${runs[0]?.turn_id}`);
  expect(Date.parse(created_at)).toBeGreaterThanOrEqual(Date.parse(schedules[0]?.next_at ?? ''));
});

test("the time zone is Home Assistant's unless one is given", async () => {
  await ws({ type: 'config/core/update', time_zone: 'Australia/Lord_Howe' });
  await until('the new zone', async () => (await bridge.get('/v1/home')).time_zone === 'Australia/Lord_Howe');
  expect(await create({ timing: { start: '2100-01-01T07:00' } })).toMatchObject({
    timing: { time_zone: 'Australia/Lord_Howe' },
    next_at: '2099-12-31T20:00:00.000Z',
  });
});

test('the chosen phone gets the headline always, on failure, or when there is something to report', async () => {
  const [{ id }] = (await bridge.get('/v1/phones')).items;
  for (const when of ['failure', 'report', 'always']) {
    const schedule = await create({ name: when, notify: { phone: id, when } });
    const replies = [say('Nothing to report.'), say('**A leak**\nIn the cellar'), fail('invalid_prompt', 'No')];
    model.when(schedule.prompt, ...replies.map((reply) => [reply]));
    for (const _ of replies) await runNow(schedule);
    expect(model.requestsFor(schedule.prompt)[0]?.raw).toContain('Nothing to report');
  }
  await expect
    .poll(() => phone.received.map(({ title, message }) => `${title}: ${message.split('.')[0]}`))
    .toEqual([
      'failure: Failed',
      'report: A leak',
      'report: Failed',
      'always: Nothing to report',
      'always: A leak',
      'always: Failed',
    ]);
});

test('what falls due while Home Assistant restarts runs once, when its entities are back', async () => {
  const condition = { condition: 'state', entity_id: 'lock.front_door', state: 'locked' };
  const schedule = await create({ timing: timingFrom(Date.now() + 4000), condition });
  await ha.restart();
  await linked();
  expect((await fired(schedule)).status).toBe('completed');
  expect(model.requestsFor(schedule.prompt)).toHaveLength(1);
});

test('a condition that is wrong, or reads what Codex may not, is refused when it is saved', async () => {
  for (const wrong of [{ condition: 'stat' }, 'condition: state\nentity_id: light.none\nstate: on', '{{ 1 / 0 }}']) {
    expect((await refusalOf(wrong))?.code).toBe('invalid_condition');
  }
  await ws({ type: 'config/entity_registry/update', entity_id: 'light.bedroom', labels: ['private'] });
  await setOptions({ access: 'read', hidden_label: 'private' });
  const named = { condition: 'state', entity_id: 'light.bedroom', state: 'on' };
  const nested = { condition: 'not', conditions: ["{{ is_state('light.bed' ~ 'room', 'on') }}"] };
  const byArea = { condition: 'light.is_on', target: { area_id: 'bedroom' } };
  for (const hidden of [named, nested, byArea]) expect((await refusalOf(hidden))?.message).toContain('hidden');
  expect(await refusalOf({ ...byArea, target: { area_id: 'hall' } })).toBeUndefined();
  await setOptions({ access: 'off' });
  expect((await refusalOf(named)).message).toContain('may not read the home');
});
