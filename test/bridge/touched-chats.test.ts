import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { expect, test } from 'vitest';
import { bridgeForFile } from '../stack/fixture.ts';
import { scheduleCalls } from '../stack/schedules.ts';

const { bridge } = await bridgeForFile();
const { create, runNow } = scheduleCalls(bridge);
const project_id = (await bridge.post('/v1/projects', { name: 'Keepsakes' })).id;
const patch = (change: object) => (id: string) => bridge.patch(`/v1/chats/${id}`, change);

const TOUCHES: Record<string, (chat: string) => Promise<unknown>> = {
  rename: patch({ title: 'Mine' }),
  archive: patch({ archived: true }),
  move: patch({ project_id }),
  settings: patch({ mode: 'read' }),
  'pin and unpin': (id) => patch({ pinned: true })(id).then(() => patch({ pinned: false })(id)),
  copy: (id) => bridge.post(`/v1/chats/${id}/fork`),
  message: (id) => bridge.runTurn({ id }, 'And then?'),
  upload: (chat_id) => bridge.post('/v1/uploads', { name: 'a.txt', size: 0, chat_id }),
  grant: (id) => bridge.post('/v1/grants', { scope: { kind: 'chat', id }, key: 'memory:notes' }),
  schedule: (chat_id) => create({ target: { kind: 'chat', chat_id } }),
};

const openDatabase = () => new DatabaseSync(join(bridge.data, 'bridge.sqlite'), { timeout: 5000 });

/** `age` makes the chats the oldest of more runs than are kept. `run` is a real run, which gives its chat. */
async function expectOnlyUntouchedToGo(run: () => Promise<string>, age: (chats: string[]) => Promise<void>) {
  const chats: Record<string, string> = {};
  for (const [name, touch] of Object.entries(TOUCHES)) {
    const { id } = await bridge.newChat();
    await touch(id);
    chats[name] = id;
  }
  const read = await run();
  await bridge.items({ id: read });
  await bridge.request('PUT', '/v1/viewers/tab', { chat_id: read });
  await age(Object.values(chats));
  await run();

  const statusOf = async (id: string) => (await bridge.request('GET', `/v1/chats/${id}`)).status;
  await expect.poll(() => statusOf(read)).toBe(404);
  for (const [name, id] of Object.entries(chats)) expect(await statusOf(id), name).toBe(200);
}

test("a schedule's old chat stays if a person has touched it in any way", async () => {
  const schedule = await create();
  await expectOnlyUntouchedToGo(
    async () => (await runNow(schedule)).chat_id ?? '',
    async (chats) => {
      using db = openDatabase();
      const note = db.prepare('INSERT INTO schedule_chats VALUES (?, ?, ?)');
      for (const [at, chat] of chats.entries()) note.run(-1 - at, schedule.id, chat);
      for (let count = 0; count < 99; count++) note.run(null, schedule.id, (await bridge.newChat()).id);
    },
  );
});

test("so does an action's", async () => {
  const caller = { entity_id: null, name: null, user_id: null, caused_by_codex: false };
  await expectOnlyUntouchedToGo(
    async () => {
      const { turn_id } = await bridge.post('/link/actions/run', { prompt: 'Add up', caller });
      return (await bridge.get(`/link/actions/turns/${turn_id}?wait=60`)).chat_id;
    },
    async (chats) => {
      using db = openDatabase();
      const note =
        db.prepare(`INSERT INTO action_runs (position, id, own_chat_id, caller, caused_by_codex, created_at, deadline)
        VALUES (?, ?, ?, 'other', 0, 0, 0)`);
      for (const [at, chat] of chats.entries()) note.run(-1 - at, randomUUID(), chat);
      for (let count = 0; count < 199; count++) note.run(null, randomUUID(), null);
    },
  );
});
