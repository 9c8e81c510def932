import { appendFileSync, existsSync, globSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { expect, test } from 'vitest';
import { hold, say } from '../../dev/service/model.ts';
import { bridgeForFile } from '../stack/fixture.ts';
import { copyFiles, hotBackup, restoreBackup, runHook } from '../stack/supervisor-backup.ts';

const { model, bridge } = await bridgeForFile();
const restoredAt = async () => (await bridge.get('/v1/restore')).restored_at;
const review = () => bridge.post('/v1/restore/review', { decisions: {} });
const snapshots = () => globSync('backup.sqlite*', { cwd: bridge.data });

test('a crash during a backup is no restore, loses nothing and leaves nothing', async () => {
  await runHook(bridge, 'backup_pre');
  expect(snapshots()).toEqual(['backup.sqlite']);
  const later = await bridge.newChat();
  await bridge.kill();
  await bridge.restart();
  expect(await restoredAt()).toBeNull();
  expect((await bridge.get(`/v1/chats/${later.id}`)).id).toBe(later.id);
  expect(snapshots()).toEqual([]);
});

test('a hot backup of a running turn restores, even if every live file was copied mid-write', async () => {
  await bridge.signIn();
  const chat = await bridge.newChat();
  const feed = await bridge.events();
  const gap = hold();
  model.when('Tell a story', [say(['Once upon a time', gap, ' the end'])]);
  const story = await bridge.send(chat, 'Tell a story');
  const waiting = await bridge.send(chat, 'Open the garage');
  await expect.poll(() => feed.streamed(chat.id)).toContain('Once upon a time');
  const lookalike = join(bridge.workspaces, 'project/bridge/spool');
  mkdirSync(lookalike, { recursive: true });

  const archive = await hotBackup(bridge);
  gap.release();
  expect(await bridge.waitForTurn(story)).toMatchObject({ status: 'completed', text: 'Once upon a time the end' });
  await bridge.waitForTurn(waiting);
  expect(snapshots()).toEqual([]);
  expect(globSync(['bridge/codex/{*.sqlite*,*-locks}', 'workspaces/.scratch'], { cwd: archive })).toEqual([]);

  for (const file of ['bridge.sqlite', 'codex/auth.json']) writeFileSync(join(archive, 'bridge', file), '{"torn');
  const [rollout] = globSync(join(archive, 'bridge/codex/sessions/**/*.jsonl'));
  appendFileSync(rollout, '{"torn');
  await restoreBackup(bridge, archive);

  expect(await bridge.waitForTurn(story)).toMatchObject({ status: 'interrupted', text: 'Once upon a time' });
  expect((await bridge.waitForTurn(waiting)).status).toBe('interrupted');
  expect(existsSync(lookalike)).toBe(true);
  await bridge.waitForAccount('signed_in');
  expect((await bridge.runTurn(chat, 'Go on')).status).toBe('completed');
  const resumed = readFileSync(rollout.replace(join(archive, 'bridge'), bridge.data), 'utf8');
  expect(resumed).toContain('Go on');
  expect(resumed).not.toContain('{"torn');

  const when = await restoredAt();
  expect(when).toEqual(expect.any(String));
  await bridge.restart();
  expect(await restoredAt()).toBe(when);
  await review();
  expect(await restoredAt()).toBeNull();
});

test('a cold backup after an unfinished hot one holds the latest data, and its sign-in is checked', async () => {
  await runHook(bridge, 'backup_pre');
  const later = await bridge.newChat();
  await bridge.kill('SIGTERM');
  model.account.expired = true;
  await restoreBackup(bridge, copyFiles(bridge));
  expect(await restoredAt()).toEqual(expect.any(String));
  expect((await bridge.get(`/v1/chats/${later.id}`)).id).toBe(later.id);
  expect(await bridge.waitForAccount()).toMatchObject({ status: 'signed_out', problem: { code: 'sign_in_lapsed' } });
});

test('a backup from a newer version is refused untouched', async () => {
  const archive = await hotBackup(bridge);
  const snapshot = new DatabaseSync(join(archive, 'bridge/backup.sqlite'));
  snapshot.exec('UPDATE schema_versions SET version = version + 1');
  snapshot.close();
  await restoreBackup(bridge, archive);
  const error = { code: 'data_too_new', message: expect.stringContaining('newer Codex Bridge') };
  expect(await bridge.request('GET', '/v1/chats')).toMatchObject({ status: 503, body: { error } });
  await runHook(bridge, 'backup_post');
  for (const file of ['backup.sqlite', 'bridge.sqlite', 'bridge.sqlite-wal']) {
    expect(readFileSync(join(bridge.data, file)).equals(readFileSync(join(archive, 'bridge', file)))).toBe(true);
  }
});
