import { execFile } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';

/** Runs a program in the guest and gives its output. */
export const run = async (program: string, ...args: string[]) =>
  (await promisify(execFile)(program, args)).stdout.trim();

/** Like `until`, at a pace that leaves an emulated processor to the App. */
export async function slowlyUntil(what: string, probe: () => Promise<unknown>): Promise<void> {
  const deadline = Date.now() + 400_000;
  while (!(await probe())) {
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${what}`);
    await sleep(1000);
  }
}

/** Loads a profile under the name that the Supervisor would give it. */
export async function loadProfile(name: string, slug: string): Promise<void> {
  const text = readFileSync(`/job/${name}.apparmor`, 'utf8');
  writeFileSync(`/tmp/${slug}`, text.replace(/^profile \S+/m, `profile ${slug}`));
  await run('apparmor_parser', '--replace', '--skip-cache', `/tmp/${slug}`);
}
