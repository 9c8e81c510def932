import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import type { Item } from '../contract/items.ts';
import { preparePaths } from '../settings/paths.ts';
import { openDatabase } from '../store/migrate.ts';
import { projectsSchema } from '../workspaces/projects.ts';
import { Workspaces } from '../workspaces/workspaces.ts';
import { ChatFiles } from './chat-files.ts';
import type { Chats } from './chats.ts';
import { chatsSchema } from './schema.ts';
import { type BringParts, bringAttachments } from './turn/bring-attachments.ts';
import type { TurnRow } from './turn/turns.ts';

test('a chat that version 0.1.0 moved finds its files on both sides of the move, and brings those that it lacks', async () => {
  const paths = preparePaths(mkdtempSync(join(tmpdir(), 'chat-files-')), undefined);
  const old = openDatabase(paths.database, [
    projectsSchema,
    { ...chatsSchema, migrations: chatsSchema.migrations.slice(0, 1) },
  ]);
  old.exec(`INSERT INTO chats (id, folder, own_folder, mode, recency, created_at, updated_at)
      VALUES ('chat', 'shared', 'own', 'auto', 1, '', '');
    INSERT INTO turns (id, chat_id, status, actor, terms, created_at) VALUES ('turn', 'chat', 'completed', '', '', '')`);
  old.close();
  const db = openDatabase(paths.database, [projectsSchema, chatsSchema]);
  onTestFinished(() => {
    db.close();
    rmSync(paths.data, { recursive: true });
  });
  const workspaces = new Workspaces(paths);
  const chats = { row: () => db.get('SELECT * FROM chats') } as unknown as Chats;
  const files = new ChatFiles({ db, paths, chats, workspaces });

  for (const folder of ['own', 'shared']) {
    writeFileSync(join(workspaces.open(folder), `${folder}.txt`), folder);
    await using file = await files.open('chat', `${folder}.txt`, 'turn');
    expect(await file.readFile('utf8')).toBe(folder);
  }
  const link = { turn_id: 'turn', text: `[It](${workspaces.pathOf('own')}/own.txt)` } as Item;
  expect(files.placed('chat', [link])).toMatchObject([{ workspace: workspaces.pathOf('own') }]);

  writeFileSync(join(workspaces.open('shared'), 'own.txt'), 'A namesake');
  const transcript = { promptOf: () => ({ kind: 'user', attachments: ['own.txt', 'shared.txt'] }) };
  const turns = { followChat: vi.fn() };
  const parts = { chats, chatFiles: files, workspaces, transcript, turns, quota: { checkWorkspace() {} } };
  await bringAttachments(parts as unknown as BringParts, { id: 'turn', chat_id: 'chat' } as TurnRow);
  expect(turns.followChat).toHaveBeenCalledWith('turn', ['own (2).txt', 'shared.txt']);
  expect(readFileSync(join(workspaces.open('shared'), 'own (2).txt'), 'utf8')).toBe('own');
});
