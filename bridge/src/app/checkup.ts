import type { ChatGptAccount } from '../account/account.ts';
import type { AuditLog } from '../audit/audit-log.ts';
import type { Chats } from '../chats/chats.ts';
import { Checkup } from '../checkup/checkup.ts';
import { healthChecks } from '../checkup/health-checks.ts';
import { rotationCheck, staleDataCheck } from '../checkup/housekeeping-checks.ts';
import { securityChecks } from '../checkup/security-checks.ts';
import type { CodexSetting } from '../codex/configuration.ts';
import { alteredFiles, codexVersions } from '../codex/installation.ts';
import type { CodexRuntime } from '../codex/runtime.ts';
import { verifyCodex } from '../codex/verify.ts';
import type { Log } from '../contract/log.ts';
import type { Feed } from '../events/feed.ts';
import { freeBytes } from '../files/disk.ts';
import type { Catalogue } from '../gate/catalogue.ts';
import type { Guardian } from '../gate/guardian/guardian.ts';
import { mcpConfigurationCheck, mcpHealthCheck } from '../mcp/checks.ts';
import type { Mcp } from '../mcp/mcp.ts';
import type { Paths } from '../settings/paths.ts';
import type { SettingsStore } from '../settings/settings.ts';
import type { Database } from '../store/database.ts';

interface Parts {
  db: Database;
  feed: Feed;
  log: Log;
  paths: Paths;
  setting: CodexSetting;
  settings: SettingsStore;
  audit: AuditLog;
  catalogue: Catalogue;
  guardian: Guardian;
  runtime: CodexRuntime;
  account: ChatGptAccount;
  chats: Chats;
  mcp: Mcp;
}

const lasting = (names: string[]) => names.filter((name) => !name.startsWith('mcp_'));

export function wireCheckup(parts: Parts): Checkup {
  const { paths, setting, settings, audit, catalogue, runtime, account, chats } = parts;
  const checkup = new Checkup(parts);
  checkup.register(
    ...securityChecks({
      data: paths.data,
      env: process.env,
      guardian: parts.guardian,
      audit,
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
    rotationCheck(audit),
    mcpConfigurationCheck(parts.mcp.registry),
    mcpHealthCheck(parts.mcp.running?.servers),
  );
  return checkup;
}
