import { join } from 'node:path';
import { privateFolder } from '../files/private.ts';
import type { Paths } from '../settings/paths.ts';
import type { SettingsStore } from '../settings/settings.ts';
import type { Database } from '../store/database.ts';
import { Attachments } from '../workspaces/attachments.ts';
import { Quota } from '../workspaces/quota.ts';
import { Uploads } from '../workspaces/uploads.ts';

export function wireFiles(db: Database, paths: Paths, settings: SettingsStore) {
  const quota = new Quota(settings);
  return {
    quota,
    uploads: new Uploads(db, privateFolder(join(paths.data, 'uploads')), quota),
    attachments: new Attachments(join(paths.codexTemp, 'attachments')),
  };
}
