import { statSync } from 'node:fs';
import type { ChatGptAccount } from '../account/account.ts';
import type { Health } from '../contract/system.ts';
import { type Check, type Finding, fail, pass, warn } from '../feature/check.ts';

const MIB = 1024 * 1024;
const DAY_MS = 86_400_000;

export interface HealthParts {
  freeMemory(): number;
  freeDisk(): number;
  tokenFile: string;
  health(): Health;
  account: Pick<ChatGptAccount, 'current' | 'usage'>;
  /** The files that confine Codex and are no longer as the Bridge wrote them. */
  alteredFiles(): string[];
  codexVersions(): Promise<{ installed: string; pinned: string }>;
}

function room(bytes: number, limits: { warn: number; fail: number }, advice: string): Finding {
  const free = Math.floor(bytes / MIB);
  if (free >= limits.warn) return pass(`${free} MiB is free.`);
  return (free < limits.fail ? fail : warn)(`Only ${free} MiB is free. ${advice}`);
}

function tokenAge(file: string): Finding {
  const days = Math.max(0, Math.floor((Date.now() - statSync(file).mtimeMs) / DAY_MS));
  if (days <= 365) return pass("The Bridge's token is less than a year old.");
  return warn(`The Bridge's token is ${days} days old. For a new one, delete ${file} and restart.`);
}

function signIn({ current: { status, problem } }: HealthParts['account']): Finding {
  if (status === 'signed_in') return pass('Signed in. Codex renews the sign-in by itself.');
  return problem?.code.startsWith('sign_in_') ? fail(problem.message) : warn('Not signed in to ChatGPT.');
}

/** Reads the account's usage, which is no model request and spends no quota. */
async function provider(account: HealthParts['account']): Promise<Finding> {
  if (account.current.status !== 'signed_in') return warn('OpenAI is asked only once you are signed in.');
  return account.usage().then(
    () => pass('OpenAI answers.'),
    () => fail('OpenAI does not answer. Check the internet connection, or wait.'),
  );
}

function codexProcess({ status, cause }: Health): Finding {
  if (status === 'ready') return pass('Codex is running.');
  return cause ? fail(cause.message) : warn(`Codex is ${status}.`);
}

export function healthChecks(parts: HealthParts): Check[] {
  return [
    {
      id: 'memory',
      title: 'Memory',
      run: () =>
        room(
          parts.freeMemory(),
          { warn: 200, fail: 64 },
          'Stop something else on this machine, or run fewer turns at once.',
        ),
    },
    {
      id: 'disk',
      title: 'Disk space',
      run: () => room(parts.freeDisk(), { warn: 1024, fail: 200 }, 'Delete old backups or workspace files.'),
    },
    { id: 'credential_age', title: 'Credential age', run: () => tokenAge(parts.tokenFile) },
    { id: 'sign_in', title: 'Sign-in', run: () => signIn(parts.account) },
    { id: 'provider', title: 'Connection to OpenAI', beyondRepair: true, run: () => provider(parts.account) },
    { id: 'process', title: 'Codex process', run: () => codexProcess(parts.health()) },
    {
      id: 'configuration',
      title: 'Configuration integrity',
      run() {
        const altered = parts.alteredFiles();
        if (altered.length === 0) return pass("Codex's configuration is as the Bridge wrote it.");
        return fail(`Something changed ${altered.join(', ')}. Restart the Bridge, which writes it afresh.`);
      },
    },
    {
      id: 'versions',
      title: 'Component versions',
      async run() {
        const { installed, pinned } = await parts.codexVersions();
        if (installed === pinned) return pass(`Codex ${installed} is the version that this Bridge was made for.`);
        return fail(`Codex is version ${installed}, but this Bridge needs ${pinned}. Install the Bridge again.`);
      },
    },
  ];
}
