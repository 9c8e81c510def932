import type { Audit } from '../audit/audit.ts';
import type { CommandLimits } from '../codex/runaway/limits.ts';
import type { Feed } from '../events/feed.ts';
import { Approvals } from '../gate/approvals.ts';
import { Catalogue } from '../gate/catalogue.ts';
import { Gate } from '../gate/gate.ts';
import { Grants } from '../gate/grants.ts';
import { hookService } from '../gate/hook-service.ts';
import { Inbox } from '../gate/inbox.ts';
import { Questions } from '../gate/questions.ts';
import { toolsService } from '../gate/tools-service.ts';
import type { Paths } from '../settings/paths.ts';
import type { SettingsStore } from '../settings/settings.ts';
import type { Database } from '../store/database.ts';
import { wireScan } from './scan.ts';

interface Parts {
  db: Database;
  paths: Paths;
  feed: Feed;
  settings: SettingsStore;
  audit: Audit;
  commandLimits: CommandLimits;
}

export function wireGate({ db, paths, feed, settings, audit, commandLimits }: Parts) {
  const inbox = new Inbox();
  const catalogue = new Catalogue(settings);
  const grants = new Grants(db, feed, audit);
  grants.defineKind('command', (subject) =>
    subject === 'workspace' ? 'Run commands that raise no warning' : undefined,
  );
  grants.defineKind('patch', (subject) => (subject === 'workspace' ? 'Change files in the workspace' : undefined));
  const approvals = new Approvals(feed, audit, grants);
  inbox.register(approvals);
  const scan = wireScan({ db, settings, audit, approvals, grants });
  const questions = new Questions(feed, scan.checkMessage);
  inbox.register(questions);
  const gate = new Gate({ catalogue, approvals, audit });

  const parts = { inbox, questions, catalogue, grants, approvals, gate, audit, ...scan };
  return {
    ...parts,
    mcpServices: { gate: hookService({ ...parts, paths, commandLimits }), tools: toolsService(parts) },
  };
}
