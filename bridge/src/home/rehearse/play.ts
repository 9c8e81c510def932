import { Refusal } from '../../contract/refusal.ts';
import { DAY_MS } from '../../figures/clock.ts';
import type { Period } from '../../figures/periods.ts';
import type { Home } from '../../link/home.ts';
import type { Played, RehearsalItem } from '../../link/wire/rehearsal.ts';
import type { Cast, Player } from './cast.ts';
import { forTwin, type Scheduled } from './schedule.ts';

/** The twin may have to start first, on a small board. */
const TIMEOUT_MS = 150_000;

export type Side = 'before' | 'after';
export type Run = Played['runs'][number];
export type Call = Played['calls'][number];

export interface Version {
  scenarios: Played[];
  past: Played | null;
}

export const lastWeek = (end = Date.now()): Period => ({ start: end - 7 * DAY_MS, end });

export const playsOf = (version: Version | undefined): Played[] =>
  version ? [...version.scenarios, ...(version.past ? [version.past] : [])] : [];

function itemsOn(side: Side, players: Player[]): RehearsalItem[] {
  return players.flatMap(({ item: { kind, ref, entity_id, is_entry, before, after } }) => {
    const config = side === 'before' ? before : after;
    return config || before ? { kind, ref, entity_id, is_entry, config } : [];
  });
}

/** A condition among the actions ends a run that may have done its work by then. */
function withLateConditions(played: Played): Played {
  const acted = new Set(played.calls.map(({ run }) => run));
  const endings = structuredClone(played.counts.endings);
  const runs = played.runs.map((run): Run => {
    const tally = endings[run.item];
    if (run.ended !== 'condition' || !acted.has(run.number) || !tally) return run;
    tally.stopped = (tally.stopped ?? 0) + 1;
    tally.condition = (tally.condition ?? 1) - 1;
    if (tally.condition === 0) delete tally.condition;
    return { ...run, ended: 'stopped' };
  });
  return { ...played, runs, counts: { ...played.counts, endings } };
}

interface Plan {
  sides: Side[];
  scenarios: Scheduled[];
  past: Period | null;
}

/** Gives one version for each of `sides`. */
export async function play(
  home: Pick<Home, 'operation'>,
  { subjects, neighbours }: Cast,
  asked: Plan,
): Promise<Version[]> {
  const versions = asked.sides.map((side) => ({ items: itemsOn(side, subjects), is_present: side === 'before' }));
  const job = { items: itemsOn('before', neighbours), versions, scenarios: asked.scenarios.map(forTwin) };
  const played = await home.operation('rehearse', { ...job, past: asked.past }, TIMEOUT_MS);
  return played.map(({ scenarios, past }) => ({
    scenarios: scenarios.map(withLateConditions),
    past: past && withLateConditions(past),
  }));
}

/** The past can fail by itself, as for its size or the recorder. The scenarios are then played without it. */
export async function playWhatCan(
  home: Pick<Home, 'operation'>,
  cast: Cast,
  asked: Plan,
): Promise<{ versions: Version[]; pastFailure?: string }> {
  try {
    return { versions: await play(home, cast, asked) };
  } catch (error) {
    const mayBePast = error instanceof Refusal && error.code !== 'hidden_entity' && asked.past;
    if (!mayBePast || asked.scenarios.length === 0) throw error;
    const versions = await play(home, cast, { ...asked, past: null });
    return { versions, pastFailure: `The past could not be played, only the scenarios. ${error.message}` };
  }
}

export const countOf = ({ counts }: Played, key: string, endings?: Run['ended'][]): number =>
  Object.entries(counts.endings[key] ?? {}).reduce(
    (total, [ending, count]) => total + (!endings || endings.some((each) => each === ending) ? count : 0),
    0,
  );

/** Gives the run that made a call, and those that called that one, up to the automation. */
export function callersIn({ runs }: Played): (call: Call) => Run[] {
  const byNumber = new Map(runs.map((run) => [run.number, run]));
  const upFrom = (run: Run | undefined): Run[] => {
    if (!run) return [];
    const caller = run.item.startsWith('script:') ? byNumber.get(run.caused_by.run ?? -1) : undefined;
    return [run, ...(caller && caller.number < run.number ? upFrom(caller) : [])];
  };
  return ({ run }) => upFrom(byNumber.get(run ?? -1));
}
