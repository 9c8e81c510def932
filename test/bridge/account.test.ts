import { beforeEach, expect, test } from 'vitest';
import { hold, say } from '../../dev/service/model.ts';
import { bridgeForFile } from '../stack/fixture.ts';
import { findProcess } from '../stack/processes.ts';

const { model, bridge } = await bridgeForFile({ signIn: false });

const account = () => bridge.get('/v1/account');

async function beginLogin() {
  model.account.login = 'pending';
  await bridge.post('/v1/account/login');
  return bridge.waitForAccount('signing_in');
}

beforeEach(async () => {
  Object.assign(model.account, { login: 'approved', expired: false });
  await bridge.waitForHealth('ready');
  const { status } = await bridge.waitForAccount();
  if (status === 'signing_in') await bridge.delete('/v1/account/login');
  if (status === 'signed_in') await bridge.post('/v1/account/logout');
  await bridge.waitForAccount('signed_out');
});

test('signed out, chat is not offered and a prompt never reaches the model', async () => {
  const capabilities = await bridge.get('/v1/capabilities');
  expect(capabilities.sign_in.available).toBe(true);
  expect(capabilities.chat).toEqual({ available: false, reason: expect.stringMatching(/sign in/i) });

  const chat = await bridge.newChat();
  const reply = await bridge.request('POST', `/v1/chats/${chat.id}/turns`, { text: 'Anyone there?' });
  expect(reply.body.error.code).toBe('signed_out');
  expect(model.requestsFor('Anyone there?')).toEqual([]);
});

test('device sign-in shows a link and a code, and keeps the code out of events and the log', async () => {
  const feed = await bridge.events();
  const { login } = await beginLogin();
  expect(login).toMatchObject({ user_code: model.account.userCode, verification_url: `${model.url}/codex/device` });
  expect(Date.parse(login.expires_at)).toBeGreaterThan(Date.now());

  model.account.login = 'approved';
  expect(await bridge.waitForAccount('signed_in')).toMatchObject({
    email: model.account.email,
    plan: 'plus',
    login: null,
    problem: null,
  });
  await feed.waitFor('account.changed');
  expect(JSON.stringify(feed.events) + bridge.log).not.toContain(model.account.userCode);
  expect((await bridge.get('/v1/capabilities')).chat.available).toBe(true);
  await feed.close();
});

test('a cancelled sign-in is no failure, and can be started again', async () => {
  await beginLogin();
  await bridge.delete('/v1/account/login');
  expect(await bridge.waitForAccount('signed_out')).toMatchObject({ login: null, problem: null });

  model.account.login = 'approved';
  expect((await bridge.signIn()).problem).toBeNull();
});

test('a refused sign-in says so', async () => {
  await beginLogin();
  model.account.login = 'refused';
  const { problem, login } = await bridge.waitForAccount('signed_out');
  expect(login).toBeNull();
  expect(problem.message).toMatch(/sign-in/i);
});

test('an account that does not allow device codes is told so', async () => {
  model.account.login = 'disabled';
  const reply = await bridge.request('POST', '/v1/account/login');
  expect(reply.body.error.message).toMatch(/device code/i);
  expect((await account()).status).toBe('signed_out');
});

test('a sign-in does not stick when Codex dies in the middle of it', async () => {
  await beginLogin();
  process.kill(findProcess(bridge.pid, 'codex', 'app-server'), 'SIGKILL');
  await bridge.waitForAccount('signed_out');
  await bridge.waitForHealth('ready');

  model.account.login = 'approved';
  expect((await bridge.signIn()).email).toBe(model.account.email);
});

test('the sign-in survives a restart, and so does signing out', async () => {
  await bridge.signIn();
  await bridge.restart();
  expect((await bridge.waitForAccount()).status).toBe('signed_in');

  model.accountRequests.length = 0;
  await bridge.post('/v1/account/logout');
  expect(model.accountRequests).toContain('POST /oauth/revoke');
  await bridge.restart();
  expect(await bridge.waitForAccount()).toMatchObject({ status: 'signed_out', email: null });
});

test('an expired sign-in fails the turn and no longer looks valid', async () => {
  await bridge.signIn();
  model.account.expired = true;
  model.always('Expired prompt', { status: 401 });

  const turn = await bridge.runTurn(await bridge.newChat(), 'Expired prompt');
  expect(turn).toMatchObject({ status: 'failed', error: { message: expect.stringMatching(/sign in/i) } });
  await bridge.waitForAccount('signed_out');
});

test('a prompt queued before signing out is not sent under the next sign-in', async () => {
  await bridge.signIn();
  const chat = await bridge.newChat();
  const held = hold();
  model.when('Before signing out', [held, say('Late')]);
  const running = await bridge.send(chat, 'Before signing out');
  const queued = await bridge.send(chat, 'Left in the queue');
  await held.reached;

  await bridge.post('/v1/account/logout');
  held.release();
  await bridge.signIn();
  await bridge.waitForTurn(running);
  expect((await bridge.runTurn(chat, 'After signing in')).status).toBe('completed');
  expect((await bridge.get(`/v1/chats/${chat.id}/queue`)).items).toMatchObject([{ id: queued.id, held: true }]);
  expect(model.requestsFor('Left in the queue')).toEqual([]);
});

test('signing out ends a running turn, so that it cannot go on under the next account', async () => {
  await bridge.signIn();
  const held = hold();
  model.when('Still at work', [held, say('Late')]);
  const turn = await bridge.send(await bridge.newChat(), 'Still at work');
  await held.reached;

  await bridge.post('/v1/account/logout');
  expect(await bridge.waitForTurn(turn)).toMatchObject({ status: 'failed', error: { code: 'signed_out' } });
});

test('models, efforts and usage windows come from Codex', async () => {
  model.account.usage = [{ percent: 61, minutes: 10_080 }];
  await bridge.signIn();

  const { items } = await bridge.get('/v1/models');
  const defaults = items.filter((entry) => entry.is_default);
  expect(defaults).toHaveLength(1);
  expect(defaults[0].efforts.map((effort) => effort.id)).toContain(defaults[0].default_effort);

  const { windows } = await bridge.get('/v1/account/usage');
  expect(windows).toEqual([{ used_percent: 61, minutes: 10_080, resets_at: expect.any(String) }]);
});
