import { join } from 'node:path';
import type { ChatGptAccount } from '../account/account.ts';
import type { Budget } from '../account/budget.ts';
import type { Models } from '../account/models.ts';
import type { ProviderTools } from '../account/provider-tools.ts';
import type { Audit } from '../audit/audit.ts';
import type { Watchdog } from '../codex/runaway/watchdog.ts';
import type { CodexRuntime } from '../codex/runtime.ts';
import type { Threads } from '../codex/threads.ts';
import type { Log } from '../contract/log.ts';
import type { Feed } from '../events/feed.ts';
import { privateFolder } from '../files/private.ts';
import type { Catalogue } from '../gate/catalogue.ts';
import type { Gate } from '../gate/gate.ts';
import type { Grants } from '../gate/grants.ts';
import type { Backlog } from '../gate/guardian/backlog.ts';
import type { InstructionsCheck } from '../gate/guardian/content-check.ts';
import type { MessageCheck } from '../gate/guardian/message-check.ts';
import type { Questions } from '../gate/questions.ts';
import type { Server } from '../server/server.ts';
import type { Paths } from '../settings/paths.ts';
import type { SettingsStore } from '../settings/settings.ts';
import type { BackupGuard } from '../store/backup-guard.ts';
import type { Database } from '../store/database.ts';
import type { Attachments } from '../workspaces/attachments.ts';
import { Blobs } from '../workspaces/checkpoints/blobs.ts';
import { Journal, LIMITS } from '../workspaces/checkpoints/journal.ts';
import type { Projects } from '../workspaces/projects.ts';
import type { Quota } from '../workspaces/quota.ts';
import type { Uploads } from '../workspaces/uploads.ts';
import type { Workspaces } from '../workspaces/workspaces.ts';
import { ChatFiles } from './chat-files.ts';
import type { DeletedChat } from './chats.ts';
import { Chats } from './chats.ts';
import { Organiser } from './organiser.ts';
import { Removal, type RemovalParts } from './removal.ts';
import { changeRoutes } from './routes/changes.ts';
import { chatRoutes } from './routes/chats.ts';
import { composeRoutes } from './routes/compose.ts';
import { fileRoutes } from './routes/files.ts';
import { organiseRoutes } from './routes/organise.ts';
import { previewRoutes } from './routes/previews.ts';
import { projectRoutes } from './routes/projects.ts';
import { questionRoutes } from './routes/questions.ts';
import { noteTouches } from './routes/touches.ts';
import { turnRoutes } from './routes/turns.ts';
import { uploadRoutes } from './routes/uploads.ts';
import { Search } from './transcript/search.ts';
import { Transcript } from './transcript/transcript.ts';
import { admitStep } from './turn/admit.ts';
import { beginStep } from './turn/begin.ts';
import { briefStep } from './turn/brief.ts';
import { ContextMeter } from './turn/context-meter.ts';
import { converseStep } from './turn/converse.ts';
import { openThreadStep } from './turn/open-thread.ts';
import { TurnQueue } from './turn/queue.ts';
import { QueuedMessages } from './turn/queued-messages.ts';
import { recordStep } from './turn/record.ts';
import { remindStep } from './turn/remind.ts';
import { type Steps, TurnRunner } from './turn/runner.ts';
import type { SkillsOff } from './turn/skills.ts';
import { Skills } from './turn/skills.ts';
import { Steering } from './turn/steering.ts';
import type { InstructionSource, TurnCheck } from './turn/turn-context.ts';
import { Turns } from './turn/turns.ts';
import { Checkpoints } from './undo/checkpoints.ts';
import { Undo } from './undo/undo.ts';
import { UndoNews } from './undo/undo-news.ts';

/** What the floors above contribute. */
interface Above {
  (kind: 'instructions'): InstructionSource[];
  (kind: 'turnChecks'): TurnCheck[];
  (kind: 'skillsOff'): SkillsOff[];
}

interface Needs {
  db: Database;
  feed: Feed;
  log: Log;
  audit: Audit;
  paths: Paths;
  backups: BackupGuard;
  settings: SettingsStore;
  runtime: CodexRuntime;
  threads: Threads;
  watchdog: Watchdog;
  account: ChatGptAccount;
  models: Models;
  budget: Budget;
  providerTools: ProviderTools;
  workspaces: Workspaces;
  projects: Projects;
  quota: Quota;
  uploads: Uploads;
  attachments: Attachments;
  gate: Gate;
  catalogue: Catalogue;
  grants: Grants;
  questions: Questions;
  backlog: Backlog;
  checkMessage: MessageCheck;
  checkInstructions: InstructionsCheck;
  contributed: Above;
}

export function openChats(needs: Needs) {
  const { db, feed, log, audit, paths, backups, settings, runtime, threads, watchdog, contributed } = needs;
  const { account, models, budget, providerTools, workspaces, projects, quota, uploads, attachments } = needs;
  const { gate, catalogue, grants, questions, backlog, checkMessage, checkInstructions } = needs;

  const chats = new Chats({ db, feed, audit, projects, workspaces, models, catalogue, grants });
  const transcript = new Transcript(db, feed, paths.spool);
  const turns = new Turns({ db, feed, chats, transcript });
  const chatFiles = new ChatFiles({ db, paths, chats, workspaces });

  const blobs = new Blobs(db, privateFolder(join(paths.data, 'checkpoints')));
  const journal = new Journal({ db, blobs, rootOf: (folder) => workspaces.open(folder), limits: LIMITS });
  const checkpoints = new Checkpoints({ log, backups, chats, transcript, journal, blobs });
  const news = new UndoNews(db);
  const undo = new Undo({ audit, workspaces, chats, turns, transcript, journal, blobs, checkpoints, news });
  const forgetCheckpoints = ({ folder, own_folder }: DeletedChat) =>
    checkpoints.inOrder(() => {
      journal.forget(folder);
      if (own_folder) journal.forget(own_folder);
      return blobs.sweep();
    });

  const skillSwitches: SkillsOff = { offIn: (path) => contributed('skillsOff').flatMap((each) => each.offIn(path)) };
  const skills = new Skills({ runtime, checkInstructions, skillSwitches });
  const steering = new Steering({ db, audit, turns, transcript, skills, checkMessage });
  const queuedMessages = new QueuedMessages({ db, feed, account, chats, turns, transcript, steering });
  const contextMeter = new ContextMeter(db, feed);
  const imageStore = { quota, workspaces, chatFiles };
  const instructionSources = () => contributed('instructions');
  const brief = briefStep({ instructionSources, checkInstructions, skills, transcript });
  const steps: Steps = {
    begin: beginStep({ account, projects, workspaces, chats, turns, transcript, imageStore }),
    admit: admitStep({ budget, turnChecks: () => contributed('turnChecks'), brief, checkMessage, gate, questions }),
    openThread: openThreadStep({ account, models, providerTools, catalogue, gate, threads }),
    startRecording: recordStep({ chats, turns, transcript, audit, contextMeter, budget }),
    remind: remindStep({ turns, transcript, undo, steering }),
    converse: converseStep({ attachments, watchdog, questions, models, transcript }),
    rateRest: (turn) => backlog.atTurnEnd(turn),
    saveCost: ({ row, cost }) => cost.requests > 0 && transcript.noteCost(row.id, cost),
  };
  const runner = new TurnRunner(steps, steering);
  const queue = new TurnQueue({
    feed,
    log,
    settings,
    runtime,
    account,
    chats,
    chatFiles,
    quota,
    workspaces,
    turns,
    transcript,
    runner,
    checkpoints,
  });

  const search = new Search(db, feed, log);
  const cleanUps: RemovalParts['cleanUps'] = [
    ({ id }) => chatFiles.forget(id),
    forgetCheckpoints,
    ({ id }) => questions.withdraw(id),
    ({ id }) => backlog.forget(id),
  ];
  const removal = new Removal({
    db,
    feed,
    log,
    audit,
    backups,
    grants,
    threads,
    projects,
    workspaces,
    chats,
    cleanUps,
  });
  runtime.on('ready', () => void removal.sweep());
  const organiser = new Organiser({
    db,
    audit,
    account,
    gate,
    grants,
    backlog,
    threads,
    projects,
    workspaces,
    chats,
    chatFiles,
    transcript,
    removal,
    search,
  });

  function routes(server: Server): void {
    noteTouches(server, { chats, turns });
    projectRoutes(server, { feed, audit, catalogue, models, projects, removal });
    chatRoutes(server, { feed, grants, threads, chats, chatFiles, turns, transcript, organiser });
    organiseRoutes(server, { feed, chats, organiser, removal, search });
    turnRoutes(server, { audit, chats, turns, transcript, queue, workspaces });
    composeRoutes(server, { feed, chats, turns, queue, steering, queuedMessages, contextMeter, skills });
    questionRoutes(server, { feed, questions, queue });
    previewRoutes(server, { chats, chatFiles });
    changeRoutes(server, { feed, undo, chats, workspaces, runtime });
    fileRoutes(server, { audit, chats, chatFiles, checkpoints, uploads, workspaces });
    uploadRoutes(server, { chats, uploads, workspaces });
  }

  return { chats, turns, transcript, checkpoints, queue, search, removal, organiser, routes };
}
