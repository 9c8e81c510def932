// Codex keeps a loaded thread's settings, so the Bridge does not name them for every turn.
import { existsSync, readdirSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { exec, fail, hold, say } from '../../dev/service/model.ts';
import { bridgeForFile } from '../stack/fixture.ts';
import { descendants } from '../stack/processes.ts';

const { model, bridge } = await bridgeForFile();
const other = (await bridge.get('/v1/models')).items.find(({ is_default }) => is_default).id;

const USUAL = { model: 'gpt-5.5', effort: 'high', mode: 'auto' };

const expectOurPromptOnce = (raw) => expect(raw.match(/You are Codex, \w+ \w+/g)).toEqual(['You are Codex, a helper']);

/** Runs a turn that tries to write, and checks it against what its chat says. */
async function expectInForce(chat, settings) {
  const name = crypto.randomUUID();
  model.when(name, [exec(`python3 -c "open('${name}', 'w')"`, { yield_time_ms: 30_000 })], [say('Done')]);
  expect(await bridge.runTurn(chat, name)).toMatchObject({ status: 'completed' });
  const { body, raw, outputs } = model.requestsFor(name).at(-1);
  const writes = settings.mode === 'auto';
  expect(body).toMatchObject({ model: settings.model, reasoning: { effort: settings.effort, summary: 'auto' } });
  expect(outputs[0].includes('Read-only file system')).toBe(!writes);
  expect(existsSync(join(chat.workspace, name))).toBe(writes);
  // Codex itself repeats the prompt once after a change to a model that calls tools directly.
  expectOurPromptOnce(
    settings.model === USUAL.model ? raw.replace(/<model_switch>.*?You are Codex, a helper/, '') : raw,
  );
  const manner = raw.split('<collaboration_mode># ').at(-1);
  expect(manner.startsWith('Plan')).toBe(settings.mode === 'plan');
}

const MISHAPS = {
  async 'is stopped'(chat, prompt) {
    const gap = hold();
    model.when(prompt, [gap]);
    const turn = await bridge.send(chat, prompt);
    await gap.reached;
    await bridge.post(`/v1/turns/${turn.id}/stop`);
  },
  async 'is stopped at once'(chat, prompt) {
    model.when(prompt, [hold()]);
    await bridge.post(`/v1/turns/${(await bridge.send(chat, prompt)).id}/stop`);
  },
  async fails(chat, prompt) {
    model.when(prompt, [fail('context_length_exceeded', 'Too long')]);
    expect(await bridge.runTurn(chat, prompt)).toMatchObject({ status: 'failed' });
  },
};

test.each([{ model: other }, { effort: 'low' }, { mode: 'read' }, { mode: 'plan' }])(
  'a change to %j, and back, holds for each later turn',
  async (change) => {
    const chat = await bridge.newChat(USUAL);
    await expectInForce(chat, USUAL);
    for (const settings of [{ ...USUAL, ...change }, USUAL]) {
      await bridge.patch(`/v1/chats/${chat.id}`, settings);
      await expectInForce(chat, settings);
      await expectInForce(chat, settings);
    }
  },
);

test.each(Object.entries(MISHAPS))('a change holds although its first turn %s', async (_what, mishap) => {
  const chat = await bridge.newChat({ model: other, effort: 'low', mode: 'plan' });
  await bridge.runTurn(chat, 'Begin');
  for (const settings of [USUAL, { ...USUAL, model: other, effort: 'low' }]) {
    await bridge.patch(`/v1/chats/${chat.id}`, settings);
    await mishap(chat, crypto.randomUUID());
    await expectInForce(chat, settings);
  }
});

/** A loaded thread keeps its record open. */
function loadedThreads() {
  const { pid } = descendants(bridge.pid).findLast(({ argv }) => argv[1] === 'app-server');
  const open = readdirSync(`/proc/${pid}/fd`).flatMap((fd) => {
    try {
      return readlinkSync(`/proc/${pid}/fd/${fd}`);
    } catch {
      return []; // It was closed meanwhile.
    }
  });
  return [...new Set(open.filter((path) => /rollout-.*\.jsonl$/.test(path)))];
}

test('only eight idle threads stay loaded, and one that comes back has its context and settings', async () => {
  await bridge.restart();
  const chat = await bridge.newChat(USUAL);
  await bridge.runTurn(chat, 'The boiler is in the loft');
  const [first] = loadedThreads();
  expect(first).toBeDefined();
  for (let count = 0; count < 8; count++) await bridge.runTurn(await bridge.newChat(), 'Another');
  await expect.poll(loadedThreads).not.toContain(first);
  expect(loadedThreads()).toHaveLength(8);

  await expectInForce(chat, USUAL);
  expect(model.requests.at(-1).raw).toContain('The boiler is in the loft');
});

test.each([other, 'gpt-5.5'])('a fork of a chat with %s has our prompt once', async (id) => {
  const chat = await bridge.newChat({ model: id });
  await bridge.runTurn(chat, 'Before the fork');
  const prompt = crypto.randomUUID();
  await bridge.runTurn(await bridge.post(`/v1/chats/${chat.id}/fork`, {}), prompt);
  const [{ raw }] = model.requestsFor(prompt);
  expect(raw).toContain('Before the fork');
  expectOurPromptOnce(raw);
});
