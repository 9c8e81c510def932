// script/eval, which is behind `npm run eval`.
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { startBridge } from '../stack/bridge.ts';
import { stopWith } from '../stack/parts.ts';
import { Exchange } from './folder/exchange.ts';
import { PATIENT, startFolderService } from './folder/service.ts';
import { family } from './homes/family/index.ts';
import { fresh } from './homes/fresh/index.ts';
import type { Home } from './job.ts';
import { HEADING, lineOf, totalOf } from './report.ts';
import { Runner } from './runner.ts';
import { signInByCode } from './sign-in.ts';

const USAGE = `Usage: npm run eval -- [OPTION...] [JOB...]

Gives household jobs to Codex, and judges each by what Home Assistant then does. Without a JOB, the whole set runs.

  --set NAME       family (the default), or fresh: ten jobs in another home, kept for scoring
  --share K/N      only every Nth job, from the Kth
  --list           print the names of the jobs
  --model NAME     in place of the account's default
  --folder DIR     write each model request to this new folder, and wait for the reply there
  --guardian HOW   with --folder: its requests are answered as harmless (the default), or go to the folder

Without --folder it signs in to ChatGPT, keeps that in .state/eval, and uses your plan.`;

const SETS: Record<string, Home> = { family, fresh };
const STATE = join(import.meta.dirname, '../../.state/eval');

function readOptions() {
  const flag = { type: 'boolean' } as const;
  const value = { type: 'string' } as const;
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: { help: flag, list: flag, set: value, share: value, model: value, folder: value, guardian: value },
  });
  const home = SETS[values.set ?? 'family'];
  if (!home?.jobs) throw new Error('--set takes family or fresh.');
  if (values.folder === '') throw new Error('--folder takes the path of a new folder.');
  if (values.guardian !== undefined && !(values.folder && ['harmless', 'folder'].includes(values.guardian))) {
    throw new Error('--guardian takes harmless or folder, and needs --folder.');
  }
  const [, first = 0, every = 0] = /^(\d+)\/(\d+)$/.exec(values.share ?? '1/1')?.map(Number) ?? [];
  if (first < 1 || first > every) throw new Error('--share takes a part of a whole, such as 2/3.');
  const named = positionals.map((name) => {
    const job = home.jobs.find((each) => each.name === name);
    if (!job) throw new Error(`This set has no job called ${name}. --list prints the names.`);
    return job;
  });
  const jobs = (named.length > 0 ? named : home.jobs).filter((_, place) => place % every === first - 1);
  return { ...values, home, jobs };
}

async function run({ home, jobs, folder, guardian, model }: ReturnType<typeof readOptions>) {
  await using parts = new AsyncDisposableStack();
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    process.once(signal, () => parts.disposeAsync().finally(() => process.exit(130)));
  }
  // npm runs a script in the project's folder.
  const exchange = folder && stopWith(parts, new Exchange(resolve(process.env.INIT_CWD ?? '', folder)));
  const service = exchange && stopWith(parts, await startFolderService(exchange, guardian === 'folder'));
  // As the Supervisor does, so that Codex's date is the home's.
  const env = { TZ: /time_zone: (\S+)/.exec(Object.values(home.files).join())?.[1] };
  const bridge = stopWith(
    parts,
    await startBridge(service ? { model: service, args: PATIENT, env } : { model: null, dir: STATE, env }),
  );
  const health = await bridge.waitForHealth();
  if (health.status !== 'ready') throw new Error(`Codex cannot work here: ${health.cause?.message ?? health.status}`);
  await (service ? bridge.signIn() : signInByCode(bridge, console.error));

  const runner = stopWith(parts, new Runner(home, bridge, model ? { model } : {}));
  console.log(
    `${folder ? `Model-played through ${folder}, not on OpenAI's service.` : "On OpenAI's service."}\n${HEADING}`,
  );
  const { results, left } = await runner.runAll(jobs, (result) => console.log(lineOf(result)));
  console.log(totalOf(results));
  if (left.length > 0) {
    throw new Error(`Your plan's usage limit is reached. Run these later: ${left.map(({ name }) => name).join(' ')}`);
  }
}

try {
  const options = readOptions();
  if (options.help) console.log(USAGE);
  else if (options.list) console.log(options.jobs.map(({ name }) => name).join('\n'));
  else await run(options);
} catch (error) {
  console.error((error as Error).message);
  process.exitCode = 1;
}
