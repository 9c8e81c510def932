import type { Budget } from '../account/budget.ts';
import type { Audit } from '../audit/audit.ts';
import type { Chats } from '../chats/chats.ts';
import type { Checkpoints } from '../chats/checkpoints.ts';
import type { TurnQueue } from '../chats/queue.ts';
import type { Removal } from '../chats/removal.ts';
import type { Transcript } from '../chats/transcript.ts';
import type { Turns } from '../chats/turns.ts';
import type { Log } from '../contract/log.ts';
import type { Feed } from '../events/feed.ts';
import type { Feature } from '../feature/feature.ts';
import type { BackupGuard } from '../store/backup-guard.ts';
import type { Database } from '../store/database.ts';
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
  feed: Feed;
  log: Log;
  audit: Audit;
  backups: BackupGuard;
  budget: Budget;
  projects: Projects;
  workspaces: Workspaces;
  uploads: Uploads;
  chats: Chats;
  turns: Turns;
  transcript: Transcript;
  checkpoints: Checkpoints;
  queue: TurnQueue;
  removal: Removal;
  schedules: ScheduleControl;
}

export const actionsFeature: Feature<Needs> = {
  schemas: [actionsSchema],
  auditWords: ACTION_WORDS,
  open(needs) {
    const { db, feed, log, audit, backups, budget, projects, workspaces, uploads } = needs;
    const { chats, turns, transcript, checkpoints, queue, removal, schedules } = needs;
    const actions = new Actions({
      db,
      feed,
      log,
      audit,
      backups,
      budget,
      projects,
      workspaces,
      uploads,
      chats,
      turns,
      transcript,
      checkpoints,
      queue,
      removal,
      schedules,
    });
    return {
      routes: [(server) => actionRoutes(server, { actions, schedules })],
      start: () => void actions.start(),
    };
  },
};
