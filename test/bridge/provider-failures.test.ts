// What people are told when OpenAI fails, and what becomes of their other messages.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { describe, expect, onTestFinished, test } from 'vitest';
import { WebSocket } from 'ws';
import { exec, fail, hold, say } from '../../dev/service/model.ts';
import { until } from '../../dev/stack/wait.ts';
import { bridgeForFile } from '../stack/fixture.ts';

const { model, bridge } = await bridgeForFile({ guardian: null });
await bridge.patch('/v1/settings', { max_parallel_turns: 8 });

const LIMIT = { status: 429, body: { error: { type: 'usage_limit_reached' } } };
const REGION = 'Country, region, or territory not supported';
const NO_MODEL = { status: 404, body: { error: { code: 'model_not_found', message: 'No such model' } } };

const notices = async (chat) => (await bridge.items(chat)).filter(({ code }) => code === 'model_retired');
const queueOf = async (chat) => (await bridge.get(`/v1/chats/${chat.id}/queue`)).items;
const resume = (chat) => bridge.request('POST', `/v1/chats/${chat.id}/queue/resume`);

async function assist(text: string) {
  const socket = new WebSocket(`${bridge.url}/link/assist`, { headers: { authorization: `Bearer ${bridge.token}` } });
  const events = [];
  socket.on('message', (data) => events.push(JSON.parse(String(data))));
  await once(socket, 'open');
  socket.send(JSON.stringify({ source: 'assist', attended: true, guardian: true, patience_seconds: 60, text }));
  const end = await until('the end', () => events.find(({ type }) => type === 'done' || type === 'error'));
  socket.close();
  return end;
}

async function action(prompt: string) {
  const caller = { entity_id: `automation.a${randomUUID().slice(0, 8)}`, name: 'Test', user_id: null };
  const { turn_id } = await bridge.post('/link/actions/run', { prompt, caller: { ...caller, caused_by_codex: false } });
  return bridge.waitForTurn({ id: turn_id });
}

/** The service answers this to the guardian and to Codex alike. */
function failing(reply): string {
  const text = `Hello ${randomUUID()}`;
  model.guardian.when(text, reply);
  model.always(text, reply);
  return text;
}

async function queueBehind(reply) {
  const chat = await bridge.newChat();
  const gate = hold();
  model.when(`Opening ${chat.id}`, [gate, say('Done')]);
  await bridge.send(chat, `Opening ${chat.id}`);
  const first = await bridge.send(chat, failing(reply));
  const others = [await bridge.send(chat, `Second ${chat.id}`), await bridge.send(chat, `Third ${chat.id}`)];
  await gate.reached;
  return { chat, first, others, go: gate.release };
}

describe.each(['all', 'off'])('with the guardian set to %s', (guardian) => {
  const watch = () => bridge.patch('/v1/settings', { guardian });

  test.each([
    ['a usage limit', LIMIT, 'usage_limit', /usage limit/],
    ['429', { status: 429 }, 'provider_busy', /Wait a little/],
    ['403', { status: 403, body: { error: { message: REGION } } }, 'provider_refused', new RegExp(`${REGION}$`)],
    ['404', { status: 404, body: { error: { message: 'Gone' } } }, 'provider_refused', /HTTP 404.*Gone$/],
    ['response.failed', [fail('invalid_prompt', 'Not that')], 'turn_failed', /Not that/],
  ])('%s is named to a chat, an action and Assist', async (_, reply, code, words) => {
    await watch();
    const text = failing(reply);
    const problem = { code, message: expect.stringMatching(words) };
    const failed = { status: 'failed', error: problem };
    const chat = await bridge.newChat();
    const ends = await Promise.all([bridge.runTurn(chat, text), action(text), assist(text)]);
    expect(ends).toMatchObject([failed, failed, problem]);
    expect(model.requestsFor(text).length > 0).toBe(guardian === 'off');
  });

  test('a lapsed sign-in is named, and the queue waits for the next one', async () => {
    await watch();
    const { chat, first, others, go } = await queueBehind({ status: 401 });
    model.account.expired = true;
    go();
    expect(await bridge.waitForTurn(first)).toMatchObject({ status: 'failed', error: { code: 'signed_out' } });
    await bridge.waitForAccount('signed_out');
    model.account.expired = false;
    expect((await resume(chat)).body.error.code).toBe('signed_out');
    await bridge.signIn();
    expect(await queueOf(chat)).toMatchObject([{ held: true }, { held: true }]);
    await resume(chat);
    for (const turn of others) await bridge.waitForTurn(turn, 'completed');
  });

  test('the queue waits after a usage limit, through a restart and a newer message, until it is resumed', async () => {
    await watch();
    const { chat, first, others, go } = await queueBehind(LIMIT);
    go();
    expect((await bridge.waitForTurn(first)).error?.code).toBe('usage_limit');
    await bridge.restart();
    await watch();
    expect(await bridge.get(`/v1/chats/${chat.id}`)).toMatchObject({ status: 'idle', active_turn_id: null });
    expect((await bridge.runTurn(chat, `Newer ${chat.id}`)).status).toBe('completed');
    expect(await queueOf(chat)).toMatchObject(others.map(({ id }) => ({ id, held: true, can_steer: false })));
    expect(await queueOf(await bridge.post(`/v1/chats/${chat.id}/fork`))).toEqual([]);

    await resume(chat);
    for (const turn of others) await bridge.waitForTurn(turn, 'completed');
    const heard = model.requestsFor(chat.id).map(({ prompt }) => prompt.split(' ')[0]);
    expect(heard).toEqual(['Opening', 'Newer', 'Second', 'Third']);
  });
});

describe('a listed model that is not found', () => {
  const copiesOf = (text, request) => request.raw.split(text).length - 1;
  const asked = (name) => model.requestsFor(({ body }) => body.model === name).length;

  async function modelOf(chat) {
    const text = `Which model ${randomUUID()}`;
    await bridge.runTurn(chat, text);
    return model.requestsFor(text)[0].body.model;
  }

  function withdraw(name, reply = NO_MODEL) {
    onTestFinished(model.always(({ body }) => body.model === name, reply));
    // What was refused is forgotten with the process.
    onTestFinished(async () => void (await bridge.restart()));
  }

  test('gives way to another, with one notice and one copy of the message, and is not asked again', async () => {
    const chat = await bridge.newChat();
    const usual = await modelOf(chat);
    withdraw(usual);
    expect(await bridge.runTurn(chat, 'Water the ferns')).toMatchObject({ status: 'completed', text: 'OK' });
    const answered = model.requests.at(-1);
    expect(copiesOf('Water the ferns', answered)).toBe(1);
    const text = `${usual} is no longer offered, so ${answered.body.model} answers instead.`;

    const before = asked(usual);
    expect(await modelOf(chat)).toBe(answered.body.model);
    expect(await notices(chat)).toMatchObject([{ code: 'model_retired', text }]);
    expect(await modelOf(await bridge.newChat({ model: usual }))).toBe(answered.body.model);
    expect((await action('Feed the cat')).status).toBe('completed');
    expect(asked(usual)).toBe(before);
  });

  test('in the middle of a turn hands its work on', async () => {
    const chat = await bridge.newChat({ model: 'gpt-5.5' });
    const detail = "The 'gpt-5.5' model is not supported when using Codex with a ChatGPT account.";
    withdraw('gpt-5.5', { status: 400, body: { detail } });
    model.when('Count the sheep', [exec('echo $((40 + 2))')]);
    expect(await bridge.runTurn(chat, 'Count the sheep')).toMatchObject({ status: 'completed', text: 'OK' });
    expect(copiesOf('Count the sheep', model.requests.at(-1))).toBe(1);
  });

  test('gives way although it cannot summarise the chat for the next one', async () => {
    const chat = await bridge.newChat();
    const usual = await modelOf(chat);
    const { catalogue } = model;
    model.catalogue = catalogue.filter(({ slug }) => slug !== usual);
    onTestFinished(async () => {
      model.catalogue = catalogue;
      await bridge.restart();
    });
    // Before a model of another generation takes over, Codex asks the last one for a summary.
    await bridge.patch(`/v1/chats/${chat.id}`, { model: 'gpt-5.5' });
    expect(await bridge.runTurn(chat, 'Lock the shed')).toMatchObject({ status: 'completed', text: 'OK' });
    expect(model.requests.at(-1).body.model).toBe('gpt-5.5');
    expect(copiesOf('Lock the shed', model.requests.at(-1))).toBe(1);
  });

  test('is replaced for Assist', async () => {
    const { model: small } = await assist('Good morning');
    withdraw(small);
    const answer = await assist('Good evening');
    expect(answer).toMatchObject({ type: 'done', text: 'OK' });
    expect(answer.model).not.toBe(small);
  });

  test('is replaced for the guardian', async () => {
    await bridge.patch('/v1/settings', { guardian: 'all' });
    const chat = await bridge.newChat();
    await bridge.runTurn(chat, 'Rate this first');
    const small = model.guardian.requests.at(-1).body.model;
    const answer = model.guardian.answer.bind(model.guardian);
    let refusals = 0;
    model.guardian.answer = (request) => (request.body.model === small && ++refusals ? NO_MODEL : answer(request));
    onTestFinished(() => {
      model.guardian.answer = answer;
    });
    for (const text of ['Rate this too', 'And this'])
      expect((await bridge.runTurn(chat, text)).status).toBe('completed');
    expect(refusals).toBe(1);
    expect(await notices(chat)).toMatchObject([{ code: 'model_retired', text: expect.stringMatching(/guardian/) }]);
  });

  test('fails by name when all are, and locks nothing', async () => {
    const chat = await bridge.newChat();
    const restore = model.always(() => true, NO_MODEL);
    const turn = await bridge.runTurn(chat, 'Anybody there');
    restore();
    expect(turn.error).toMatchObject({ code: 'model_unavailable', message: expect.stringMatching(/every model/) });
    expect((await bridge.runTurn(chat, 'And now')).status).toBe('completed');
  });
});
