// A full disk or a power cut leaves Codex's record of a thread shorter than the chat.
import { existsSync, globSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { exec, hold, say } from '../../dev/service/model.ts';
import { bridgeForFile } from '../stack/fixture.ts';

const { model, bridge } = await bridgeForFile();

const SAID = ['<first prompt>', '<first answer>', '<second prompt>', '<on the way>', '<second answer>'];
/** Takes a line of the record across several reads. */
const PADDING = ' 🏠'.repeat(20_000);

const rewrite = (change) => (file) => writeFileSync(file, change(readFileSync(file, 'utf8')));
const cutAt = (text) => rewrite((record) => record.slice(0, record.indexOf(text)));
const DAMAGE = {
  'is whole': () => {},
  'ends in the last answer': cutAt('<second answer>'),
  'ends in the last prompt': cutAt('<second prompt>'),
  'ends in the first answer': cutAt('<first answer>'),
  'has only its first line': rewrite((record) => record.slice(0, record.indexOf('\n') + 1)),
  'ends in its first line': cutAt('session_meta'),
  'is empty': rewrite(() => ''),
  'is overwritten': rewrite(() => 'noise\n'),
  'is missing': (file) => rmSync(file),
};

const recordWith = (text) =>
  globSync(join(bridge.data, 'codex/sessions/**/*.jsonl')).find((file) => readFileSync(file, 'utf8').includes(text));
const noticesIn = async (chat) =>
  (await bridge.items(chat)).flatMap(({ kind, code }) => (kind === 'notice' ? code : []));

async function whileDown(work) {
  await bridge.kill();
  work();
  await bridge.restart();
  await bridge.waitForAccount('signed_in');
}

async function heardWith(chat, prompt) {
  expect(await bridge.runTurn(chat, prompt)).toMatchObject({ status: 'completed' });
  return model.requestsFor(prompt).at(-1).raw;
}
const saidIn = (raw) => raw.match(new RegExp(SAID.join('|'), 'g'));

const chats = {};
for (const how of Object.keys(DAMAGE)) {
  const chat = await bridge.newChat();
  model.when('<first prompt>', [say('<first answer>')]);
  model.when('<second prompt>', [say(`<on the way>${PADDING}`), exec('true')], [say('<second answer>')]);
  await bridge.runTurn(chat, `<first prompt> ${chat.id}`);
  await bridge.runTurn(chat, '<second prompt>');
  chats[how] = { chat, record: recordWith(`<first prompt> ${chat.id}`) };
}
await whileDown(() => {
  for (const [how, damage] of Object.entries(DAMAGE)) damage(chats[how].record);
});

test.each(Object.keys(DAMAGE))('with a record that %s, the model gets each message once', async (how) => {
  const { chat } = chats[how];
  expect(saidIn(await heardWith(chat, 'Go on'))).toEqual(SAID);
  expect(saidIn(await heardWith(chat, 'And on'))).toEqual(SAID);
  expect(await noticesIn(chat)).toEqual(how === 'is whole' ? [] : ['context_restored']);
});

test('what was restored is not repeated after a restart, and survives a second loss', async () => {
  await whileDown(() => {
    const { chat } = chats['is empty'];
    rmSync(recordWith(`<first prompt> ${chat.id}`));
  });
  for (const { chat } of Object.values(chats)) {
    const heard = await heardWith(chat, 'Once more');
    expect(saidIn(heard)).toEqual(SAID);
    expect(heard.split('"And on"')).toHaveLength(2);
  }
});

test('deleting a chat takes its unreadable record too', async () => {
  const { chat, record } = chats['is overwritten'];
  await bridge.request('DELETE', `/v1/chats/${chat.id}`);
  expect(existsSync(record)).toBe(false);
});

test('a turn that a crash cut short has lost nothing', async () => {
  const chat = await bridge.newChat();
  const held = hold();
  model.when('Crash', [say('<on the way>'), exec('true')], [held]);
  await bridge.send(chat, 'Crash');
  await held.reached;
  await whileDown(() => {});
  expect(saidIn(await heardWith(chat, 'Go on'))).toEqual(['<on the way>']);
  expect(await noticesIn(chat)).toEqual(['interrupted']);
});

test('only the latest messages of a long chat are restored', async () => {
  // The guardian would hold so long a message for approval.
  await bridge.patch('/v1/settings', { guardian: 'off' });
  onTestFinished(() => bridge.patch('/v1/settings', { guardian: 'all' }));
  const chat = await bridge.newChat();
  await bridge.runTurn(chat, '<first prompt> of a long chat');
  await bridge.runTurn(chat, `<second prompt>${' long'.repeat(30_000)} at its end`);
  await whileDown(() => rmSync(recordWith('of a long chat')));
  const heard = await heardWith(chat, 'Go on');
  expect(saidIn(heard)).toEqual(['<second prompt>']);
  expect(heard).not.toContain('long at its end');
});
