import { existsSync, globSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { expect, test } from 'vitest';
import { exec, hold, say } from '../../dev/service/model.ts';
import { bridgeForFile } from '../stack/fixture.ts';

const { model, bridge } = await bridgeForFile();

const pathOf = ({ id }) => `/v1/chats/${id}`;
const fork = (chat) => bridge.post(`${pathOf(chat)}/fork`);
const listed = async (query = '') => (await bridge.get(`/v1/chats?${query}`)).items.map(({ id }) => id);
const search = async (q: string) => (await bridge.get(`/v1/search?${new URLSearchParams({ q })}`)).items;
const grant = ({ id }) => bridge.post('/v1/grants', { scope: { kind: 'chat', id }, key: 'patch:workspace' });
const grantsOf = async ({ id }) => (await bridge.get('/v1/grants')).items.filter(({ scope }) => scope.id === id);
const rolloutsWith = (text: string) =>
  globSync(join(bridge.data, 'codex/**/*.jsonl')).filter((path) => readFileSync(path, 'utf8').includes(text));

/** Gives what the model was sent. */
async function tell(chat, prompt: string, answer = 'Noted'): Promise<string> {
  model.when(prompt, [say(answer)]);
  expect(await bridge.runTurn(chat, prompt)).toMatchObject({ status: 'completed' });
  return model.requestsFor(prompt).at(-1).raw;
}

async function signInAs(id: string) {
  await bridge.post('/v1/account/logout');
  Object.assign(model.account, { id, email: `${id}@example.com` });
  await bridge.signIn();
}

test('a project gives its chats defaults, and keeps its files when deleted', async () => {
  const project = await bridge.post('/v1/projects', { name: 'Garden', mode: 'ask' });
  const path = `/v1/projects/${project.id}`;
  const renamed = await bridge.patch(path, { name: 'Yard', model: 'gpt-5.5', effort: 'high' });
  expect(renamed).toMatchObject({ name: 'Yard', mode: 'ask', workspace: project.workspace });
  expect((await bridge.request('PATCH', path, { model: 'none' })).body.error.code).toBe('unknown_model');
  const chat = await bridge.newChat({ project_id: project.id });
  expect(chat).toMatchObject({ mode: 'ask', model: 'gpt-5.5', effort: 'high', workspace: project.workspace });
  const own = await bridge.newChat({ project_id: project.id, mode: 'read', model: null });
  expect(own).toMatchObject({ mode: 'read', model: null, effort: null });
  expect(await listed(`project_id=${project.id}`)).toEqual([own.id, chat.id]);

  writeFileSync(join(project.workspace, 'beds.txt'), 'roses');
  await bridge.delete(pathOf(own));
  expect((await bridge.request('DELETE', path)).body.error.code).toBe('project_not_empty');
  await bridge.delete(`${path}?chats=delete`);
  for (const gone of [path, pathOf(chat)]) expect((await bridge.request('GET', gone)).status).toBe(404);
  expect(existsSync(join(project.workspace, 'beds.txt'))).toBe(true);
});

test('a chat is renamed, pinned and archived, and a message brings it back', async () => {
  const chat = await bridge.newChat();
  await bridge.patch(pathOf(chat), { title: ' Boiler ', pinned: true });
  expect(await listed('pinned=true')).toEqual([chat.id]);
  expect(await bridge.patch(pathOf(chat), { archived: true })).toMatchObject({ title: 'Boiler', pinned: false });
  expect(await listed()).not.toContain(chat.id);
  expect(await listed('archived=true')).toEqual([chat.id]);
  expect(await search('boil')).toMatchObject([{ chat_id: chat.id, item_id: null, archived: true }]);
  for (const title of [' ', 'a\nb']) expect((await bridge.request('PATCH', pathOf(chat), { title })).status).toBe(400);
  await tell(chat, 'Back again');
  expect(await bridge.get(pathOf(chat))).toMatchObject({ title: 'Boiler', archived: false });
});

test('a moved chat keeps its context, works in the new workspace, and loses no file', async () => {
  const project = await bridge.post('/v1/projects', { name: 'Attic' });
  const chat = await bridge.newChat();
  await tell(chat, 'The ladder is red');
  await grant(chat);
  writeFileSync(join(chat.workspace, 'old.txt'), '');
  await bridge.patch(pathOf(chat), { project_id: project.id });
  expect(await grantsOf(chat)).toEqual([]);
  model.when('After the move', [exec(`touch new.txt ${chat.workspace}/leak.txt`)], [say('Done')]);
  await bridge.runTurn(chat, 'After the move');
  expect(model.requestsFor('After the move')[0].raw).toContain('The ladder is red');
  expect(existsSync(join(project.workspace, 'new.txt'))).toBe(true);
  expect((await bridge.patch(pathOf(chat), { project_id: null })).workspace).toBe(chat.workspace);
  expect(globSync('*.txt', { cwd: chat.workspace })).toEqual(['old.txt']);
});

test('a running chat is not deleted, moved or forked', async () => {
  const project = await bridge.post('/v1/projects', { name: 'Busy' });
  const chat = await bridge.newChat({ project_id: project.id });
  const held = hold();
  model.when('Take your time', [held, say('Done')]);
  const turn = await bridge.send(chat, 'Take your time');
  await held.reached;
  const replies = await Promise.all([
    bridge.request('DELETE', pathOf(chat)),
    bridge.request('PATCH', pathOf(chat), { project_id: null }),
    bridge.request('POST', `${pathOf(chat)}/fork`),
    bridge.request('DELETE', `/v1/projects/${project.id}?chats=delete`),
  ]);
  expect(replies.map(({ status, body }) => `${status} ${body.error.code}`)).toEqual(Array(4).fill('409 chat_running'));
  held.release();
  await bridge.waitForTurn(turn, 'completed');
  expect((await bridge.request('DELETE', '/v1/chats/missing')).status).toBe(404);
});

test('a fork has the context and outlives its source, and deleting both leaves nothing', async () => {
  const chat = await bridge.newChat({ model: 'gpt-5.5' });
  model.when('Remember zanzibar', [exec('echo $((6*7))s')], [say('Kept')]);
  await bridge.runTurn(chat, 'Remember zanzibar');
  await grant(chat);
  const outside = (await bridge.newChat()).workspace;
  writeFileSync(join(outside, 'keep.txt'), '');
  symlinkSync(outside, join(chat.workspace, 'link'));

  const copy = await fork(chat);
  expect(copy).toMatchObject({ title: 'Remember zanzibar (copy)', workspace: chat.workspace, flagged: false });
  expect(await grantsOf(copy)).toEqual([]);
  const items = await bridge.items(copy);
  expect(items.map(({ text }) => text)).toEqual((await bridge.items(chat)).map(({ text }) => text));
  expect(await tell(chat, 'Only in the source')).toContain('zanzibar');

  await bridge.delete(pathOf(chat));
  expect(rolloutsWith('Only in the source')).toEqual([]);
  expect(await grantsOf(chat)).toEqual([]);
  expect(existsSync(chat.workspace)).toBe(true);
  const command = items.find(({ kind }) => kind === 'command');
  expect((await bridge.get(`/v1/items/${command.id}/output`)).output).toContain('42s');
  const sent = await tell(copy, 'Only in the fork');
  expect(sent).toContain('zanzibar');
  expect(sent).not.toContain('Only in the source');
  model.when('Work in the fork', [exec('touch forked.txt')], [say('Done')]);
  await bridge.runTurn(copy, 'Work in the fork');
  expect(existsSync(join(chat.workspace, 'forked.txt'))).toBe(true);
  expect(await search('zanzibar')).toMatchObject([{ chat_id: copy.id }]);
  expect(rolloutsWith('zanzibar')).not.toEqual([]);

  await bridge.delete(pathOf(copy));
  expect(rolloutsWith('zanzibar')).toEqual([]);
  expect(await search('zanzibar')).toEqual([]);
  expect(globSync(join(bridge.data, `**/{${chat.id},${copy.id}}`))).toEqual([]);
  expect(existsSync(chat.workspace)).toBe(false);
  expect(existsSync(join(outside, 'keep.txt'))).toBe(true);
});

test('a fork of a fork has every message whole, and one whose record is lost says so', async () => {
  const chat = await bridge.newChat();
  const long = `quokka\u2028${'家'.repeat(50_000)}`;
  await tell(chat, 'Say something long', long);
  const second = await fork(await fork(chat));
  expect(JSON.stringify(JSON.parse(await tell(second, 'What was that?')))).toContain(long);

  await bridge.restart();
  for (const path of rolloutsWith('quokka')) rmSync(path);
  expect((await bridge.items(await fork(chat))).at(-1)).toMatchObject({ kind: 'notice', level: 'warning' });
});

test('a fork inherits a flag', async () => {
  const chat = await bridge.newChat();
  using db = new DatabaseSync(join(bridge.data, 'bridge.sqlite'), { timeout: 5000 });
  db.prepare("INSERT INTO flagged_chats VALUES (?, '')").run(chat.id);
  expect((await fork(chat)).flagged).toBe(true);
});

test('an export holds the conversation, and a command cannot leave its fence', async () => {
  const chat = await bridge.newChat({ model: 'gpt-5.5' });
  model.when('Café <b>', [exec("echo '```'")], [say('**Done**')]);
  await bridge.runTurn(chat, 'Café <b>');
  const reply = await fetch(`${bridge.url}${pathOf(chat)}/export`, {
    headers: { authorization: `Bearer ${bridge.token}` },
  });
  expect(reply.headers.get('content-disposition')).toMatch(/^attachment;.*Caf%C3%A9-b\.md/);
  expect(await reply.text()).toMatch(
    /^# Café \\<b\\>\n\n## You\n\n> Café <b>\n\n## Codex\n\n````sh\n.*```.*\n````\n[\s\S]*\*\*Done\*\*\n/,
  );
});

test('whatever is typed is searched for as text', async () => {
  const chat = await bridge.newChat();
  const answer = `${'Filler. '.repeat(30)}Set light.kitchen_ceiling NOT "near" the Crème Straße. 客厅的灯坏了 エアコン 거실에서 Свет 💡`;
  await tell(chat, 'Say it all', answer);
  const item_id = (await bridge.items(chat)).find(({ kind }) => kind === 'assistant').id;
  const marks = {
    'light.kitchen_ceiling': 'light.kitchen_ceiling',
    kitch: 'kitchen',
    'NOT "near': 'NOT',
    '(creme* ^the:': 'Crème',
    'cre\u0300me': 'Crème',
    STRASSE: 'Straße',
    灯: '灯',
    客厅: '客厅',
    アコ: 'アコ',
    거실: '거실',
    свет: 'Свет',
    '💡': '💡',
  };
  for (const [typed, marked] of Object.entries(marks)) {
    const [hit] = await search(typed);
    expect(hit, typed).toMatchObject({ chat_id: chat.id, item_id });
    expect(hit.snippet.slice(...hit.match)).toBe(marked);
  }
  for (const typed of ['', '"', '*', '\0', "'; --", 'kitchen OR absent', 'kitchen.light', '厅客']) {
    expect(await search(typed), typed).toEqual([]);
  }
  await tell(chat, 'More filler');
  const first = await bridge.get('/v1/search?q=filler&limit=1');
  expect(first.items[0].snippet).toBe('More filler');
  const rest = await bridge.get(`/v1/search?q=filler&limit=1&cursor=${first.next_cursor}`);
  expect(rest).toMatchObject({ items: [{ item_id }], next_cursor: null });
});

test('after an account change chats stay, and neither they nor their forks are resumed', async () => {
  const chat = await bridge.newChat();
  await tell(chat, 'The safe is behind the xylophone');
  const early = await fork(chat);
  await signInAs('second');
  const late = await fork(chat);
  for (const each of [chat, early, late]) {
    expect(await tell(each, `Where is it, ${each.id}?`)).not.toContain('xylophone');
    const items = await bridge.items(each);
    expect(items[0].text).toContain('xylophone');
    expect(items.filter(({ code }) => code === 'account_changed')).toHaveLength(1);
  }
  for (const each of [chat, early, late]) await bridge.delete(pathOf(each));
  expect(rolloutsWith('xylophone')).toEqual([]);
});
