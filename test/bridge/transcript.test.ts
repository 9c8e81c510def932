import { readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { call, hold, say } from '../../dev/service/model.ts';
import { breakOff, PAINTING, paint, search } from '../../dev/service/model-media.ts';
import { bridgeForFile } from '../stack/fixture.ts';

const { model, bridge } = await bridgeForFile();

async function play(prompt, replies, chat?) {
  const own = chat ?? (await bridge.newChat());
  model.when(prompt, ...replies);
  const turn = await bridge.runTurn(own, prompt);
  return { chat: own, turn, items: (await bridge.items(own)).slice(1) };
}

test('a plan is one item that follows its steps, and a search says what it looked for', async () => {
  const plan = (...states) => [
    call('update_plan', { plan: states.map((status, at) => ({ step: `Step ${at}`, status })) }),
  ];
  const replies = [
    plan('in_progress', 'pending'),
    plan('completed', 'in_progress'),
    [search('heat pumps'), say('Done')],
  ];
  expect((await play('Plan it', replies)).items).toMatchObject([
    { kind: 'checklist', steps: [{ text: 'Step 0', state: 'done' }, { state: 'started' }] },
    { kind: 'search', text: 'heat pumps', status: 'completed' },
    { kind: 'assistant' },
  ]);
});

test('generated images land in the workspace, and their items name no private path', async () => {
  const { chat, items } = await play('Paint two', [[paint('A shed')], [paint('A barn')], [say('Done')]]);
  const images = items.filter(({ kind }) => kind === 'image');
  expect(new Set(images.map(({ text }) => text)).size).toBe(2);
  for (const { text } of images) expect(readFileSync(join(chat.workspace, text), 'base64')).toBe(PAINTING);
  expect(JSON.stringify(items)).not.toMatch(/generated_images|"\//);
});

test('an image is not saved through a link', async () => {
  const [chat, other] = [await bridge.newChat(), await bridge.newChat()];
  symlinkSync(other.workspace, join(chat.workspace, 'images'));
  const { items } = await play('Paint away', [[paint('A shed')], [say('Done')]], chat);
  expect(items).toContainEqual(expect.objectContaining({ kind: 'image', status: 'failed', text: '' }));
  expect(items).toContainEqual(expect.objectContaining({ code: 'image_not_saved' }));
  expect(readdirSync(other.workspace)).toEqual([]);
});

// Codex does not announce its first retry over a WebSocket.
test.each([
  ['at once over HTTP', false, (held) => [held, say('Whole')]],
  ['with the next words over a WebSocket', true, (held) => [say(['Whole', held])]],
])('the fragment of a stream that is tried again ends %s', async (_when, webSockets, retry) => {
  model.webSockets = webSockets;
  onTestFinished(() => void Object.assign(model, { webSockets: true }));
  const held = hold();
  model.when('Stumble', [breakOff('Half a')], retry(held));
  const chat = await bridge.newChat();
  const turn = await bridge.send(chat, 'Stumble');
  await held.reached;
  await expect.poll(async () => (await bridge.items(chat))[1]).toMatchObject({ text: 'Half a', status: 'interrupted' });
  held.release();
  expect((await bridge.waitForTurn(turn)).text).toBe('Whole');
});

test('a failed turn is tried again once, and a good one never', async () => {
  const { turn } = await play('Fail first', [
    { status: 400, body: { error: { message: 'Not now' } } },
    [say('Better')],
  ]);
  expect(turn.error?.message).toBe('Codex could not finish: Not now');
  const again = await bridge.post(`/v1/turns/${turn.id}/retry`);
  expect((await bridge.post(`/v1/turns/${turn.id}/retry`)).id).toBe(again.id);
  expect((await bridge.waitForTurn(again)).text).toBe('Better');
  expect((await bridge.request('POST', `/v1/turns/${again.id}/retry`)).status).toBe(409);
});

test('items are paged around one of them, and both ways from there', async () => {
  const { chat, items } = await play('Count up', [[...'abcdefghi'].map((letter) => say(letter))]);
  const path = `/v1/chats/${chat.id}/items`;
  const page = async (query) => {
    const { items, next_cursor, has_newer } = await bridge.get(`${path}?limit=4&${query}`);
    return [items.map(({ text }) => text).join(''), next_cursor !== null, has_newer];
  };
  expect(await page(`around=${items[4].id}`)).toEqual(['cdef', true, true]);
  expect(await page(`around=${items[8].id}`)).toEqual(['fghi', true, false]);
  expect(await page(`after=${items[5].position}`)).toEqual(['ghi', true, false]);
  expect((await page(`after=${items[8].position}`))[0]).toBe('');
  expect(await page(`cursor=${items[2].position}`)).toEqual(['Count upab', false, true]);
  const other = await bridge.newChat();
  expect((await bridge.request('GET', `/v1/chats/${other.id}/items?around=${items[0].id}`)).status).toBe(404);
  expect((await bridge.request('GET', `${path}?around=${items[0].id}&after=1`)).status).toBe(400);
});
