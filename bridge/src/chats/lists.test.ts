import { expect, test, vi } from 'vitest';
import { ChatQuery } from '../contract/chats.ts';
import { Feed } from '../events/feed.ts';
import { openDatabase } from '../store/migrate.ts';
import { projectsSchema } from '../workspaces/projects.ts';
import { Chats } from './chats.ts';
import { chatsSchema } from './schema.ts';

test.each([
  [{}, 'archived=? AND recency<?'],
  [{ archived: 'true' }, 'archived=? AND recency<?'],
  [{ pinned: 'true' }, 'archived=? AND pinned=? AND recency<?'],
  [{ project_id: 'garden' }, 'project_id=? AND archived=? AND recency<?'],
])('the list %j reads one range of an index, and sorts nothing', (query, range) => {
  using db = openDatabase(':memory:', [projectsSchema, chatsSchema]);
  const all = vi.spyOn(db, 'all');
  new Chats({ db, feed: new Feed() }).list(ChatQuery.parse(query));
  const [sql, parameters] = all.mock.calls[0];
  expect(db.all(`EXPLAIN QUERY PLAN ${sql}`, parameters)).toMatchObject([{ detail: expect.stringContaining(range) }]);
});
