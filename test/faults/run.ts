// The entry of script/faults, which gives it its namespaces.
import { parseArgs } from 'node:util';
import type { Turn } from '../../bridge/src/contract/chats.ts';
import { checkLedger } from './checks.ts';
import { Dice } from './dice.ts';
import { KINDS, planFaults } from './kinds.ts';
import { Broken, type Ledger } from './ledger.ts';
import { type Rig, startRig } from './rig.ts';
import { playRound } from './round.ts';

const FAULTS_A_ROUND = 6;
const LOG_TAIL = 6000;

function refuse(reason: string): never {
  console.error(`${reason}\nUsage: [SEED=N] script/faults [--faults N] [--only KIND,...]`);
  process.exit(2);
}

const { values } = parseArgs({ options: { faults: { type: 'string', default: '200' }, only: { type: 'string' } } });
const { SEED: seed = '1', FAULTS_STATE: state = refuse('Run this through script/faults.') } = process.env;
const names = values.only?.split(',') ?? Object.keys(KINDS);
if (!/^[1-9]\d{0,4}$/.test(values.faults)) refuse('--faults takes a number from 1 to 99999.');
if (!names.every((name) => Object.hasOwn(KINDS, name))) refuse(`The kinds are ${Object.keys(KINDS).join(', ')}.`);

const dice = new Dice(seed);
const plan = planFaults(dice, Number(values.faults), names);
const seconds = () => Math.round(performance.now() / 1000);
const withoutStacks = (log: string) => log.replace(/"stack":"(\\.|[^"\\])*",?/g, '');
let place = 'the start';
let struck: string[] = [];

function printCounts(title: string, names: string[]): void {
  const groups = Object.entries(Object.groupBy(names.toSorted(), (name) => name));
  console.log(`\n${title}: ${names.length}`);
  for (const [name, all = []] of groups) console.log(`${String(all.length).padStart(6)}  ${name}`);
}

/** A catch-all code comes with its words, less the ids and paths, which would keep like from like. */
function endingOf({ status, error }: Pick<Turn, 'status' | 'error'>): string {
  if (error?.code !== 'codex_refused' && error?.code !== 'turn_failed') return error?.code ?? status;
  return `${error.code}: ${error.message.replace(/\/\S+|[\da-f-]{36}/g, '…')}`;
}

function printWork(ledgers: Ledger[]): void {
  const tasks = ledgers.flatMap(({ tasks }) => tasks);
  const endings = tasks.flatMap(({ turn }) => (turn ? endingOf(turn) : []));
  printCounts('Messages, by how they ended', endings);
  printCounts(
    'Proposals that a fault got in the way of',
    tasks.flatMap(({ answer }) =>
      answer && !answer.includes('waiting for approval') ? answer.split('\n').slice(-1) : [],
    ),
  );
  printCounts('Other work', [
    ...tasks.flatMap(({ scheduleId }) => (scheduleId ? 'schedule' : [])),
    ...tasks.flatMap(({ job, leftMark }) => (leftMark ? `${job} carried out` : [])),
    ...ledgers.flatMap(({ uploads }) => uploads.map(() => 'upload')),
    ...ledgers.flatMap(({ saves }) => saves.flatMap(({ acknowledged }) => (acknowledged ? 'save in the editor' : []))),
    ...ledgers.flatMap(({ reversals }) => reversals.map((direction) => `${direction} of files`)),
    ...ledgers.flatMap(({ changes }) => changes.map(({ mayBe }) => `change ${mayBe[1] ? 'cut short' : mayBe[0]}`)),
  ]);
}

async function play(rig: Rig): Promise<void> {
  const ledgers: Ledger[] = [];
  for (let at = 0; at < plan.length; at += FAULTS_A_ROUND) {
    const faults = plan.slice(at, at + FAULTS_A_ROUND);
    place = `faults ${at + 1} to ${at + faults.length}`;
    struck = [];
    rig.bridge.log = '';
    ledgers.push(await playRound(rig, dice.for(at), faults, struck));
    console.log(`${String(seconds()).padStart(5)} s  ${place}: ${faults.join(', ')}`);
  }
  place = 'the last look at every round';
  struck = [];
  await rig.killBridge();
  for (const ledger of ledgers) await checkLedger(rig, ledger);
  printWork(ledgers);
  printCounts('Faults', plan);
  console.log(`\nEvery promise held over ${plan.length} faults with seed ${seed}, in ${seconds()} s.`);
}

const parts = new AsyncDisposableStack();
const rig = await startRig(parts, state);
try {
  await Promise.race([play(rig), rig.failure]);
} catch (error) {
  console.error(`The end of the Bridge's log:\n${withoutStacks(rig.bridge.log).slice(-LOG_TAIL)}\n`);
  console.error(error instanceof Broken ? error.message : error);
  console.error(`With seed ${seed}, in ${place}:\n${struck.map((fault) => `  ${fault}\n`).join('')}`);
  // People may still be waiting. The namespace's end takes every process with it.
  process.exit(1);
}
await parts.disposeAsync();
