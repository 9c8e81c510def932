import { model } from './app-client.ts';
import { run } from './system.ts';

let failures = 0;

/** Gives the text that follows a failure. */
export const evidence = { read: async () => '' };

/** Runs one check. A failure is reported, and the next check still runs. */
export async function check(name: string, body: () => unknown): Promise<void> {
  const began = Date.now();
  const took = () => `${Math.round((Date.now() - began) / 1000)} s`;
  try {
    await body();
    console.log(`  ok      ${name} (${took()})`);
  } catch (error) {
    failures++;
    console.log(`  FAILED  ${name} (${took()})\n${(error as Error).stack}\n${await evidence.read()}`);
  }
}

/** What AppArmor has refused since the last call, each kind once. */
async function denials(): Promise<string[]> {
  const lines = (await run('dmesg', '--read-clear')).match(/(?<=apparmor="DENIED" ).*/g) ?? [];
  return [...new Set(lines.map((line) => line.replace(/ (pid|fsuid|ouid|class|requested_mask)=\S+/g, '')))];
}

/** A scenario is a module that makes its checks as it loads. */
export async function runScenarios(scenarios: Record<string, () => Promise<unknown>>): Promise<void> {
  for (const [name, load] of Object.entries(scenarios)) {
    console.log(name);
    await load().catch((error) => check('setting up', () => Promise.reject(error)));
    for (const denial of await denials()) console.log(`  denied  ${denial}`);
  }
  await model.stop();
  process.exitCode = failures > 0 ? 1 : 0;
}
