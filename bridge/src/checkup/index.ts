import type { ChatGptAccount } from '../account/account.ts';
import type { AuditLog } from '../audit/audit-log.ts';
import type { Chats } from '../chats/chats.ts';
import type { CodexSetting } from '../codex/configuration.ts';
import { alteredFiles, codexVersions } from '../codex/installation.ts';
import type { CodexRuntime } from '../codex/runtime.ts';
import { verifyCodex } from '../codex/verify.ts';
import type { Log } from '../contract/log.ts';
import type { CheckupReport } from '../contract/security.ts';
import type { Feed } from '../events/feed.ts';
import type { Check } from '../feature/check.ts';
import type { Contributed, Feature } from '../feature/feature.ts';
import { freeBytes } from '../files/disk.ts';
import type { Catalogue } from '../gate/catalogue.ts';
import type { Guardian } from '../gate/guardian/guardian.ts';
import type { Paths } from '../settings/paths.ts';
import type { SettingsStore } from '../settings/settings.ts';
import type { Database } from '../store/database.ts';
import { CHECKUP_WORDS } from './audit-words.ts';
import { Checkup, checkupSchema } from './checkup.ts';
import { healthChecks } from './health-checks.ts';
import { rotationCheck, staleDataCheck } from './housekeeping-checks.ts';
import { checkupRoutes } from './routes.ts';
import { securityChecks } from './security-checks.ts';

interface Needs {
  db: Database;
  feed: Feed;
  log: Log;
  auditLog: AuditLog;
  paths: Paths;
  setting: CodexSetting;
  settings: SettingsStore;
  catalogue: Catalogue;
  guardian: Guardian;
  runtime: CodexRuntime;
  account: ChatGptAccount;
  chats: Chats;
  contributed: Contributed;
}

export const checkupFeature: Feature<Needs, { lastCheckup(): CheckupReport | undefined }> = {
  schemas: [checkupSchema],
  auditWords: CHECKUP_WORDS,
  open(needs) {
    const { db, feed, log, auditLog, contributed } = needs;
    const own = ownChecks(needs);
    const checkup = new Checkup({ db, feed, log, audit: auditLog, checks: () => [...own, ...contributed('checks')] });
    return {
      gives: { lastCheckup: () => checkup.reports()[0] },
      routes: [(server) => checkupRoutes(server, { feed, auditLog, checkup })],
      link: [{ watch: (send) => checkup.watchRepairs((items) => send({ type: 'repairs', items })) }],
      start() {
        checkup.start();
        return () => checkup.stop();
      },
    };
  },
};

const lasting = (names: string[]) => names.filter((name) => !name.startsWith('mcp_'));

function ownChecks({
  paths,
  setting,
  settings,
  auditLog,
  catalogue,
  guardian,
  runtime,
  account,
  chats,
}: Needs): Check[] {
  return [
    ...securityChecks({
      data: paths.data,
      env: process.env,
      guardian,
      audit: auditLog,
      settings: () => settings.current,
      // A policy may outlive an MCP server, or the option.
      checkNames: (policy) => catalogue.checkNames({ allow: lasting(policy.allow), deny: lasting(policy.deny) }),
      proveSandbox: () =>
        verifyCodex(runtime.connection, paths, setting).catch((error) => {
          // Its successor serves only once it has passed the proof.
          runtime.kill();
          throw error;
        }),
    }),
    ...healthChecks({
      freeMemory: process.availableMemory,
      freeDisk: () => Math.min(freeBytes(paths.data), freeBytes(paths.workspaces)),
      tokenFile: paths.token,
      health: () => runtime.health,
      account,
      alteredFiles: () => alteredFiles(paths, setting),
      codexVersions: () => codexVersions(paths, setting),
    }),
    staleDataCheck(paths.scratch, (id) => chats.lastUsed(id)),
    rotationCheck(auditLog),
  ];
}
