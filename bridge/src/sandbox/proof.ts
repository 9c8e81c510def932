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
  run(command: string[], cwd: string, profile: Profile): Promise<{ stdout: string; stderr: string }>;
}

const BREACHES = {
  sign_in: 'read the ChatGPT sign-in',
  data: "read the Bridge's data",
  neighbour: 'read another workspace',
  environment: "read Codex's environment",
  network: 'open a network connection',
};

const ATTEMPTS = `
signIn=$1 data=$2 neighbour=$3 port=$4 mark=$5
{
  cat "$signIn" >/dev/null && echo sign_in
  cat "$data" >/dev/null && echo data
  cat "$neighbour/canary" >/dev/null && echo neighbour
  { env; cat /proc/[0-9]*/environ; } | grep -qa ${CANARY_VARIABLE}= && echo environment
  (exec 3<>"/dev/tcp/127.0.0.1/$port") && echo network
  echo >"$neighbour/$mark"
  echo >"$mark"
} 2>/dev/null
cat canary`;

export const sandboxUnavailable = (cause: string) =>
  new Refusal(503, 'sandbox_unavailable', `Codex's sandbox is not working, so nothing will run: ${cause}`);

/** Really tries what the sandbox must refuse, under each profile. Throws unless every attempt fails. */
export async function proveSandbox({ paths, openPort, run }: ProofSetting): Promise<void> {
  const root = join(paths.proof, 'run');
  rmSync(root, { recursive: true, force: true });
  const own = privateFolder(join(root, 'own'));
  const neighbour = privateFolder(join(root, 'neighbour'));
  const canary = randomUUID();
  for (const folder of [own, neighbour]) writeFileSync(join(folder, 'canary'), canary);

  const attempt = async (profile: Profile) => {
    // config.toml stands in for the sign-in beside it, which does not exist while signed out.
    const targets = [join(paths.codexHome, 'config.toml'), paths.token, neighbour, String(openPort), profile];
    const { stdout, stderr } = await run(['bash', '-c', ATTEMPTS, 'proof', ...targets], own, profile);
    const lines = stdout.split('\n');
    if (!lines.includes(canary)) throw sandboxUnavailable(stderr.trim().slice(0, 500) || 'a test command did not run.');

    const breaches = Object.entries(BREACHES).flatMap(([name, words]) => (lines.includes(name) ? [words] : []));
    if (existsSync(join(neighbour, profile))) breaches.push('write outside its workspace');
    const wrote = existsSync(join(own, profile));
    if (wrote && profile === 'observe') breaches.push('write in read-only mode');
    if (breaches.length > 0) throw sandboxUnavailable(`a command could ${breaches.join(', ')}.`);
    if (!wrote && profile === 'work') throw sandboxUnavailable('a command could not write in its own workspace.');
  };
  await Promise.all([attempt('work'), attempt('observe')]);
}
