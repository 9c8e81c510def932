// Each fault resolves once it has really struck, and its cause is gone again.
import { once } from 'node:events';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { findProcess, isRunning } from '../stack/processes.ts';
import { Client } from './client.ts';
import type { Dice } from './dice.ts';
import { eventually, renewPatience } from './patience.ts';
import type { Failure } from './provider.ts';
import type { Rig } from './rig.ts';
import { dialBridge } from './subscriber.ts';

interface Kind {
  /** How many of a hundred faults. The slow ones are rare. */
  share: number;
  /** It waits for the round's other faults, which could otherwise clear it up. */
  alone?: boolean;
  strike(rig: Rig, dice: Dice): Promise<unknown>;
}

function signalCodex({ bridge }: Rig, signal: NodeJS.Signals): Promise<number> {
  return eventually('recovery', 'a Codex to run', () => {
    const pid = findProcess(bridge.pid, 'codex', 'app-server') ?? 0;
    try {
      return pid > 1 && process.kill(pid, signal) && pid;
    } catch {
      return false; // Another fault was first.
    }
  });
}

async function freezeCodex(rig: Rig): Promise<void> {
  const client = new Client(rig, 'bridge');
  await eventually('recovery', 'Codex to be ready', async () => (await client.get('/v1/health')).status === 'ready');
  const pid = await signalCodex(rig, 'SIGSTOP');
  renewPatience();
  await eventually('recovery', 'the frozen Codex to be ended', () => !isRunning(pid));
}

async function stallSubscriber(rig: Rig, dice: Dice): Promise<void> {
  const { tasks } = rig.books.ledger;
  const ended = () => tasks.filter(({ turn }) => turn?.ended_at).length;
  const before = ended();
  // One more asks for all that is held, many times over, so that the Bridge's buffer really fills.
  const hoarder = dialBridge(rig.bridge, '/link/socket');
  if (await once(hoarder, 'open').catch(() => false)) {
    hoarder.on('error', () => {}).pause();
    for (let id = 1; id <= 100; id++) hoarder.send(JSON.stringify({ type: 'subscribe', id, after: 0 }));
  }
  const goesOn = () => eventually('stuck', 'turns to go on past a stalled subscriber', () => ended() > before + 1);
  await dice.pick(rig.subscribers).stall(goesOn);
  hoarder.terminate();
}

function fillDisk({ bridge, disk }: Rig, dice: Dice): Promise<void> {
  // SQLite reuses its log, and would often not notice. An empty one is how a clean start leaves it.
  if (dice.below(4) > 0) {
    try {
      using db = new DatabaseSync(join(bridge.data, 'bridge.sqlite'), { timeout: 200 });
      db.exec('PRAGMA wal_checkpoint(TRUNCATE)');
    } catch {
      // The disk is full already.
    }
  }
  return disk.fill(300 + dice.below(2500));
}

const failing = (failure: Failure, share: number): Kind => ({
  share,
  async strike({ provider }, dice) {
    let served = false;
    void provider.fail(failure, 1 + dice.below(4)).then(() => {
      served = true;
    });
    await eventually('recovery', 'requests to reach the model', () => served);
  },
});

export const KINDS: Record<string, Kind> = {
  kill_bridge: { share: 13, strike: (rig) => rig.killBridge() },
  kill_codex: { share: 13, strike: (rig) => signalCodex(rig, 'SIGKILL').then(renewPatience) },
  kill_home: { share: 2, strike: (rig) => rig.killHome() },
  kill_both: { share: 2, strike: (rig) => Promise.all([rig.killBridge(), rig.killHome()]) },
  freeze_codex: { share: 2, alone: true, strike: freezeCodex },
  cut_link: { share: 10, strike: ({ wire }, dice) => wire.cut(dice.pick(['home', 'bridge']), dice.below(1000)) },
  stall_subscriber: { share: 8, strike: stallSubscriber },
  fill_disk: { share: 14, strike: fillDisk },
  provider_401: failing(401, 9),
  provider_429: failing(429, 9),
  provider_500: failing(500, 9),
  half_stream: failing('half', 9),
};

/** Each kind once, then the rest by their shares, in a seeded order. */
export function planFaults(dice: Dice, count: number, names: string[]): string[] {
  const dealt = new Map(names.map((name) => [name, 0]));
  const fullness = (name: string) => (dealt.get(name) ?? 0) / (KINDS[name]?.share ?? 1);
  const deal = () => {
    const name = names.reduce((emptiest, each) => (fullness(each) < fullness(emptiest) ? each : emptiest));
    dealt.set(name, (dealt.get(name) ?? 0) + 1);
    return name;
  };
  return dice.shuffled(Array.from({ length: count }, deal));
}
