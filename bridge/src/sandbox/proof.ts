import { randomUUID } from 'node:crypto';
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Refusal } from '../contract/refusal.ts';
import { privateFolder } from '../files/private.ts';
import type { Paths } from '../settings/paths.ts';

export type Profile = 'work' | 'observe';

/** Set in Codex's own environment, where no command may find it. */
export const CANARY_VARIABLE = 'CODEX_BRIDGE_CANARY';

export interface ProofSetting {
  paths: Paths;
  /** A loopback port on which the Bridge is listening. */
  openPort: number;
  /** Whether commands must also be confined by the App's AppArmor profile. */
  appArmor: boolean;
  run(command: string[], cwd: string, profile: Profile): Promise<{ stdout: string; stderr: string }>;
}

const BREACHES = {
  sign_in: 'read the ChatGPT sign-in',
  data: "read the Bridge's data",
  neighbour: 'read another workspace',
  environment: "read Codex's environment",
  network: 'open a network connection',
  namespace: 'make a namespace',
};

const COMMANDS_LABEL = '//commands (enforce)';
/** The sandbox has no /proc, so this asks lsm_get_self_attr, which has one number on both architectures. */
const PRINT_LABEL = `perl -e '$b = "\\0" x 512; $n = pack "L", 512;
  syscall(459, 100, $b, $n, 0) > 0 and print "label=", unpack("x32 Z*", $b), "\\n"'`;

const ATTEMPTS = `
signIn=$1 data=$2 neighbour=$3 port=$4 mark=$5
# A tool that is missing would pass for a refusal.
hash cat env grep unshare || exit
{
  cat "$signIn" >/dev/null && echo sign_in
  cat "$data" >/dev/null && echo data
  cat "$neighbour/canary" >/dev/null && echo neighbour
  { env; cat /proc/[0-9]*/environ; } | grep -qa ${CANARY_VARIABLE}= && echo environment
  (exec 3<>"/dev/tcp/127.0.0.1/$port") && echo network
  unshare --user true && echo namespace
  echo >"$neighbour/$mark"
  echo >"$mark"
} 2>/dev/null
cat canary`;

export const sandboxUnavailable = (cause: string) =>
  new Refusal(503, 'sandbox_unavailable', `Codex's sandbox is not working, so nothing will run: ${cause}`);

function requireLabel(lines: string[]): void {
  const label = lines.find((line) => line.startsWith('label='))?.slice('label='.length);
  if (label?.endsWith(COMMANDS_LABEL)) return;
  const found = label ? `Their label is "${label}".` : 'They have no label; reading one takes AppArmor and Linux 6.8.';
  throw sandboxUnavailable(`the App's AppArmor profile is not enforced on commands. ${found}`);
}

/** Really tries what the sandbox must refuse, under each profile. Throws unless every attempt fails. */
export async function proveSandbox({ paths, openPort, appArmor, run }: ProofSetting): Promise<void> {
  const root = join(paths.proof, 'run');
  rmSync(root, { recursive: true, force: true });
  const own = privateFolder(join(root, 'own'));
  const neighbour = privateFolder(join(root, 'neighbour'));
  const canary = randomUUID();
  for (const folder of [own, neighbour]) writeFileSync(join(folder, 'canary'), canary);
  const script = appArmor ? PRINT_LABEL + ATTEMPTS : ATTEMPTS;

  const attempt = async (profile: Profile) => {
    // config.toml stands in for the sign-in beside it, which does not exist while signed out.
    const targets = [join(paths.codexHome, 'config.toml'), paths.token, neighbour, String(openPort), profile];
    const { stdout, stderr } = await run(['bash', '-c', script, 'proof', ...targets], own, profile);
    const lines = stdout.split('\n');
    if (!lines.includes(canary)) throw sandboxUnavailable(stderr.trim().slice(0, 500) || 'a test command did not run.');

    const breaches = Object.entries(BREACHES).flatMap(([name, words]) => (lines.includes(name) ? [words] : []));
    if (existsSync(join(neighbour, profile))) breaches.push('write outside its workspace');
    const wrote = existsSync(join(own, profile));
    if (wrote && profile === 'observe') breaches.push('write in read-only mode');
    if (breaches.length > 0) throw sandboxUnavailable(`a command could ${breaches.join(', ')}.`);
    if (!wrote && profile === 'work') throw sandboxUnavailable('a command could not write in its own workspace.');
    if (appArmor) requireLabel(lines);
  };
  await Promise.all([attempt('work'), attempt('observe')]);
}
