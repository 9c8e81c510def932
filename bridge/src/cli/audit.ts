import { realpathSync, statSync } from 'node:fs';
import * as z from 'zod';
import { SCHEMAS } from '../app.ts';
import { AuditLog } from '../audit/audit-log.ts';
import { reachesHead } from '../audit/reaches-head.ts';
import { applyFix } from '../checkup/checkup.ts';
import { securityChecks } from '../checkup/security-checks.ts';
import { Refusal } from '../contract/refusal.ts';
import type { CheckResult } from '../contract/security.ts';
import { Feed } from '../events/feed.ts';
import { reportOn } from '../feature/check.ts';
import { mcpConfigurationCheck } from '../mcp/checks.ts';
import { Registry } from '../mcp/registry.ts';
import { SettingsStore } from '../settings/settings.ts';
import { Database } from '../store/database.ts';
import { openDatabase, readUsableVersions } from '../store/migrate.ts';
import { databaseToUse } from '../store/snapshot.ts';
import { StateFiles } from '../store/state-files.ts';
import { parseFlags, Switch } from './flags.ts';
import { actAsOwnerOf } from './ownership.ts';
import { proveOnTrial } from './trial-proof.ts';

const AuditFlags = z.object({
  data: z.string('name the folder for private state').min(1),
  fix: Switch,
  json: Switch,
  acknowledge: Switch,
});

const COMMAND_LINE = { id: null, name: 'command line', attended: true };

const lineOf = ({ status, title, message, fixable }: CheckResult) =>
  `${status.toUpperCase()}  ${title}: ${message}${fixable ? ' Run again with --fix.' : ''}`;

/** The database that the next start would use. Where there is none yet, an empty one in memory stands for it. */
function openState(data: string, writing: boolean) {
  const path = databaseToUse(new StateFiles(data), SCHEMAS, (db) => reachesHead(data, db));
  if (!readUsableVersions(path, SCHEMAS).has('audit')) return { db: openDatabase(':memory:', SCHEMAS), used: false };
  return { db: new Database(path, { readOnly: !writing }), used: true };
}

function settingsIn(db: Database) {
  try {
    return new SettingsStore(db, new Feed(), {}).current;
  } catch {
    throw new Error('The stored settings are not valid, so the Bridge cannot start. Restore a backup.');
  }
}

/** Takes no lock and migrates nothing, so it works beside a running Bridge. */
export async function audit(args: string[]): Promise<void> {
  const flags = parseFlags(args, AuditFlags);
  if (!statSync(flags.data, { throwIfNoEntry: false })?.isDirectory()) {
    throw new Refusal(400, 'not_a_folder', `There is no folder at ${flags.data}.`);
  }
  const data = realpathSync(flags.data);
  actAsOwnerOf(data);
  const state = openState(data, flags.fix || flags.acknowledge);
  using db = state.db;
  const log = new AuditLog(data, db, { error: (_details, message) => console.error(message) }, () => {});
  const checks = securityChecks({
    data,
    env: process.env,
    audit: log,
    settings: () => settingsIn(db),
    proveSandbox: proveOnTrial,
  });
  checks.push(mcpConfigurationCheck(new Registry(data)));

  if (flags.acknowledge) await log.acknowledge(COMMAND_LINE);
  const fixed: string[] = [];
  for (const check of flags.fix ? checks.filter(({ onRequestOnly }) => !onRequestOnly) : []) {
    if (await applyFix(check, state.used ? log : undefined, COMMAND_LINE)) fixed.push(check.id);
  }
  const report = await reportOn(checks);
  const ok = report.checks.every(({ status }) => status !== 'fail');
  if (flags.json) console.log(JSON.stringify({ ok, fixed, ...report }));
  else for (const result of report.checks) console.log(lineOf(result) + (fixed.includes(result.id) ? ' (Fixed.)' : ''));
  if (!ok) process.exitCode = 1;
}
