import { mkdtempDisposableSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Feed } from '../../events/feed.ts';
import { openDatabase } from '../../store/migrate.ts';
import { projectsSchema } from '../../workspaces/projects.ts';
import { chatsSchema } from '../schema.ts';
import { Search, searchSchema } from './search.ts';

test('what 0.1.0 indexed is found with and without its special letters', () => {
  using folder = mkdtempDisposableSync(join(tmpdir(), 'search-'));
  const open = (schema) => openDatabase(join(folder.path, 'db'), [projectsSchema, chatsSchema, schema]);
  const old = open({ ...searchSchema, migrations: searchSchema.migrations.slice(0, 1) });
  old.exec(`
    INSERT INTO chats (id, title, folder, mode, recency, created_at, updated_at) VALUES ('c', 'Łazienka', 'f', 'auto', 1, '', '');
    INSERT INTO turns (id, chat_id, status, actor, terms, created_at, ended_at) VALUES ('t', 'c', 'completed', '', '', '', '');
    INSERT INTO items (id, chat_id, turn_id, kind, status, text, details, created_at)
      VALUES ('i', 'c', 't', 'user', 'completed', 'Kjøkken lys', '{}', '');
    DELETE FROM unindexed_turns;
    INSERT INTO item_words (rowid, words) VALUES (1, 'kjøkken lys');
    INSERT INTO title_words VALUES ('łazienka', 'c');`);
  old.close();

  const search = new Search(open(searchSchema), new Feed(), console);
  const found = (q) => search.find({ q, limit: 10 }).items.map(({ snippet }) => snippet);
  expect(['kjokken', 'kjøkken', 'lys'].flatMap(found)).toEqual(Array(3).fill('Kjøkken lys'));
  expect(['lazienka', 'Łazienka'].flatMap(found)).toEqual(Array(2).fill('Łazienka'));
});
