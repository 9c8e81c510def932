import type { Budget } from '../account/budget.ts';
import type { Models } from '../account/models.ts';
import type { Audit } from '../audit/audit.ts';
import type { OneOffThreads } from '../codex/one-off.ts';
import type { CommandLimits } from '../codex/runaway/limits.ts';
import type { Feed } from '../events/feed.ts';
import type { Server } from '../server/server.ts';
import type { Paths } from '../settings/paths.ts';
import type { SettingsStore } from '../settings/settings.ts';
import type { Database } from '../store/database.ts';
import type { UnmetListener } from './approvals.ts';
import { Approvals } from './approvals.ts';
import { Catalogue } from './catalogue.ts';
import { Consent } from './consent.ts';
import { Gate } from './gate.ts';
import type { GrantHolder, GrantKind } from './grants.ts';
import { Grants } from './grants.ts';
import { Backlog } from './guardian/backlog.ts';
import { contentChecks } from './guardian/content-check.ts';
import { Flags } from './guardian/flags.ts';
import { Guardian } from './guardian/guardian.ts';
import { HarmlessTexts } from './guardian/harmless.ts';
import { messageCheck } from './guardian/message-check.ts';
import { Reviewer } from './guardian/review.ts';
import { hookService } from './hook-service.ts';
import type { InboxSource } from './inbox.ts';
import { Inbox } from './inbox.ts';
import { Questions } from './questions.ts';
import type { StoredApprovals } from './routes.ts';
import { gateRoutes } from './routes.ts';
import type { ToolProvider } from './tool.ts';
import { toolsService } from './tools-service.ts';
import type { TurnContext } from './turn-context.ts';

const inWorkspace = (label: string) => (subject: string) => (subject === 'workspace' ? label : undefined);
const OWN_GRANTS: GrantKind[] = [
  { kind: 'command', describe: inWorkspace('Run commands that raise no warning') },
  { kind: 'patch', describe: inWorkspace('Change files in the workspace') },
];

/** What the floors above contribute. */
interface Above {
  (kind: 'tools'): ToolProvider[];
  (kind: 'grantKinds'): GrantKind[];
  (kind: 'grantHolders'): GrantHolder[];
  (kind: 'onUnmet'): UnmetListener[];
  (kind: 'storedApprovals'): StoredApprovals[];
  (kind: 'inbox'): InboxSource[];
}

interface Needs {
  db: Database;
  feed: Feed;
  audit: Audit;
  paths: Paths;
  settings: SettingsStore;
  commandLimits: CommandLimits;
  oneOffs: OneOffThreads;
  models: Models;
  budget: Budget;
  guardianWaitMs?: number | undefined;
  contributed: Above;
  beforeWrite(turn: TurnContext): Promise<void>;
}

export function openGate(needs: Needs) {
  const { db, feed, audit, paths, settings, commandLimits, oneOffs, models, budget, contributed, beforeWrite } = needs;
  const catalogue = new Catalogue(settings, () => contributed('tools'));
  const grants = new Grants(db, feed, audit, {
    kinds: () => [...OWN_GRANTS, ...contributed('grantKinds')],
    holders: () => contributed('grantHolders'),
  });
  const approvals = new Approvals(feed, audit, grants, (unmet, turn) => {
    for (const listener of contributed('onUnmet')) listener(unmet, turn);
  });
  const guardian = new Guardian({ db, settings, classifier: oneOffs, models, budget }, needs.guardianWaitMs);
  const reviewer = new Reviewer(guardian, new HarmlessTexts(db));
  const flags = new Flags(grants, audit);
  const backlog = new Backlog({ db, reviewer, flags, approvals });
  const checkMessage = messageCheck({ guardian, reviewer, approvals, audit });
  const { screen, checkInstructions } = contentChecks({ reviewer, backlog, flags, approvals });
  const questions = new Questions(feed, checkMessage);
  const inbox = new Inbox(() => [approvals, questions, ...contributed('inbox')]);
  const consent = new Consent(grants);
  const beforeActing = (turn: TurnContext) => backlog.beforeActing(turn);
  const gate = new Gate({ catalogue, consent, approvals, audit, beforeActing, beforeWrite });
  const storedApprovals = () => contributed('storedApprovals');

  return {
    gate,
    catalogue,
    grants,
    consent,
    approvals,
    questions,
    inbox,
    guardian,
    backlog,
    checkMessage,
    checkInstructions,
    mcpServices: {
      gate: hookService({ paths, gate, screen, commandLimits }),
      tools: toolsService({ gate, catalogue, audit, screen }),
    },
    routes: (server: Server) =>
      gateRoutes(server, { feed, inbox, approvals, grants, catalogue, guardian, storedApprovals }),
  };
}
