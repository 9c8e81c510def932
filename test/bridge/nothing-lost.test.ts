import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { call, exec, hold, say } from '../../dev/service/model.ts';
import { PAINTING, paint } from '../../dev/service/model-media.ts';
import { until } from '../../dev/stack/wait.ts';
import { bridgeForFile } from '../stack/fixture.ts';
import { findProcess } from '../stack/processes.ts';

const { model, bridge } = await bridgeForFile();
const codeOf = async (method, path, body?) => (await bridge.request(method, path, body)).body.error?.code;
const move = (chat, project_id) => bridge.patch(`/v1/chats/${chat.id}`, { project_id });

async function fileOf(chat, path, turn_id?, route = 'file') {
  const query = new URLSearchParams({ path, ...(turn_id && { turn_id }) });
  const headers = { authorization: `Bearer ${bridge.token}` };
  const reply = await fetch(`${bridge.url}/v1/chats/${chat.id}/${route}?${query}`, { headers });
  const bytes = Buffer.from(await reply.arrayBuffer());
  return reply.ok ? bytes.toString(path.endsWith('.png') ? 'base64' : 'utf8') : reply.status;
}

describe('a steering message reaches the model once', () => {
  const WORD = 'Mind the cat';
  const steered = async (chat) => (await bridge.items(chat)).find(({ text }) => text === WORD);

  async function steerDuring(prompt, command, ...replies) {
    const chat = await bridge.newChat();
    model.when(prompt, [exec(`touch begun; ${command}`)]);
    if (replies.length) model.when(WORD, ...replies);
    const turn = await bridge.send(chat, prompt);
    await until('the command', () => existsSync(join(chat.workspace, 'begun')));
    await bridge.post(`/v1/turns/${turn.id}/steer`, { text: WORD });
    expect(await steered(chat)).toMatchObject({ unread: true });
    return { chat, turn };
  }

  async function expectHeardOnce(chat) {
    for (const prompt of ['Carry on', 'And further']) {
      await bridge.waitForTurn(await bridge.send(chat, prompt), 'completed');
      const { raw } = model.requestsFor(prompt).at(-1);
      expect(raw.split(WORD)).toHaveLength(2);
      expect(raw.indexOf(WORD)).toBeLessThan(raw.indexOf('Carry on'));
    }
    expect(await steered(chat)).not.toHaveProperty('unread');
  }

  const ENDS = {
    'is stopped': (turn) => bridge.post(`/v1/turns/${turn.id}/stop`),
    'loses Codex': async () => {
      const codexPid = () => findProcess(bridge.pid, 'codex', 'app-server');
      const pid = codexPid();
      process.kill(pid, 'SIGKILL');
      await until('another Codex', () => ![undefined, pid].includes(codexPid()));
      await bridge.waitForHealth('ready');
    },
    'loses the Bridge': () => bridge.kill().then(() => bridge.restart()),
  };

  test.each(Object.keys(ENDS))('when its turn %s first', async (end) => {
    const { chat, turn } = await steerDuring(`A turn that ${end}`, 'sleep 25');
    await ENDS[end](turn);
    await bridge.waitForTurn(turn);
    await expectHeardOnce(chat);
  });

  test.each([
    ['completed', [say('Minded')]],
    ['failed', { status: 400, body: { error: { message: 'Not now' } } }],
  ])('when its turn reads it and has %s', async (status, reply) => {
    const { chat, turn } = await steerDuring(`A turn soon ${status}`, 'until [ -e go ]; do sleep 0.1; done', reply);
    writeFileSync(join(chat.workspace, 'go'), '');
    await bridge.waitForTurn(turn, status);
    expect(await steered(chat)).not.toHaveProperty('unread');
    await expectHeardOnce(chat);
  });
});

describe('an edit that names its base text overwrites no other', () => {
  test('in a note', async () => {
    const path = `/v1/notes/${(await bridge.post('/v1/notes', { text: 'First' })).id}`;
    await bridge.patch(path, { text: 'Theirs' });
    expect(await codeOf('PATCH', path, { text: 'Mine', base_text: 'First' })).toBe('stale');
    expect((await bridge.patch(path, { text: 'Mine', base_text: 'Theirs' })).text).toBe('Mine');
    await bridge.delete(path);
    expect(await codeOf('PATCH', path, { text: 'More', base_text: 'Mine' })).toBe('not_found');
  });

  test.each([
    ['memory_save', { text: 'The bins go out on Monday' }],
    ['memory_forget', {}],
  ])('in a note that is edited while %s waits for approval', async (tool, input) => {
    const { id } = await bridge.post('/v1/notes', { text: 'The bins go out on Sunday' });
    const [chat, prompt] = [await bridge.newChat({ mode: 'ask', model: 'gpt-5.5' }), `Use ${tool}`];
    model.when(prompt, [call(tool, { id, ...input }, 'mcp__tools')], [say('Done')]);
    const turn = await bridge.send(chat, prompt);
    const approval = await until('the approval', async () => (await bridge.get('/v1/approvals')).items[0]);
    await bridge.patch(`/v1/notes/${id}`, { text: 'The bins go out on Friday' });
    await bridge.post(`/v1/approvals/${approval.id}`, { decision: 'approve' });
    await bridge.waitForTurn(turn, 'completed');
    expect(model.requestsFor(prompt).at(-1).outputs.join()).toContain('changed meanwhile');
    expect((await bridge.get('/v1/notes')).items).toMatchObject([{ id, text: 'The bins go out on Friday' }]);
    await bridge.delete(`/v1/notes/${id}`);
  });

  test('in a queued message', async () => {
    const [chat, held] = [await bridge.newChat(), hold()];
    model.when('Keep busy', [held, say('Done')]);
    await bridge.send(chat, 'Keep busy');
    const queued = await bridge.send(chat, 'First');
    const path = `/v1/queue/${queued.id}`;
    await bridge.patch(path, { text: 'Theirs' });
    expect(await codeOf('PATCH', path, { text: 'Mine', base_text: 'First' })).toBe('stale');
    expect((await bridge.patch(path, { text: 'Mine', base_text: 'Theirs' })).text).toBe('Mine');
    held.release();
    await bridge.waitForTurn(queued);
  });
});

test('a skill keeps its earlier versions, also once it is deleted', async () => {
  const project = await bridge.post('/v1/projects', { name: 'Garden' });
  const all = `/v1/projects/${project.id}/skills`;
  const deleted = async () => (await bridge.get(`/v1/projects/${project.id}/deleted-skills`)).items;
  let skill = await bridge.post(all, { name: 'water', description: 'When dry', body: 'Version 0' });
  const path = `${all}/${skill.id}`;
  for (let version = 1; version <= 11; version++) {
    const edit = { description: 'When dry', body: `Version ${version}`, revision: skill.revision };
    skill = (await bridge.request('PUT', path, edit)).body;
  }
  expect(skill.snapshots.map(({ start }) => start)).toEqual([10, 9, 8, 7, 6, 5, 4, 3, 2, 1].map((n) => `Version ${n}`));
  expect((await bridge.get(`/v1/instructions?project_id=${project.id}`)).snapshots).toEqual([]);

  const snapshot_id = skill.snapshots[2].id;
  expect(await codeOf('POST', `${path}/rollback`, { snapshot_id })).toBe('stale');
  skill = await bridge.post(`${path}/rollback`, { snapshot_id, revision: skill.revision });
  expect([skill.body, skill.snapshots[0].start]).toEqual(['Version 8', 'Version 11']);
  expect(await deleted()).toEqual([]);

  await bridge.delete(path);
  const [gone] = await deleted();
  expect(gone).toMatchObject({ id: skill.id, name: 'water' });
  const back = await bridge.post(`${path}/rollback`, { snapshot_id: gone.snapshots[0].id });
  expect(back).toMatchObject({ name: 'water', body: 'Version 8', revision: skill.revision });
  expect(await deleted()).toEqual([]);
});

test("a turn's files open wherever its chat moves, and a namesake is not taken for them", async () => {
  const [chat, project] = [await bridge.newChat(), await bridge.post('/v1/projects', { name: 'Shed' })];
  async function attach(workspace, content) {
    writeFileSync(join(workspace, 'a.txt'), content);
    return bridge.waitForTurn(
      await bridge.post(`/v1/chats/${chat.id}/turns`, { text: content, attachments: ['a.txt'] }),
    );
  }
  model.when('Its own', [paint('A shed')], [say('Done')]);
  const first = await attach(chat.workspace, 'Its own');
  await move(chat, project.id);
  expect(await fileOf(chat, 'a.txt')).toBe('Its own');
  expect(await fileOf(chat, 'images/image.png', first.id, 'preview')).toBe(PAINTING);
  expect(readdirSync(project.workspace)).toEqual([]);

  const second = await attach(project.workspace, 'Shared');
  const places = async () => (await bridge.items(chat)).filter(({ kind }) => kind === 'user').map((i) => i.workspace);
  const both = async () => [await fileOf(chat, 'a.txt', first.id), await fileOf(chat, 'a.txt', second.id)];
  expect([await both(), await places()]).toEqual([
    ['Its own', 'Shared'],
    [chat.workspace, undefined],
  ]);
  await move(chat, null);
  expect([await both(), await places()]).toEqual([
    ['Its own', 'Shared'],
    [undefined, project.workspace],
  ]);

  expect(await fileOf(await bridge.newChat(), 'a.txt', second.id)).toBe(404);
  rmSync(join(chat.workspace, 'a.txt'));
  expect(await fileOf(chat, 'a.txt', first.id)).toBe(404);
});

describe('a message from before a move', () => {
  /** One message has failed, and another is held behind it. Both have a file. */
  async function movedAfterFailure() {
    const [chat, project, held] = [await bridge.newChat(), await bridge.post('/v1/projects', { name: 'Loft' }), hold()];
    const attach = (text, name) => {
      writeFileSync(join(chat.workspace, name), text);
      return bridge.post(`/v1/chats/${chat.id}/turns`, { text: `${text} ${chat.id}`, attachments: [name] });
    };
    model.when(`Opening ${chat.id}`, [held, say('Done')]);
    model.when(`Failed ${chat.id}`, { status: 400, body: { error: { message: 'Not now' } } });
    await bridge.send(chat, `Opening ${chat.id}`);
    const [failed, waiting] = [await attach('Failed', 'a.txt'), await attach('Held', 'b.txt')];
    held.release();
    await bridge.waitForTurn(failed, 'failed');
    await move(chat, project.id);
    return { chat, project, waiting, retry: () => bridge.post(`/v1/turns/${failed.id}/retry`) };
  }

  test('brings its files when it is tried again or resumed, and replaces no namesake', async () => {
    const { chat, project, waiting, retry } = await movedAfterFailure();
    writeFileSync(join(project.workspace, 'a.txt'), 'Namesake');
    const again = await bridge.waitForTurn(await retry(), 'completed');
    expect(model.requestsFor(`Failed ${chat.id}`).at(-1).prompt).toContain('a (2).txt');
    expect((await retry()).id).toBe(again.id);
    await bridge.post(`/v1/chats/${chat.id}/queue/resume`);
    await bridge.waitForTurn(waiting, 'completed');

    const read = (name) => [name, readFileSync(join(project.workspace, name), 'utf8')];
    expect(Object.fromEntries(readdirSync(project.workspace).map(read))).toEqual({
      'a.txt': 'Namesake',
      'a (2).txt': 'Failed',
      'b.txt': 'Held',
    });
    expect(await fileOf(chat, 'a (2).txt', again.id)).toBe('Failed');
    expect((await bridge.items(chat)).at(-1)).not.toHaveProperty('workspace');
  });

  test('copies nothing once the chat has moved back', async () => {
    const { chat, retry } = await movedAfterFailure();
    await move(chat, null);
    await bridge.waitForTurn(await retry(), 'completed');
    expect(readdirSync(chat.workspace).sort()).toEqual(['a.txt', 'b.txt']);
  });
});

describe('a generated image', () => {
  async function painted(mode) {
    const chat = await bridge.newChat({ mode });
    const prompt = `Paint in ${chat.id}`;
    model.when(prompt, [paint('A shed')], [say('Done')]);
    await bridge.runTurn(chat, prompt);
    const image = (await bridge.items(chat)).find(({ kind }) => kind === 'image');
    return { chat, image, told: model.requestsFor(prompt).at(-1).raw };
  }

  test.each(['auto', 'read', 'plan'])('opens in %s mode, and lies where Codex is told', async (mode) => {
    const { chat, image, told } = await painted(mode);
    expect(image.status).toBe('completed');
    expect(await fileOf(chat, image.text, image.turn_id, 'preview')).toBe(PAINTING);
    expect(await fileOf(chat, image.text)).toBe(PAINTING);
    expect(readdirSync(chat.workspace)).toEqual(mode === 'auto' ? ['images'] : []);

    expect(told).not.toContain(`${bridge.data}/codex/generated_images`);
    const [, path] = /The image is saved as (\S+)/.exec(told);
    model.when(`Read it in ${mode}`, [exec(`wc -c ${path}`)], [say('Done')]);
    await bridge.runTurn(chat, `Read it in ${mode}`);
    expect(model.requestsFor(`Read it in ${mode}`).at(-1).outputs[0]).toContain(`${atob(PAINTING).length} ${path}`);
  });

  test('that is kept with its chat goes with a copy, and is deleted with the chat', async () => {
    const { chat, image } = await painted('read');
    const kept = join(bridge.data, 'images', chat.id);
    expect(readFileSync(join(kept, image.text), 'base64')).toBe(PAINTING);
    const copy = await bridge.post(`/v1/chats/${chat.id}/fork`);
    await bridge.delete(`/v1/chats/${chat.id}`);
    expect(existsSync(kept)).toBe(false);
    expect(await fileOf(copy, image.text)).toBe(PAINTING);
  });
});
