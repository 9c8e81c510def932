import { existsSync, mkdtempDisposableSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { preparePaths } from '../settings/paths.ts';
import { openDatabase } from '../store/migrate.ts';
import { projectsSchema } from '../workspaces/projects.ts';
import { Workspaces } from '../workspaces/workspaces.ts';
import { Removal, type RemovalParts } from './removal.ts';
import { chatsSchema } from './schema.ts';

test('the next start removes the files that a crash left of a deleted chat', async () => {
  using data = mkdtempDisposableSync(join(tmpdir(), 'removal-'));
  using db = openDatabase(':memory:', [projectsSchema, chatsSchema]);
  db.exec(`INSERT INTO chats (id, folder, own_folder, mode, recency, created_at, updated_at)
    VALUES ('chat', 'own', 'own', 'auto', 1, '', '')`);
  const workspaces = new Workspaces(preparePaths(data.path, undefined));
  const folders = [workspaces.open('own'), workspaces.scratchOf('chat')];
  const chats = { idleRow: () => db.get('SELECT * FROM chats') };
  const parts = { db, workspaces, chats, audit: { record() {} }, feed: { publish() {} }, grants: { forgetChat() {} } };
  const start = (removing: (work: () => unknown) => unknown) =>
    new Removal({ cleanUps: [], ...parts, log: console, backups: { removing } } as unknown as RemovalParts);

  await start(() => {}).deleteChat('chat', 'bridge');
  expect(folders.map(existsSync)).toEqual([true, true]);
  await start((work) => work()).sweep();
  expect(folders.map(existsSync)).toEqual([false, false]);
  expect(db.all('SELECT * FROM discarded_chats')).toEqual([]);
});
