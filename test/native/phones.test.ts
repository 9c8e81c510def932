import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { call, exec, say } from '../../dev/service/model.ts';
import { until } from '../../dev/stack/wait.ts';
import { homeForFile } from '../stack/fixture.ts';
import { addPhone } from '../stack/phone.ts';
import { scheduleCalls } from '../stack/schedules.ts';

const { model, bridge, ha, ws, linked, beginTool, stateOf, setOptions } = await homeForFile({
  configuration: 'mobile_app:',
});
const own = await addPhone(ha.url, ha.adminToken, 'Own');
const android = await addPhone(ha.url, ha.adminToken, 'Tablet', 'Android');
const member = await addPhone(ha.url, ha.userToken, 'Member');
afterAll(() => [own, android, member].forEach((phone) => void phone.close()));
const { items: phones } = await bridge.get('/v1/phones');
const ids = phones.map(({ id }) => id);
await bridge.patch('/v1/settings', { phones: ids });

const view = (chat_id) => bridge.request('PUT', '/v1/viewers/tab', { chat_id });
const titles = ({ data }) => data.actions.map(({ title }) => title);
const warnings = async () => JSON.stringify(await ws({ type: 'system_log/list' }));
const newChat = () => bridge.newChat({ model: 'gpt-5.5', mode: 'ask' });

async function begin(step, given?) {
  const chat = given ?? (await newChat());
  const prompt = `Task ${randomUUID()}`;
  model.when(prompt, [step], [say('Done')]);
  const turn = await bridge.send(chat, prompt);
  await bridge.waitForTurn(turn, 'waiting');
  const output = () =>
    bridge.waitForTurn(turn, 'completed').then(() => model.requestsFor(prompt).at(-1).outputs.join());
  return { chat, turn, output, made: () => existsSync(join(chat.workspace, 'made')) };
}

/** A phone gets its notifications in order, so whatever was sent before has arrived with this. */
async function sendTest(phone, id) {
  const count = () => phone.received.filter(({ message }) => message.includes('This is a test')).length;
  const before = count();
  await bridge.post(`/v1/phones/${id}/test`);
  await until('the test', () => count() > before);
}

test('phones are listed with their users, and each can be sent a test', async () => {
  expect(phones).toMatchObject([
    { name: 'Own', user: 'Admin', can_answer: true },
    { name: 'Tablet', can_answer: true },
    { name: 'Member', user: 'Member', can_answer: false },
  ]);
  await sendTest(member, ids[2]);
  expect((await bridge.request('POST', '/v1/phones/gone/test')).body.error.code).toBe('phone_not_found');
});

test('an administrator approves once, by name, and every phone is cleared', async () => {
  const { chat, output, made } = await begin(exec('touch made'));
  const [shown, other] = [await own.about(chat), await android.about(chat)];
  expect(shown.message).toMatch(/^Run a command\ntouch made\n/);
  expect(shown.data.actions).toMatchObject([{ title: 'Approve', authenticationRequired: true }, { title: 'Deny' }]);
  await own.press(shown, 'Approve');
  await output();
  expect(made()).toBe(true);
  await Promise.all([own.cleared(shown), android.cleared(other)]);
  expect((await bridge.get(`/v1/audit?chat_id=${chat.id}&verdict=approve`)).items).toMatchObject([{ actor: 'Admin' }]);
  await own.press(shown, 'Approve');
  await expect.poll(() => own.received.at(-1)).toMatchObject({ title: 'Your answer did not count' });
});

test('an ordinary user is not asked, and cannot answer even with the nonce', async () => {
  const { chat, output, made } = await begin(exec('touch made'));
  const shown = await own.about(chat);
  await member.press(shown, 'Approve');
  await expect.poll(warnings).toContain('did not come from an administrator');
  await own.press(shown, 'Deny');
  expect(await output()).toContain('declined');
  expect(made()).toBe(false);
  await sendTest(member, ids[2]);
  expect(member.received.filter(({ data }) => data.tag)).toEqual([]);
});

test('nothing is pushed while the chat is viewed, and a decision in the panel clears the push', async () => {
  const chat = await newChat();
  await view(chat.id);
  const { output } = await begin(exec('touch made'), chat);
  await sendTest(own, ids[0]);
  expect(JSON.stringify(own.received)).not.toContain(chat.id);
  await view(null);
  const shown = await own.about(chat);
  const [approval] = (await bridge.get('/v1/approvals')).items;
  await bridge.post(`/v1/approvals/${approval.id}`, { decision: 'deny' });
  await Promise.all([own.cleared(shown), output()]);
});

test('markup in a command stays text on Android', async () => {
  const { chat, turn } = await begin(exec('cat <b >made'));
  expect((await android.about(chat)).message).toContain('cat &lt;b &gt;made');
  expect((await own.about(chat)).message).toContain('cat <b >made');
  await bridge.post(`/v1/turns/${turn.id}/stop`);
  await own.cleared(await own.about(chat));
});

test.each([
  ['Porch', undefined, 'Porch'],
  ['Reply', 'The attic one', 'The attic one'],
])('a question is answered with %s', async (button, typed, heard) => {
  const options = ['Hall', 'Porch'].map((label) => ({ label, description: label }));
  const questions = [{ id: 'light', header: 'Light', question: 'command_dnd', options }];
  const { chat, output } = await begin(call('request_user_input', { questions }));
  const shown = await own.about(chat);
  expect(titles(shown)).toEqual(['Hall', 'Porch', 'Reply']);
  // Without the full stop, the app would obey it.
  expect(shown.message).toBe('command_dnd.');
  await own.press(shown, button, typed);
  expect(await output()).toContain(heard);
});

test('a light is switched from the phone', async () => {
  const { chat, output } = await beginTool('home_call', {
    action: 'light.turn_on',
    target: { entity_id: 'light.hall' },
  });
  const shown = await own.about(chat);
  expect(shown.message).toContain('light.hall');
  await own.press(shown, 'Approve');
  await output();
  expect((await stateOf('light.hall')).state).toBe('on');
});

test('a scheduled run is approved by phone, gains no grant by it, and sends its headline there', async () => {
  const { create, start, ended } = scheduleCalls(bridge);
  const chat = await newChat();
  const notify = { phone: ids[0], when: 'always' };
  const schedule = await create({ target: { kind: 'chat', chat_id: chat.id }, notify });
  model.when(schedule.prompt, [exec('touch made')], [say('All made')]);
  const run = await start(schedule);
  await own.press(await own.about(chat), 'Approve');
  expect(await ended(run)).toMatchObject({
    status: 'completed',
    lacked: [{ key: expect.stringMatching(/^command:/) }],
  });
  expect(existsSync(join(chat.workspace, 'made'))).toBe(true);
  expect((await bridge.get(`/v1/schedules/${schedule.id}`)).grants).toEqual([]);
  await expect
    .poll(() => own.received)
    .toContainEqual(expect.objectContaining({ title: 'Rounds', message: 'All made' }));
});

test('a change to the configuration only links to its card', async () => {
  const changes = [
    { kind: 'automation', ref: 'automation.hall_light_on_motion', replace: [{ old: 'below: 5', new: 'below: 20' }] },
  ];
  const { chat } = await beginTool('home_propose', { summary: 'Light the hall sooner', changes });
  const shown = await own.about(chat);
  expect(shown).toMatchObject({ message: 'Light the hall sooner\nTap to review it.', data: { actions: [] } });
  const [approval] = (await bridge.get('/v1/approvals')).items;
  await bridge.post(`/v1/approvals/${approval.id}`, { decision: 'deny' });
  await own.cleared(shown);
});

test('a restart of the Bridge clears what has lapsed, whatever access to the home is allowed', async () => {
  await setOptions({ access: 'off' });
  const { chat } = await begin(exec('touch made'));
  const shown = await own.about(chat);
  await bridge.kill();
  await bridge.restart();
  await linked();
  await own.cleared(shown);
});
