import type { ToolPolicy } from '../contract/policy.ts';
import type { Settings } from '../contract/system.ts';
import { type Check, type Finding, fail, pass, warn } from '../feature/check.ts';
import { permissionChecks } from './permission-checks.ts';

export interface SecurityParts {
  data: string;
  env: NodeJS.ProcessEnv;
  guardian?: { failuresInARow: number; budgetReturnsAt: number };
  audit: { damage(): Promise<string | undefined>; writeFailure?: string | undefined };
  /** Each of these three throws to say what is wrong. */
  settings(): Settings;
  checkNames?(policy: ToolPolicy): void;
  proveSandbox(): Promise<void>;
}

function apiKeys(env: NodeJS.ProcessEnv): Finding {
  const named = (pattern: RegExp) => Object.keys(env).filter((name) => env[name] && pattern.test(name));
  const advice = (names: string[]) =>
    `The environment holds ${names.join(', ')}. The Bridge needs no API key; remove it.`;
  const forOpenAi = named(/(^CODEX|OPENAI)_(API_KEY|KEY|ACCESS_TOKEN)$/i);
  if (forOpenAi.length > 0) return fail(advice(forOpenAi));
  const others = named(/API_?KEY$/i);
  return others.length > 0 ? warn(advice(others)) : pass('The environment holds no API key.');
}

async function auditLog(audit: SecurityParts['audit']): Promise<Finding> {
  if (audit.writeFailure) return fail(`The audit log cannot be written, so tools are stopped: ${audit.writeFailure}`);
  const damage = await audit.damage();
  if (!damage) return pass('No entry was changed or removed.');
  const advice = 'Export the log and find out why. Then acknowledge the damage, or restore a backup.';
  return { ...fail(`${damage} ${advice}`), acknowledgeable: true };
}

const GUARDIAN: Record<Settings['guardian'], Finding> = {
  all: pass('The guardian is set to rate every message.'),
  unattended: pass('The guardian is set to rate unattended messages only.'),
  off: warn('The guardian is off, so only patterns look at messages and tool output.'),
};

const GUARDIAN_DOWN_AFTER = 3;

function guardianStatus(setting: Settings['guardian'], state: SecurityParts['guardian']): Finding {
  if (setting === 'off' || !state) return GUARDIAN[setting];
  const { failuresInARow: failures, budgetReturnsAt } = state;
  if (failures >= GUARDIAN_DOWN_AFTER) {
    return fail(`The guardian's last ${failures} requests failed, so chats ask first and unattended work is skipped.`);
  }
  const effect = "What it cannot rate is marked as untrusted, and pauses its chat's permissions.";
  const minutes = Math.ceil((budgetReturnsAt - performance.now()) / 60_000);
  if (minutes > 0) return warn(`The guardian's hourly budget is spent, and returns in ${minutes} min. ${effect}`);
  return failures > 0 ? warn(`The guardian's last request failed. ${effect}`) : GUARDIAN[setting];
}

/** What can be checked with or without a running Bridge. */
export function securityChecks({
  data,
  env,
  audit,
  settings,
  guardian,
  checkNames,
  proveSandbox,
}: SecurityParts): Check[] {
  return [
    ...permissionChecks(data),
    { id: 'api_keys', title: 'API keys in the environment', run: () => apiKeys(env) },
    { id: 'audit_log', title: 'Audit log integrity', run: () => auditLog(audit) },
    {
      id: 'tool_policy',
      title: 'Tool policy',
      run() {
        const policy = settings().tool_policy;
        checkNames?.(policy);
        return pass(
          `The profile is ${policy.profile ?? 'full'}, with ${policy.allow.length} allowed and ${policy.deny.length} denied by name.`,
        );
      },
    },
    {
      id: 'guardian',
      title: 'Guardian',
      beyondRepair: true,
      run: () => guardianStatus(settings().guardian, guardian),
    },
    {
      id: 'sandbox',
      title: 'Sandbox proof',
      onRequestOnly: true,
      async run() {
        await proveSandbox();
        return pass('A test command could not reach the sign-in, the data, another workspace or the network.');
      },
    },
  ];
}
