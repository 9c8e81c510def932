import type { IncomingMessage, ServerResponse } from 'node:http';
import type { FastifyBaseLogger, FastifyInstance, RawServerDefault } from 'fastify';
import type { ZodTypeProvider } from 'fastify-type-provider-zod';
import type { ChatGptAccount } from '../account/account.ts';
import type { Budget } from '../account/budget.ts';
import type { Models } from '../account/models.ts';
import type { ProviderTools } from '../account/provider-tools.ts';
import type { Actions } from '../actions/actions.ts';
import type { ExchangeParts } from '../assist/exchange.ts';
import type { Audit } from '../audit/audit.ts';
import type { AuditLog } from '../audit/audit-log.ts';
import type { SignInAudit } from '../audit/sign-ins.ts';
import type { Chats } from '../chats/chats.ts';
import type { Checkpoints } from '../chats/checkpoints.ts';
import type { ContextMeter } from '../chats/context-meter.ts';
import type { Organiser } from '../chats/organiser.ts';
import type { TurnQueue } from '../chats/queue.ts';
import type { QueuedMessages } from '../chats/queued-messages.ts';
import type { Removal } from '../chats/removal.ts';
import type { Search } from '../chats/search.ts';
import type { Skills } from '../chats/skills.ts';
import type { Steering } from '../chats/steering.ts';
import type { Transcript } from '../chats/transcript.ts';
import type { Turns } from '../chats/turns.ts';
import type { Undo } from '../chats/undo.ts';
import type { Checkup } from '../checkup/checkup.ts';
import type { CodexRuntime } from '../codex/runtime.ts';
import type { Threads } from '../codex/threads.ts';
import type { EntityReporter } from '../entities/reporter.ts';
import type { Feed } from '../events/feed.ts';
import type { InstructionFiles } from '../extensions/instructions.ts';
import type { Marketplaces } from '../extensions/plugins/marketplaces.ts';
import type { Plugins } from '../extensions/plugins/plugins.ts';
import type { ProjectSkills } from '../extensions/skills.ts';
import type { Approvals } from '../gate/approvals.ts';
import type { Catalogue } from '../gate/catalogue.ts';
import type { Grants } from '../gate/grants.ts';
import type { Guardian } from '../gate/guardian/guardian.ts';
import type { Questions } from '../gate/questions.ts';
import type { Inbox } from '../inbox/inbox.ts';
import type { Home } from '../link/home.ts';
import type { HouseAddresses } from '../link/house-addresses.ts';
import type { Phones } from '../phones/phones.ts';
import type { Pushes } from '../phones/pushes.ts';
import type { Clock } from '../schedules/clock.ts';
import type { History } from '../schedules/history.ts';
import type { Schedules } from '../schedules/schedules.ts';
import type { ScheduleStore } from '../schedules/store.ts';
import type { SettingsStore } from '../settings/settings.ts';
import type { Restore } from '../store/restore.ts';
import type { Outcomes } from '../tools/home/change/outcomes.ts';
import type { Proposals } from '../tools/home/change/proposals.ts';
import type { Records } from '../tools/home/change/records.ts';
import type { HomeUndoer } from '../tools/home/change/undo.ts';
import type { Findings } from '../tools/home/insight/findings.ts';
import type { Host } from '../tools/host/host.ts';
import type { Mcp } from '../tools/mcp/mcp.ts';
import type { Notes } from '../tools/memory/notes.ts';
import type { Workers } from '../workers/workers.ts';
import type { Projects } from '../workspaces/projects.ts';
import type { Uploads } from '../workspaces/uploads.ts';
import type { Workspaces } from '../workspaces/workspaces.ts';

/** What routes may call. */
export interface Services extends ExchangeParts {
  instanceId: string;
  feed: Feed;
  settings: SettingsStore;
  runtime: CodexRuntime;
  threads: Threads;
  account: ChatGptAccount;
  budget: Budget;
  actions: Actions;
  models: Models;
  projects: Projects;
  chats: Chats;
  organiser: Organiser;
  removal: Removal;
  search: Search;
  turns: Turns;
  transcript: Transcript;
  queue: TurnQueue;
  queuedMessages: QueuedMessages;
  steering: Steering;
  skills: Skills;
  contextMeter: ContextMeter;
  restore: Restore;
  audit: Audit;
  auditLog: AuditLog;
  signInAudit: SignInAudit;
  checkup: Checkup;
  entities: EntityReporter;
  inbox: Inbox;
  catalogue: Catalogue;
  approvals: Approvals;
  grants: Grants;
  guardian: Guardian;
  questions: Questions;
  providerTools: ProviderTools;
  notes: Notes;
  scheduling: { schedules: Schedules; store: ScheduleStore; history: History; clock: Clock };
  mcp: Mcp;
  projectSkills: ProjectSkills;
  instructionFiles: InstructionFiles;
  marketplaces: Marketplaces;
  plugins: Plugins;
  /** Absent while every kind of worker is switched off. */
  workers: Workers | undefined;
  browserUnavailable(): Promise<Error | undefined>;
  home: Home;
  host: Host;
  phones: Phones;
  pushes: Pushes;
  houseAddresses: HouseAddresses;
  homeChanges: { records: Records; proposals: Proposals; undoer: HomeUndoer; outcomes: Outcomes };
  findings: Findings;
  undo: Undo;
  checkpoints: Checkpoints;
  uploads: Uploads;
  workspaces: Workspaces;
}

export type Server = FastifyInstance<
  RawServerDefault,
  IncomingMessage,
  ServerResponse,
  FastifyBaseLogger,
  ZodTypeProvider
>;
