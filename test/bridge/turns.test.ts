import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { exec, fail, hold, patch, say, think } from '../../dev/service/model.ts';
import { until } from '../../dev/stack/wait.ts';
import { bridgeForFile } from '../stack/fixture.ts';
import { findProcess, isRunning } from '../stack/processes.ts';

const { model, bridge } = await bridgeForFile();
const feed = await bridge.events();

const statusOf = async (turn) => (await bridge.get(`/v1/turns/${turn.id}`)).status;
const stop = (turn) => bridge.post(`/v1/turns/${turn.id}/stop`);

/** Sends a prompt whose reply stalls until `release`. */
async function sendHeld(prompt, chat?) {
  const held = hold();
  model.when(prompt, [held, say(`Answer to ${prompt}`)]);
  const turn = await bridge.send(chat ?? (await bridge.newChat()), prompt);
  return { ...turn, reached: held.reached, release: held.release };
}

describe('a turn', () => {
  test('thinks, runs a command, writes a file and answers', async () => {
    model.when(
      'Do the lot',
      [think('A plan'), exec('echo $((6 * 7))up; exit 3')],
      [patch('*** Add File: note.txt\n+hello')],
      [say(['All ', 'done'])],
    );
    const chat = await bridge.newChat();
    expect(await bridge.runTurn(chat, 'Do the lot')).toMatchObject({
      status: 'completed',
      text: 'All done',
      error: null,
    });

    const items = await bridge.items(chat);
    expect(items).toMatchObject([
      { kind: 'user', text: 'Do the lot' },
      { kind: 'reasoning', text: 'A plan' },
      { kind: 'command', text: expect.stringContaining('6 * 7'), exit_code: 3 },
      { kind: 'file_change', changes: [{ path: 'note.txt', change: 'add' }] },
      { kind: 'assistant', text: 'All done', status: 'completed' },
      { kind: 'changes', files: 1, undone: 0 },
    ]);
    expect(readFileSync(join(chat.workspace, 'note.txt'), 'utf8')).toBe('hello\n');
    expect(await bridge.get(`/v1/chats/${chat.id}`)).toMatchObject({ title: 'Do the lot', status: 'idle' });

    // Home Assistant may log events, so output travels only on request.
    expect(await bridge.get(`/v1/items/${items[2].id}/output`)).toEqual({ output: '42up\n' });
    expect(JSON.stringify(feed.events)).not.toContain('42up');
  });

  test('hands the prompt to the model as text, never to a shell', async () => {
    const prompt = 'Quotes \' " $(touch made) `touch made` \\n \u2028 Grüße 🏠';
    const chat = await bridge.newChat();
    await bridge.runTurn(chat, prompt);
    expect(model.requestsFor('Quotes')[0].prompt).toBe(prompt);
    expect(existsSync(join(chat.workspace, 'made'))).toBe(false);
  });

  test('uses the model and effort of its chat, also after a change', async () => {
    const chat = await bridge.newChat({ model: 'gpt-5.5', effort: 'high' });
    await bridge.runTurn(chat, 'Chosen model');
    expect(model.requestsFor('Chosen model')[0].body).toMatchObject({
      model: 'gpt-5.5',
      reasoning: { effort: 'high' },
    });
    // A thread that began on another model would carry both models' instructions in every request.
    expect(model.requestsFor('Chosen model')[0].raw.includes('<model_switch>')).toBe(false);

    await bridge.patch(`/v1/chats/${chat.id}`, { model: null, effort: null });
    await bridge.runTurn(chat, 'Default model');
    const standard = (await bridge.get('/v1/models')).items.find((entry) => entry.is_default);
    expect(model.requestsFor('Default model')[0].body).toMatchObject({
      model: standard.id,
      reasoning: { effort: standard.default_effort },
    });
  });

  test('shares a workspace only with the chats of its project', async () => {
    const project = await bridge.post('/v1/projects', { name: '../Garden' });
    const [first, second] = await Promise.all([1, 2].map(() => bridge.newChat({ project_id: project.id })));
    const loose = await bridge.newChat();
    expect([first.workspace, second.workspace]).toEqual([project.workspace, project.workspace]);
    expect(loose.workspace).not.toBe(project.workspace);
    expect([project, loose].map(({ workspace }) => join(workspace, '..'))).toEqual([
      bridge.workspaces,
      bridge.workspaces,
    ]);
  });
});

describe('streaming', () => {
  test('text arrives before the reply ends, and a client resumes from its cursor without gap or repeat', async () => {
    const held = hold();
    model.when('Stream it', [say(['One ', '🏠 ', held, 'three ', 'four'])]);
    const chat = await bridge.newChat();
    const first = await bridge.events();
    const turn = await bridge.send(chat, 'Stream it');
    await expect.poll(() => first.streamed(chat.id)).toBe('One 🏠 ');
    expect((await bridge.items(chat)).at(-1)).toMatchObject({ text: 'One 🏠 ', status: 'running' });
    await first.close();

    held.release();
    await bridge.waitForTurn(turn, 'completed');
    const cursor = first.events.at(-1).seq;
    const second = await bridge.events(cursor);
    await second.waitFor('turn.updated', (event) => event.turn.id === turn.id && event.turn.status === 'completed');
    expect(second.hello).toEqual({ type: 'hello', seq: cursor, resumed: true });
    expect(second.streamed(chat.id)).toBe('three four');
    expect(second.ofType('item.delta')[0].offset).toBe('One 🏠 '.length);
    expect(second.events.map(({ seq }) => seq)).toEqual(second.events.map((_, index) => cursor + 1 + index));
    await second.close();
  });

  test('a cursor that the Bridge never issued is told to refetch', async () => {
    const lost = await bridge.events(Number.MAX_SAFE_INTEGER);
    expect(lost.hello.resumed).toBe(false);
    await lost.close();
  });

  test('a fast, long reply arrives whole and in batches', async () => {
    const deltas = Array.from({ length: 20_000 }, (_, index) => `${index} `);
    model.when('Flood', [say(deltas)]);
    const chat = await bridge.newChat();
    const turn = await bridge.runTurn(chat, 'Flood');
    await feed.waitFor('turn.updated', (event) => event.turn.id === turn.id && event.turn.status === 'completed');
    expect(turn.text).toBe(deltas.join(''));
    expect(feed.streamed(chat.id)).toBe(turn.text);
    expect(feed.ofType('item.delta').length).toBeLessThan(deltas.length / 4);
  });
});

describe('Stop', () => {
  test('ends the turn and its command, keeps what was said, and leaves the chat usable', async () => {
    model.when('Sleep long', [say('Sleeping'), exec('sleep 86400', { yield_time_ms: 30_000 })], [hold()]);
    const chat = await bridge.newChat();
    const turn = await bridge.send(chat, 'Sleep long');
    const sleeper = await until('the command', () => findProcess(bridge.pid, 'sleep', '86400'));

    await stop(turn);
    expect(await bridge.waitForTurn(turn)).toMatchObject({ status: 'stopped', text: 'Sleeping' });
    await expect.poll(() => isRunning(sleeper)).toBe(false);
    expect((await bridge.items(chat)).map((item) => item.status)).not.toContain('running');
    expect((await bridge.runTurn(chat, 'Awake?')).status).toBe('completed');
  });

  test('works while the turn is still starting', async () => {
    const turn = await sendHeld('Stopped at once');
    await stop(turn);
    expect((await bridge.waitForTurn(turn)).status).toBe('stopped');
    expect((await bridge.runTurn({ id: turn.chat_id }, 'And now?')).text).toBe('OK');
  });

  test.each([
    ['before any answer', [hold()], { kind: 'notice', level: 'info', code: 'stopped' }],
    ['in mid-answer', [say(['So far', hold()])], { kind: 'assistant', status: 'interrupted' }],
  ])('%s leaves one mark', async (when, reply, mark) => {
    model.when(`Stop ${when}`, reply);
    const chat = await bridge.newChat();
    const turn = await bridge.send(chat, `Stop ${when}`);
    await until('the request', () => model.requestsFor(`Stop ${when}`).length);
    await expect.poll(() => bridge.items(chat)).toHaveLength(mark.kind === 'notice' ? 1 : 2);
    await stop(turn);
    expect(await bridge.items(chat)).toMatchObject([{ kind: 'user' }, mark]);
  });

  test('takes a queued turn out without touching the running one', async () => {
    const running = await sendHeld('Keeps running');
    const queued = await bridge.send({ id: running.chat_id }, 'Never sent');
    await stop(queued);
    running.release();
    expect((await bridge.waitForTurn(running)).status).toBe('completed');
    expect(await statusOf(queued)).toBe('stopped');
    expect(model.requestsFor('Never sent')).toEqual([]);
  });

  test('does not rewrite a finished turn', async () => {
    const turn = await bridge.runTurn(await bridge.newChat(), 'Finished');
    await expect(stop(turn)).rejects.toThrow('turn_not_running');
    expect(await statusOf(turn)).toBe('completed');
  });
});

describe('the queue', () => {
  test('runs three chats at once by default, and more when the setting rises', async () => {
    const turns = [];
    for (const name of ['A', 'B', 'C', 'D', 'E']) turns.push(await sendHeld(`Parallel ${name}`));
    await Promise.all(turns.slice(0, 3).map((turn) => turn.reached));
    expect(await Promise.all(turns.map(statusOf))).toEqual(['running', 'running', 'running', 'queued', 'queued']);

    turns[1].release();
    await turns[3].reached;
    expect(await Promise.all(turns.map(statusOf))).toEqual(['running', 'completed', 'running', 'running', 'queued']);

    await bridge.patch('/v1/settings', { max_parallel_turns: 4 });
    await turns[4].reached;
    for (const turn of turns) turn.release();
    const ended = await Promise.all(turns.map((turn) => bridge.waitForTurn(turn)));
    expect(ended.map((turn) => turn.text)).toEqual([...'ABCDE'].map((name) => `Answer to Parallel ${name}`));
    await bridge.patch('/v1/settings', { max_parallel_turns: 3 });
  });

  test('a second prompt in one chat waits for the first, and then has its context', async () => {
    const first = await sendHeld('First in line');
    await first.reached;
    const second = await bridge.send({ id: first.chat_id }, 'Second in line');
    expect(await statusOf(second)).toBe('queued');

    first.release();
    await bridge.waitForTurn(second, 'completed');
    expect(model.requestsFor('Second in line')[0].raw).toContain('Answer to First in line');
  });
});

describe('an idempotency key', () => {
  const send = (chat, text, idempotency_key) =>
    bridge.request('POST', `/v1/chats/${chat.id}/turns`, { text, idempotency_key });

  test('makes one turn of repeated sends, at once or later', async () => {
    const chat = await bridge.newChat();
    const replies = await Promise.all([1, 2, 3].map(() => send(chat, 'Only once', 'key-1')));
    await bridge.waitForTurn(replies[0].body, 'completed');
    replies.push(await send(chat, 'Only once', 'key-1'));
    expect(new Set(replies.map((reply) => reply.body.id)).size).toBe(1);
    expect(model.requestsFor('Only once')).toHaveLength(1);
  });

  test('is refused with another text, rather than losing that text silently', async () => {
    const chat = await bridge.newChat();
    await bridge.waitForTurn((await send(chat, 'This text', 'key-2')).body);
    expect((await send(chat, 'Another text', 'key-2')).status).toBe(409);
  });
});

describe('a provider failure', () => {
  const resets_at = Math.round(Date.now() / 1000) + 3600;

  test.each([
    ['usage limit', { status: 429, body: { error: { type: 'usage_limit_reached', resets_at } } }, /usage limit/i],
    ['bad request', { status: 400, body: { error: { message: 'No such parameter' } } }, /No such parameter/],
  ])('%s fails the turn with its cause, and the chat goes on', async (name, reply, cause) => {
    const chat = await bridge.newChat();
    model.always(`Provoke ${name}`, reply);
    const turn = await bridge.runTurn(chat, `Provoke ${name}`);
    expect(turn).toMatchObject({ status: 'failed', error: { message: expect.stringMatching(cause) } });
    expect((await bridge.items(chat)).at(-1)).toMatchObject({ kind: 'notice', level: 'error', code: turn.error.code });
    expect((await bridge.runTurn(chat, 'Better now?')).status).toBe('completed');
  });

  test('in the middle of a reply keeps the partial answer', async () => {
    model.when('Break off', [say(['Half an ', fail('context_length_exceeded', 'Too long'), 'answer'])]);
    const turn = await bridge.runTurn(await bridge.newChat(), 'Break off');
    expect(turn).toMatchObject({
      status: 'failed',
      text: 'Half an ',
      error: { message: expect.stringMatching(/new chat/i) },
    });
  });

  test('in the middle of a reply, once retried, does not repeat the start of the answer', async () => {
    model.when('Stumble', [say(['Hello wor', fail('server_error', 'Oops'), 'ld'])], [say('Hello world')]);
    const turn = await bridge.runTurn(await bridge.newChat(), 'Stumble');
    expect(turn).toMatchObject({ status: 'completed', text: 'Hello world' });
  });

  test('that passes is retried', async () => {
    model.when('Hiccup', { status: 500 }, [say('Recovered')]);
    expect(await bridge.runTurn(await bridge.newChat(), 'Hiccup')).toMatchObject({
      status: 'completed',
      text: 'Recovered',
    });
  });
});
