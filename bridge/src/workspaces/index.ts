import { join } from 'node:path';
import type { Feed } from '../events/feed.ts';
import { privateFolder } from '../files/private.ts';
import type { Paths } from '../settings/paths.ts';
import type { SettingsStore } from '../settings/settings.ts';
import type { Database } from '../store/database.ts';
import { Attachments } from './attachments.ts';
import { Projects } from './projects.ts';
import { Quota } from './quota.ts';
import { Uploads } from './uploads.ts';
import { Workspaces } from './workspaces.ts';

interface Needs {
  db: Database;
  feed: Feed;
  paths: Paths;
  settings: SettingsStore;
}

export function openWorkspaces({ db, feed, paths, settings }: Needs) {
  const workspaces = new Workspaces(paths);
  const quota = new Quota(settings);
  return {
    workspaces,
    quota,
    projects: new Projects(db, feed, workspaces),
    uploads: new Uploads(db, privateFolder(join(paths.data, 'uploads')), quota),
    attachments: new Attachments(join(paths.codexTemp, 'attachments')),
  };
}
