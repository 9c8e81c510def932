import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import {
  chmodSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { expect, onTestFinished, test } from 'vitest';
import { exec, hold, say } from '../../dev/service/model.ts';
import { until } from '../../dev/stack/wait.ts';
import { bridgeForFile } from '../stack/fixture.ts';

const { bridge, model } = await bridgeForFile();
const MIB = 1024 * 1024;
const PNG = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==',
  'base64',
);

const raw = (path, init = {}) =>
  fetch(bridge.url + path, {
    ...init,
    headers: { authorization: `Bearer ${bridge.token}`, 'content-type': 'application/octet-stream' },
  });
const put = ({ id }, offset, body) => raw(`/v1/uploads/${id}?offset=${offset}`, { method: 'PUT', body });
const refusal = async (method, path, body?) => (await bridge.request(method, path, body)).body?.error?.code;

async function chatWith(files = {}) {
  const chat = await bridge.newChat();
  const at = (path) => join(chat.workspace, path);
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(at(path)), { recursive: true });
    writeFileSync(at(path), content);
  }
  const url = `/v1/chats/${chat.id}`;
  const listed = async () => (await bridge.get(`${url}/files`)).items.map(({ name, type }) => `${type} ${name}`);
  return { ...chat, at, url, listed };
}

async function staged(name, content) {
  const upload = await bridge.post('/v1/uploads', { name, size: Buffer.byteLength(content) });
  if (upload.size) expect((await put(upload, 0, content)).status).toBe(200);
  return { upload_id: upload.id };
}

test('odd entries fail neither a listing nor a zip', async () => {
  const chat = await chatWith({
    'a/Küche.txt': 'warm',
    'a/empty': '',
    'locked/x': 'x',
    'locked.txt': 'x',
    'b\\c': 'x',
  });
  writeFileSync(Buffer.from(chat.at('caf\xe9'), 'latin1'), 'x');
  symlinkSync(bridge.tokenFile, chat.at('link'));
  execFileSync('mkfifo', [chat.at('pipe')]);
  for (const name of ['locked', 'locked.txt']) chmodSync(chat.at(name), 0);
  onTestFinished(() => chmodSync(chat.at('locked'), 0o700));
  expect(await chat.listed()).toEqual([
    'folder a',
    'folder locked',
    'other b\\c',
    'other caf\uFFFD',
    'link link',
    'file locked.txt',
    'other pipe',
  ]);

  const input = Buffer.from(await (await raw(`${chat.url}/zip`)).arrayBuffer());
  const unzip =
    'import io,json,sys,zipfile; z=zipfile.ZipFile(io.BytesIO(sys.stdin.buffer.read())); print(json.dumps({n.split("/",1)[-1]: z.read(n).decode() for n in z.namelist()}))';
  const zip = JSON.parse(execFileSync('python3', ['-c', unzip], { input }).toString());
  expect(zip).toMatchObject({ 'a/Küche.txt': 'warm', 'a/empty': '' });
  // Root can read whatever the permissions say.
  const unreadable = process.getuid() === 0 ? [] : ['locked', 'locked.txt'];
  for (const name of ['link', 'pipe', 'caf\uFFFD', ...unreadable])
    expect(zip['Left out of this zip.txt']).toContain(`/${name}"`);
  expect(JSON.stringify(zip)).not.toContain(bridge.token);
  for (const name of ['link', 'pipe', 'a'])
    expect(await refusal('GET', `${chat.url}/file?path=${name}`)).toBe('not_a_regular_file');
});

test('an abandoned download leaves no file open', async () => {
  const chat = await chatWith({ big: randomBytes(30 * MIB) });
  const fds = `/proc/${bridge.pid}/fd`;
  const isOurs = (fd) => {
    try {
      return readlinkSync(join(fds, fd)).startsWith(chat.workspace);
    } catch {
      return false; // Closed meanwhile.
    }
  };
  for (const route of ['zip', 'file?path=big']) {
    const { body } = await raw(`${chat.url}/${route}`);
    await until('the file to be open', () => readdirSync(fds).some(isOurs));
    await body.cancel();
    await until('the file to be closed', () => !readdirSync(fds).some(isOurs));
  }
  expect(bridge.log).not.toContain('garbage collection');
});

test.each(['../x', '/etc/passwd', 'a//b', './a', 'a\\b', 'a\0b'])('every route refuses the path %j', async (path) => {
  const { url } = await chatWith({ a: 'a' });
  const query = `?path=${encodeURIComponent(path)}`;
  const codes = await Promise.all([
    ...['file', 'files', 'zip'].map((route) => refusal('GET', `${url}/${route}${query}`)),
    refusal('GET', `${url}/file?path_hex=${Buffer.from(path).toString('hex')}`),
    refusal('DELETE', `${url}/file${query}`),
    refusal('POST', `${url}/files/rename`, { from: 'a', to: path }),
    refusal('POST', `${url}/files/rename`, { from: path, to: 'b' }),
    refusal('POST', `${url}/files`, { ...(await staged('a', '')), folder: path }),
    refusal('POST', `${url}/turns`, { text: 'Read it', attachments: [path] }),
  ]);
  expect(new Set(codes)).toEqual(new Set(['invalid_path']));
});

test('a download is always an attachment under its own name', async () => {
  const name = 'Grüße "1"\n.html';
  const { url } = await chatWith({ [name]: '<script>', empty: '' });
  const response = await raw(`${url}/file?path=${encodeURIComponent(name)}`);
  expect(Object.fromEntries(response.headers)).toMatchObject({
    'content-type': 'application/octet-stream',
    'x-content-type-options': 'nosniff',
    'content-disposition': `attachment; filename="Gr__e _1__.html"; filename*=UTF-8''Gr%C3%BC%C3%9Fe%20%221%22%0A.html`,
  });
  expect(await response.text()).toBe('<script>');
  expect(await (await raw(`${url}/file?path=empty`)).text()).toBe('');
  expect((await bridge.get(`${url}/files/search?q=GRU`)).items).toEqual([{ path: name, type: 'file' }]);
});

test('renaming replaces nothing, and deleting follows no link', async () => {
  const chat = await chatWith({ a: 'a', b: 'b', 'folder/deep/c': 'c' });
  symlinkSync(bridge.data, chat.at('folder/link'));
  expect(await refusal('POST', `${chat.url}/files/rename`, { from: 'a', to: 'b' })).toBe('already_exists');
  expect(readFileSync(chat.at('b'), 'utf8')).toBe('b');
  await bridge.post(`${chat.url}/files/rename`, { from: 'folder', to: 'moved' });
  await bridge.delete(`${chat.url}/file?path=moved`);
  expect(await chat.listed()).toEqual(['file a', 'file b']);
  expect(existsSync(bridge.tokenFile)).toBe(true);
});

test("Codex's placeholders are hidden while a command runs, and a real folder of that name is not", async () => {
  const chat = await chatWith({ '.agents/note': 'x' });
  model.when('Wait a while', [exec('touch started; until [ -e go ]; do sleep 0.1; done')], [say('Done')]);
  const turn = await bridge.send(chat, 'Wait a while');
  await until('the command', () => existsSync(chat.at('started')));
  expect(readdirSync(chat.workspace)).toContain('.codex');
  expect(await chat.listed()).toEqual(['folder .agents', 'file started']);
  writeFileSync(chat.at('go'), '');
  await bridge.waitForTurn(turn);
});

test('attachments reach Codex, an image as image input', async () => {
  const chat = await chatWith();
  const attachments = [];
  for (const [name, content] of [
    ['photo.dat', PNG],
    ['Zähler.txt', 'reading 4711'],
  ]) {
    attachments.push((await bridge.post(`${chat.url}/files`, await staged(name, content))).path);
  }
  model.when('Look at these', [exec('cat Zähler.txt')], [say('Seen')]);
  await bridge.waitForTurn(await bridge.post(`${chat.url}/turns`, { text: 'Look at these', attachments }), 'completed');
  const request = model.requestsFor('Look at these').at(-1);
  expect(request.prompt).toContain('"Zähler.txt"');
  expect(request.outputs[0]).toContain('reading 4711');
  expect(request.raw).toMatch(/"input_image".{0,40}data:image\/png;base64,/);
  expect((await bridge.items(chat))[0]).toMatchObject({ kind: 'user', text: 'Look at these', attachments });
  expect(readdirSync(join(bridge.data, 'codex-temp/attachments'))).toEqual([]);
  symlinkSync(bridge.tokenFile, chat.at('link.png'));
  expect(await refusal('POST', `${chat.url}/turns`, { text: 'And', attachments: ['link.png'] })).toBe(
    'not_a_regular_file',
  );
});

test('a file can be sent without words, and names the chat', async () => {
  const chat = await chatWith({ 'wordless.png': PNG });
  expect(await refusal('POST', `${chat.url}/turns`, { text: ' ', attachments: [] })).toBe('invalid_request');
  const turn = await bridge.post(`${chat.url}/turns`, { text: '', attachments: ['wordless.png'] });
  await bridge.waitForTurn(turn, 'completed');
  expect(model.requestsFor('wordless.png').at(-1).raw).toContain('data:image/png;base64,');
  expect((await bridge.get(chat.url)).title).toBe('wordless.png');
  expect(await (await raw(`${chat.url}/export`)).text()).toMatch(/## You[^#]*wordless\.png/);
});

test("what is uploaded, renamed or deleted during a turn is not the turn's, and outlasts its undo", async () => {
  const chat = await chatWith({ 'old/a.txt': 'a', 'gone.txt': 'b' });
  const held = hold();
  model.when(
    'Work a while',
    [exec('mkdir made; echo 1 > made/first.txt')],
    [held, exec('echo 2 > last.txt')],
    [say('Done')],
  );
  const turn = await bridge.send(chat, 'Work a while');
  await held.reached;
  await bridge.post(`${chat.url}/files`, { ...(await staged('mine.txt', 'mine')), folder: 'made/deep' });
  await bridge.post(`${chat.url}/files/rename`, { from: 'old', to: 'new' });
  await bridge.delete(`${chat.url}/file?path=gone.txt`);
  held.release();
  await bridge.waitForTurn(turn, 'completed');
  const { files } = await bridge.post(`/v1/turns/${turn.id}/undo`, {});
  expect(files.map(({ path }) => path)).toEqual(['last.txt', 'made/first.txt']);
  const left = readdirSync(chat.workspace, { recursive: true }).sort();
  expect(left).toEqual(['made', 'made/deep', 'made/deep/mine.txt', 'new', 'new/a.txt']);
});

test('a long name is shortened, and a name with a slash or a file past the limit is refused', async () => {
  const { url } = await chatWith();
  const { path } = await bridge.post(`${url}/files`, await staged(`${'家'.repeat(200)}.txt`, 'x'));
  expect(path).toBe(`${'家'.repeat(83)}.txt`);
  expect(await refusal('POST', '/v1/uploads', { name: '../a', size: 1 })).toBe('invalid_name');
  expect(await refusal('POST', '/v1/uploads', { name: 'a', size: 100 * MIB + 1 })).toBe('file_too_large');
});

test('the quota and the free-disk floor refuse, and the upload waits until there is room', async () => {
  const chat = await chatWith({ 'old/big': Buffer.alloc(MIB) });
  const upload = await staged('new', 'new');
  await bridge.patch('/v1/settings', { workspace_quota_mib: 1 });
  expect(await refusal('POST', '/v1/uploads', { name: 'a', size: 1, chat_id: chat.id })).toBe('quota_exceeded');
  expect(await refusal('POST', `${chat.url}/files`, upload)).toBe('quota_exceeded');
  await bridge.patch('/v1/settings', { workspace_quota_mib: 2048, min_free_disk_mib: 2 ** 40 });
  expect(await refusal('POST', '/v1/uploads', { name: 'a', size: 1 })).toBe('disk_low');
  expect(await refusal('POST', `${chat.url}/files`, upload)).toBe('disk_low');
  await bridge.patch('/v1/settings', { min_free_disk_mib: 0 });
  await bridge.post(`${chat.url}/files`, upload);
  expect(await chat.listed()).toEqual(['folder old', 'file new']);
});

test.each([
  ['half a draft', (id) => ({ [`.writing-${id}`]: 'ne' })],
  ['a claimed name', (id) => ({ [`.writing-${id}`]: 'news', 'a (2).txt': '' })],
  ['the whole file', () => ({ 'a (2).txt': 'news' })],
])('placing an upload again after a crash left %s makes one copy', async (_what, left) => {
  const place = await staged('a.txt', 'news');
  const chat = await chatWith({ 'a.txt': 'mine', ...left(place.upload_id) });
  using db = new DatabaseSync(join(bridge.data, 'bridge.sqlite'), { timeout: 5000 });
  db.prepare('UPDATE uploads SET workspace = ? WHERE id = ?').run(chat.workspace, place.upload_id);
  await bridge.post(`${chat.url}/files`, place);
  const contents = readdirSync(chat.workspace).map((name) => [name, readFileSync(chat.at(name), 'utf8')]);
  expect(Object.fromEntries(contents)).toEqual({ 'a.txt': 'mine', 'a (2).txt': 'news' });
});

test('100 MiB resume after the Bridge is killed, and replace nothing', async () => {
  const chat = await chatWith({ 'data.bin': 'mine' });
  const content = randomBytes(100 * MIB);
  const upload = await bridge.post('/v1/uploads', { name: 'data.bin', size: content.length });
  const place = { upload_id: upload.id };
  await put(upload, 0, content.subarray(0, 4 * MIB));
  await bridge.kill();
  await bridge.restart();
  expect((await put(upload, 0, 'again')).status).toBe(409);
  expect(await refusal('POST', `${chat.url}/files`, place)).toBe('upload_incomplete');
  for (let { offset } = await bridge.get(`/v1/uploads/${upload.id}`); offset < content.length; offset += 4 * MIB) {
    expect((await put(upload, offset, content.subarray(offset, offset + 4 * MIB))).status).toBe(200);
  }
  expect((await put(upload, content.length, 'more')).status).toBe(413);
  const twice = await Promise.all([1, 2].map(() => bridge.post(`${chat.url}/files`, place)));
  expect(twice).toEqual([{ path: 'data (2).bin' }, { path: 'data (2).bin' }]);
  expect(readFileSync(chat.at('data (2).bin')).equals(content)).toBe(true);
  expect(readFileSync(chat.at('data.bin'), 'utf8')).toBe('mine');
});
