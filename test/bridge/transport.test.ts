// Codex's connection to OpenAI: a WebSocket that outlives a turn, HTTP when that is declined, and tokens that run out.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, test } from 'vitest';
import { exec, hold, say } from '../../dev/service/model.ts';
import { bridgeForFile } from '../stack/fixture.ts';

const { model, bridge } = await bridgeForFile();
const { catalogue } = model;

const last = (prompt: string) => model.requestsFor(prompt).at(-1);
const socketOf = (prompt: string) => last(prompt).headers['sec-websocket-key'];
const savedTokens = () => JSON.parse(readFileSync(join(bridge.data, 'codex/auth.json'), 'utf8')).tokens;

afterEach(() => {
  Object.assign(model, { webSockets: true, catalogue });
});

test("a chat's turns share one compressed WebSocket, and the model sees each message once", async () => {
  const chat = await bridge.newChat({ model: 'gpt-5.5' });
  model.when('First of two', [exec('echo $((6*7))s')], [say('An answer')]);
  await bridge.runTurn(chat, 'First of two');
  await bridge.runTurn(chat, 'Second of two');
  const { headers, raw } = last('Second of two');
  expect(headers).toMatchObject({ upgrade: 'websocket', 'sec-websocket-key': socketOf('First of two') });
  expect(headers['sec-websocket-extensions']).toContain('permessage-deflate');
  expect(raw.match(/First of two|42s|An answer|Second of two/g)).toEqual([
    'First of two',
    '42s',
    'An answer',
    'Second of two',
  ]);
  // Each rating had a socket too, which must not stay open.
  expect(model.guardian.requestsFor('of two')).toHaveLength(2);
  await expect.poll(() => model.openSockets).toBe(1);
});

test('a socket that is cut between turns or within one loses nothing', async () => {
  const chat = await bridge.newChat();
  await bridge.runTurn(chat, 'Before the cut');
  model.dropSockets();
  const held = hold();
  model.when('After the cut', [say(['Half an ', held, 'answer'])], [say('A whole answer')]);
  const turn = await bridge.send(chat, 'After the cut');
  await held.reached;
  model.dropSockets();
  expect(await bridge.waitForTurn(turn)).toMatchObject({ status: 'completed', text: 'A whole answer' });
  expect(last('After the cut').raw).toContain('Before the cut');
});

test.each(['websocket_connection_limit_reached', 'previous_response_not_found'])('%s goes unnoticed', async (code) => {
  const chat = await bridge.newChat();
  model.when(code, { status: 400, body: { error: { code } } }, [say('Carried on')]);
  expect(await bridge.runTurn(chat, code)).toMatchObject({ status: 'completed', text: 'Carried on' });
  expect((await bridge.items(chat)).map(({ kind }) => kind)).not.toContain('notice');
});

describe.each([
  ['a WebSocket', true, { upgrade: 'websocket' }],
  ['HTTP', false, { 'content-encoding': 'zstd' }],
])('over %s', (name, webSockets, headers) => {
  async function stalled(prompt: string) {
    model.webSockets = webSockets;
    const [chat, held] = [await bridge.newChat(), hold()];
    model.when(prompt, [say(['Half an ', held, 'answer'])]);
    const turn = await bridge.send(chat, prompt);
    await held.reached;
    await expect.poll(async () => JSON.stringify(await bridge.items(chat))).toContain('Half an');
    expect(last(prompt).headers).toMatchObject(headers);
    return { chat, turn, held };
  }

  test('Stop ends a stalled reply, and the rest of it reaches no later turn', async () => {
    const { chat, turn, held } = await stalled(`Stall ${name}`);
    await bridge.post(`/v1/turns/${turn.id}/stop`);
    expect((await bridge.waitForTurn(turn)).text).toBe('Half an ');
    held.release();
    expect(await bridge.runTurn(chat, `Go on ${name}`)).toMatchObject({ status: 'completed', text: 'OK' });
    expect(last(`Go on ${name}`).raw).toContain(`Stall ${name}`);
  });

  test('steering in the middle of a reply reaches the model once, and leaves no item unfinished', async () => {
    const { chat, turn, held } = await stalled(`Begin ${name}`);
    model.when(`Steer ${name}`, [say('Steered')]);
    await bridge.post(`/v1/turns/${turn.id}/steer`, { text: `Steer ${name}` });
    held.release();
    expect((await bridge.waitForTurn(turn, 'completed')).text).toContain('Steered');
    expect(last(`Steer ${name}`).raw.split(`Steer ${name}`)).toHaveLength(2);
    expect((await bridge.items(chat)).filter(({ status }) => status === 'running')).toEqual([]);
  });

  test('chats that meet an expired token together go on, and the new one outlives a restart', async () => {
    model.webSockets = webSockets;
    const chats = [await bridge.newChat(), await bridge.newChat(), await bridge.newChat()];
    const issued = model.tokens.issued.length;
    model.tokens.expire();
    const turns = await Promise.all(chats.map((chat, at) => bridge.runTurn(chat, `Renew ${name} ${at}`)));
    expect(turns.map(({ status }) => status)).toEqual(['completed', 'completed', 'completed']);
    expect(model.tokens.issued.length).toBeGreaterThan(issued);

    await bridge.restart();
    model.tokens.expire();
    expect((await bridge.waitForAccount()).status).toBe('signed_in');
    expect((await bridge.runTurn(chats[0], `Renew again ${name}`)).status).toBe('completed');
  });
});

test("the models on offer follow the service's catalogue", async () => {
  model.catalogue = [...catalogue, { ...catalogue[0], slug: 'brand-new', priority: 99 }];
  await bridge.runTurn(await bridge.newChat(), 'Any news?');
  await expect.poll(async () => (await bridge.get('/v1/models')).items.map(({ id }) => id)).toContain('brand-new');
});

test('signing out closes the sockets, and a chat goes on under the next account only', async () => {
  const chat = await bridge.newChat();
  await bridge.runTurn(chat, 'As the first');
  await bridge.post('/v1/account/logout');
  await expect.poll(() => model.openSockets).toBe(0);

  Object.assign(model.account, { id: 'second-account', email: 'second@example.com' });
  await bridge.signIn();
  expect((await bridge.runTurn(chat, 'As the second')).status).toBe('completed');
  expect(last('As the second').headers).toMatchObject({
    authorization: `Bearer ${savedTokens().access_token}`,
    'chatgpt-account-id': 'second-account',
  });
});

async function spendRefreshToken() {
  const body = new URLSearchParams({ grant_type: 'refresh_token', refresh_token: savedTokens().refresh_token });
  expect((await fetch(`${model.url}/oauth/token`, { method: 'POST', body })).status).toBe(200);
  model.tokens.expire();
}

test('a spent refresh token is named when the guardian meets it, and nobody is asked to approve', async () => {
  await bridge.patch('/v1/settings', { guardian: 'all' });
  await spendRefreshToken();
  const turn = await bridge.runTurn(await bridge.newChat(), 'Rated with a spent token');
  expect(turn).toMatchObject({ status: 'failed', error: { code: 'signed_out' } });
  await bridge.waitForAccount('signed_out');
  await bridge.signIn();
});

test('a refresh token that was used elsewhere ends the sign-in, and no socket carries it into the next', async () => {
  // So that the turn itself meets the refusal.
  await bridge.patch('/v1/settings', { guardian: 'off' });
  const chat = await bridge.newChat();
  await bridge.runTurn(chat, 'Before the lapse');
  await spendRefreshToken();
  const turn = await bridge.runTurn(await bridge.newChat(), 'With a spent token');
  expect(turn).toMatchObject({ status: 'failed', error: { message: expect.stringMatching(/sign in/i) } });
  expect((await bridge.waitForAccount('signed_out')).problem.code).toBe('sign_in_lapsed');
  expect(model.requestsFor('With a spent token')).toEqual([]);

  Object.assign(model.account, { id: 'third-account', email: 'third@example.com' });
  await bridge.signIn();
  await bridge.runTurn(chat, 'After the lapse');
  expect(last('After the lapse').headers['chatgpt-account-id']).toBe('third-account');
});
