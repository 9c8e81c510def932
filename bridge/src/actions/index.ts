import type { Audit } from '../audit/audit.ts';
import type { Chats } from '../chats/chats.ts';
import type { Checkpoints } from '../chats/undo/checkpoints.ts';
import type { Log } from '../contract/log.ts';
import type { Feature } from '../feature/feature.ts';
import type { BackupGuard } from '../store/backup-guard.ts';
import type { Database } from '../store/database.ts';
import type { UnattendedRuns } from '../unattended/runs.ts';
import type { Projects } from '../workspaces/projects.ts';
import type { Uploads } from '../workspaces/uploads.ts';
import type { Workspaces } from '../workspaces/workspaces.ts';
import type { ScheduleControl } from './actions.ts';
import { Actions } from './actions.ts';
import { ACTION_WORDS } from './audit-words.ts';
import { actionRoutes } from './routes.ts';
import { actionsSchema } from './runs.ts';

interface Needs {
  db: Database;
  log: Log;
  audit: Audit;
  backups: BackupGuard;
  projects: Projects;
  workspaces: Workspaces;
  uploads: Uploads;
  chats: Chats;
  checkpoints: Checkpoints;
  unattended: UnattendedRuns;
  schedules: ScheduleControl;
}

export const actionsFeature: Feature<Needs> = {
  schemas: [actionsSchema],
  auditWords: ACTION_WORDS,
  open({ db, log, audit, backups, projects, workspaces, uploads, chats, checkpoints, unattended, schedules }) {
    const actions = new Actions({
      db,
      log,
      audit,
      backups,
      projects,
      workspaces,
      uploads,
      chats,
      checkpoints,
      unattended,
      schedules,
    });
    return {
      routes: [(server) => actionRoutes(server, { actions, schedules })],
      start: () => void actions.start(),
    };
  },
};
