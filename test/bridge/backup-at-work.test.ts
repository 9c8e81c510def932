import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { expect, test } from 'vitest';
import { exec, patch } from '../../dev/service/model.ts';
import { until } from '../../dev/stack/wait.ts';
import { consentStack } from '../stack/consent.ts';
import {
  archiveWithSecuretar,
  copyFiles,
  hotBackup,
  listedForBackup,
  restoreBackup,
  runHook,
} from '../stack/supervisor-backup.ts';

const { bridge, begin, beginUnattended, play, sql } = await consentStack();

const REPOSITORY = 'git init -q; mkdir -p .agents/skills/water; echo Ferns > .agents/skills/water/SKILL.md';
const COMMIT = 'date +%N > a; git add a; git -c user.name=a -c user.email=a@example.com commit -qm a';

async function chatWith(setUp: string) {
  const chat = await bridge.newChat({ model: 'gpt-5.5' });
  execFileSync('bash', ['--norc', '-ec', setUp], { cwd: chat.workspace });
  return { ...chat, at: (path: string) => join(chat.workspace, path) };
}

async function editedChat() {
  const chat = await chatWith('echo before $RANDOM > a');
  const before = readFileSync(chat.at('a'), 'utf8');
  const { turn, finish } = await begin(chat, [exec('echo after > a')]);
  await finish();
  return { chat, before, undo: () => bridge.request('POST', `/v1/turns/${turn.id}/undo`) };
}

const cardOf = async (chat) => (await bridge.items(chat)).findLast(({ kind }) => kind === 'changes');
const statusOf = async (chat) => (await bridge.request('GET', `/v1/chats/${chat.id}`)).status;

test.each([
  ['an empty workspace', 'true'],
  ['a repository with a skill', REPOSITORY],
])('nothing that a backup lists during a command goes before it ends: %s', async (_name, setUp) => {
  const old = await editedChat();
  const chat = await chatWith(setUp);
  const before = readdirSync(chat.workspace);
  const { finish } = await begin(
    chat,
    [exec('mkdir -p deep/er; touch started; until [ -e go ]; do sleep 0.1; done; touch .codex/x .agents/x .aws/x')],
    [patch('*** Add File: deep/er/b\n+new')],
  );
  await until('the command', () => existsSync(chat.at('started')));
  await runHook(bridge, 'backup_pre');
  const listed = listedForBackup(bridge);
  writeFileSync(chat.at('go'), '');
  expect((await finish()).raw.match(/Read-only file system/g)).toHaveLength(3);
  await bridge.request('DELETE', `/v1/chats/${old.chat.id}`);
  expect(await statusOf(old.chat)).toBe(404);
  expect(listed.filter((path) => !existsSync(path))).toEqual([]);

  await runHook(bridge, 'backup_post');
  await until('the deleted chat to lose its files', () => !existsSync(old.chat.workspace));
  expect(readdirSync(chat.workspace).sort()).toEqual([...before, 'deep', 'go', 'started'].sort());
});

test("the Supervisor's library archives again and again while commands and commits come and go", async () => {
  const [plain, repository] = [await chatWith('true'), await chatWith(REPOSITORY)];
  await runHook(bridge, 'backup_pre');
  let done = false;
  const archiving = (async () => {
    let names: string[];
    do names = await archiveWithSecuretar(bridge, 20);
    while (!done);
    return names;
  })();
  const work = Promise.all([
    play(plain, ...Array.from({ length: 6 }, () => [exec('date +%N > a')])),
    play(repository, ...Array.from({ length: 6 }, () => [exec(COMMIT)])),
  ]).finally(() => {
    done = true;
  });
  const [names] = await Promise.all([archiving, work]);
  await runHook(bridge, 'backup_post');
  const kept = ['.git/HEAD', '.git/index', '.agents/skills/water/SKILL.md'];
  const folder = join('workspaces', basename(repository.workspace));
  expect(names).toEqual(expect.arrayContaining(kept.map((path) => join(folder, path))));
});

test('a chat that is deleted during a backup loses its files, also if the Bridge crashes first', async () => {
  const { chat } = await editedChat();
  await runHook(bridge, 'backup_pre');
  await bridge.request('DELETE', `/v1/chats/${chat.id}`);
  await bridge.kill('SIGKILL');
  expect(existsSync(chat.at('a'))).toBe(true);
  await bridge.restart();
  await until('the deleted chat to lose its files', () => !existsSync(chat.workspace));
});

test('a cold backup after a crash during a hot one holds the latest data', async () => {
  await runHook(bridge, 'backup_pre');
  const { chat, before, undo } = await editedChat();
  await bridge.kill('SIGKILL');
  await restoreBackup(bridge, copyFiles(bridge));
  expect(await statusOf(chat)).toBe(200);
  expect((await undo()).status).toBe(200);
  expect(readFileSync(chat.at('a'), 'utf8')).toBe(before);
});

test.each(['bridge.sqlite', 'bridge.sqlite-wal'])(
  'the database is whole if %s was copied much earlier',
  async (name) => {
    const first = await bridge.newChat();
    await runHook(bridge, 'backup_pre');
    const second = await bridge.newChat();
    const early = join(bridge.dir, 'early');
    cpSync(join(bridge.data, name), early);
    // Far more than it takes for SQLite to start its log afresh.
    for (let count = 0; count < 150; count++) await bridge.newChat();
    const archive = copyFiles(bridge);
    cpSync(early, join(archive, 'bridge', name));
    await restoreBackup(bridge, archive);
    expect([await statusOf(first), await statusOf(second)]).toEqual([200, 200]);
  },
);

test('the snapshot serves if the audit log was copied before the database moved on', async () => {
  await runHook(bridge, 'backup_pre');
  const early = copyFiles(bridge);
  const later = await bridge.newChat();
  await bridge.patch('/v1/settings', { guardian: 'off' });
  const archive = copyFiles(bridge);
  cpSync(join(early, 'bridge/audit'), join(archive, 'bridge/audit'), { recursive: true });
  await restoreBackup(bridge, archive);
  expect(await statusOf(later)).toBe(404);
});

test('Undo works after a restore', async () => {
  const { chat, before, undo } = await editedChat();
  await restoreBackup(bridge, await hotBackup(bridge));
  expect(await cardOf(chat)).not.toHaveProperty('not_kept');
  expect((await undo()).status).toBe(200);
  expect(readFileSync(chat.at('a'), 'utf8')).toBe(before);
});

test("unattended turns make room among themselves and say so, and a person's Undo stays", async () => {
  const own = await editedChat();
  const run = async () => {
    const chat = await chatWith('true');
    await (await beginUnattended(chat, undefined, [exec('touch made')])).finish();
    return chat;
  };
  const oldest = await run();
  const numbers = 'WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 202)';
  sql(
    `${numbers} INSERT INTO turns (id, chat_id, status, actor, terms, created_at, ended_at)
     SELECT 'run-' || n, chat_id, status, actor, terms, created_at, ended_at
     FROM numbers, (SELECT * FROM turns WHERE chat_id = ? ORDER BY position DESC LIMIT 1)`,
    oldest.id,
  );
  sql(`INSERT INTO checkpoints (turn_id, chat_id, folder, open, unattended, created_at)
       SELECT id, chat_id, 'elsewhere', 0, 1, created_at FROM turns WHERE id LIKE 'run-%'`);
  const newest = await run();
  expect(await cardOf(oldest)).toMatchObject({ files: 1, not_kept: true });
  expect(await cardOf(newest)).not.toHaveProperty('not_kept');
  expect((await own.undo()).status).toBe(200);
});

test('a backup as 0.1.0 made it restores to its snapshot, and shows what can no longer be undone', async () => {
  const { chat, undo } = await editedChat();
  await runHook(bridge, 'backup_pre');
  const later = await bridge.newChat();
  {
    using snapshot = new DatabaseSync(join(bridge.data, 'backup.sqlite'));
    snapshot.exec('PRAGMA user_version = 0');
  }
  sql('PRAGMA user_version = 0');
  const archive = copyFiles(bridge);
  rmSync(join(archive, 'bridge/checkpoints'), { recursive: true });
  await restoreBackup(bridge, archive);
  expect(await statusOf(later)).toBe(404);
  expect(await cardOf(chat)).toMatchObject({ files: 1, not_kept: true });
  expect((await bridge.get(`/v1/chats/${chat.id}/changes`)).items).toMatchObject([{ not_kept: true }]);
  expect((await undo()).body.error.code).toBe('no_checkpoint');
});
