import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { exec, hold, say } from '../../dev/service/model.ts';
import { until } from '../../dev/stack/wait.ts';
import { bridgeForFile } from '../stack/fixture.ts';
import { descendants, findProcess, isRunning } from '../stack/processes.ts';

const { model, bridge } = await bridgeForFile();

const codexPid = () => findProcess(bridge.pid, 'codex', 'app-server');

async function killCodex() {
  const pid = codexPid();
  process.kill(pid, 'SIGKILL');
  await until('another Codex', () => ![undefined, pid].includes(codexPid()));
  await bridge.waitForHealth('ready');
}

async function killBridge() {
  await bridge.kill();
  await bridge.restart();
}

async function stopBridge() {
  expect(await bridge.kill('SIGTERM')).toBe(0);
  await bridge.restart();
}

describe.each([
  ['kill -9 of Codex', killCodex],
  ['kill -9 of the Bridge', killBridge],
  ['SIGTERM to the Bridge', stopBridge],
])('after %s', (cause, disrupt) => {
  test('seen text is kept, commands are gone, turns read interrupted, and chats go on with their context', async () => {
    await bridge.signIn();
    const [talking, working, unused] = await Promise.all([1, 2, 3].map(() => bridge.newChat()));
    const feed = await bridge.events();
    model.when('Remember', [say('Noted: the heron')]);
    await bridge.runTurn(talking, 'Remember the heron');
    model.when('Tell a story', [say(['Once upon ', 'a time 🏠', hold(), ' never sent'])]);
    model.when('Work on', [exec('sleep 86400', { yield_time_ms: 30_000 })], [hold()]);
    const story = await bridge.send(talking, 'Tell a story');
    const work = await bridge.send(working, 'Work on');
    await expect.poll(() => feed.streamed(talking.id)).toContain('Once upon a time 🏠');
    await until('the command', () => findProcess(bridge.pid, 'sleep', '86400'));
    const before = descendants(bridge.pid).map(({ pid }) => pid);

    await disrupt();

    expect(await bridge.waitForTurn(story)).toMatchObject({ status: 'interrupted', text: 'Once upon a time 🏠' });
    expect((await bridge.waitForTurn(work)).status).toBe('interrupted');
    await expect.poll(() => before.filter(isRunning)).toEqual([]);
    for (const chat of [talking, working]) {
      expect((await bridge.items(chat)).map((item) => item.status)).not.toContain('running');
      expect(await bridge.get(`/v1/chats/${chat.id}`)).toMatchObject({ status: 'idle', active_turn_id: null });
    }

    await bridge.waitForAccount('signed_in');
    for (const chat of [talking, working, unused]) {
      expect((await bridge.runTurn(chat, `Go on after ${cause}`)).status).toBe('completed');
    }
    const [next] = model.requestsFor(`Go on after ${cause}`);
    expect(next.raw).toContain('Noted: the heron');
    expect(next.raw).toContain('Tell a story');
    await bridge.runTurn(talking, `And again after ${cause}`);
    for (const { raw } of [next, ...model.requestsFor(`And again after ${cause}`)]) {
      expect(raw.split('Once upon a time')).toHaveLength(2);
    }
    await feed.close();
  });
});

test('a restart keeps settings, queued prompts and idempotency keys, and tells old cursors to refetch', async () => {
  await bridge.patch('/v1/settings', { max_parallel_turns: 1 });
  const feed = await bridge.events();
  const held = hold();
  model.when('Hog the slot', [held]);
  await bridge.send(await bridge.newChat(), 'Hog the slot');
  await held.reached;
  const chat = await bridge.newChat();
  const send = () => bridge.post(`/v1/chats/${chat.id}/turns`, { text: 'Still queued', idempotency_key: 'kept' });
  const queued = await send();

  await killBridge();

  expect((await bridge.waitForTurn(queued)).status).toBe('completed');
  expect((await send()).id).toBe(queued.id);
  expect(model.requestsFor('Still queued')).toHaveLength(1);
  expect(await bridge.get('/v1/settings')).toMatchObject({ max_parallel_turns: 1 });
  const after = await bridge.events(feed.events.at(-1).seq);
  expect(after.hello.resumed).toBe(false);
  await after.close();
});

test('a sandbox that outlived its Codex is ended, and no other is', async () => {
  const [orphan, stranger] = ['.scratch/chat', '.scratch-of-another'].map((folder) => {
    const temporary = ['--setenv', 'TMPDIR', join(bridge.workspaces, folder)];
    const sandbox = spawn('bwrap', ['--die-with-parent', '--dev-bind', '/', '/', ...temporary, 'sleep', '600']);
    onTestFinished(() => void sandbox.kill());
    return sandbox.pid;
  });
  await killCodex();
  await expect.poll(() => isRunning(orphan)).toBe(false);
  expect(isRunning(stranger)).toBe(true);
});

test.each([
  ['its turn', (chat) => bridge.runTurn(chat, 'Run something')],
  ['Codex', killCodex],
])('a running sandbox that lost its launcher ends after %s, and no other does', async (_what, end) => {
  const chat = await bridge.newChat();
  model.when('Run something', [exec('true')], [say('Done')]);
  const [orphan, stranger] = [`.scratch/${chat.id}`, '.scratch-of-another'].map((folder) => {
    const profile = JSON.stringify({ path: join(bridge.workspaces, folder) });
    const sandbox = spawn('sh', ['-c', 'read line', profile], { argv0: 'codex-linux-sandbox' });
    onTestFinished(() => void sandbox.kill());
    return sandbox.pid;
  });
  await end(chat);
  await expect.poll(() => isRunning(orphan)).toBe(false);
  expect(isRunning(stranger)).toBe(true);
});

test('Stop works when Codex is frozen', async () => {
  const held = hold();
  model.when('Freeze', [held]);
  const chat = await bridge.newChat();
  const turn = await bridge.send(chat, 'Freeze');
  await held.reached;
  process.kill(codexPid(), 'SIGSTOP');

  await bridge.post(`/v1/turns/${turn.id}/stop`);
  expect((await bridge.waitForTurn(turn)).status).toBe('stopped');
  await bridge.waitForHealth('ready');
  expect((await bridge.runTurn(chat, 'Thawed?')).status).toBe('completed');
});

test('Stop works when Codex froze before the turn had a thread', async () => {
  const chat = await bridge.newChat();
  process.kill(codexPid(), 'SIGSTOP');
  const turn = await bridge.send(chat, 'Frozen from the start');

  expect((await bridge.post(`/v1/turns/${turn.id}/stop`)).status).toBe('stopped');
  await bridge.waitForHealth('ready');
  expect((await bridge.runTurn(chat, 'Thawed now?')).status).toBe('completed');
});
