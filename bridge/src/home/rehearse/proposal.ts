// Rehearses what a proposal would apply, and says what a person should know of it.
import type { Replay } from '../../contract/home-insight.ts';
import type { Behaviour, ChangeRehearsal } from '../../contract/home-rehearsal.ts';
import type { Scenario } from '../../contract/home-scenarios.ts';
import { Refusal } from '../../contract/refusal.ts';
import type { HomeSnapshot } from '../../link/home.ts';
import type { Played } from '../../link/wire/rehearsal.ts';
import { entitiesWrittenIn } from '../model/entities.ts';
import type { Sources } from '../model/items.ts';
import { foreseen } from '../model/overlay.ts';
import { bounded, compact } from '../results.ts';
import { accountOf } from './account.ts';
import { behavesOtherwise, type Edited, hasPast, isPastTelling, runs, withinBounds } from './batch.ts';
import { behaviourOf } from './behaviour.ts';
import { type Cast, castOf, type Player } from './cast.ts';
import { concernsIn } from './concerns.ts';
import { errorsIn } from './errors.ts';
import { gapsTold, isLackingAnyway, subjectsGaps } from './gaps.ts';
import { judged } from './judge.ts';
import type { Keeping, KeptScenarios } from './kept.ts';
import { countOf, lastWeek, playsOf, playWhatCan, type Side, type Version } from './play.ts';
import { calling, scheduled } from './schedule.ts';
import { keepingsOf, keptTrials, ownersOf, resultsOf, type Trial } from './trials.ts';
import { NO_RECORD, replayOf, untold } from './triggered.ts';
import { several } from './words.ts';

const MOST_BEHAVIOURS = 20;
const MOST_GAPS = 20;
const MOST_ERRORS = 10;
const DRAFT_SCRIPT = 'script.draft';
const NOTHING_TO_RUN = 'Nothing in these changes can be rehearsed, so the scenarios were neither run nor kept.';

interface Parts extends Sources {
  snapshot: HomeSnapshot;
  kept: KeptScenarios;
}

export interface Rehearsed {
  rehearsal: ChangeRehearsal | null;
  /** By place in the change. */
  replays: Map<number, Replay>;
  keepings: Keeping[];
  /** For the model alone: why its scenarios were set aside. */
  scenariosNotRun?: string;
}

const notRehearsed = (why: string): ChangeRehearsal => ({
  not_rehearsed: why,
  behaviours: [],
  scenarios: [],
  concerns: [],
  left_out: [],
});

/** Of the subjects that the past can tell about, and of the neighbours that would act otherwise. */
function behavioursOf(old: Played | null, fresh: Played, cast: Cast<Edited>): Behaviour[] {
  const hasRun = (key: string) => [old, fresh].some((played) => played && countOf(played, key) > 0);
  const own = cast.subjects
    .filter(({ key, item }) => runs(item) && (hasPast(item) || hasRun(key)))
    .map((player) => ({ ...behaviourOf(player, old, fresh, cast), item: player.item.place }));
  const theirs = (old ? cast.neighbours : [])
    .map((player) => ({ ...behaviourOf(player, old, fresh, cast), item: null }))
    .filter(({ change }) => change > 0);
  const mostChanged = (one: { change: number }, other: { change: number }) => other.change - one.change;
  return [...own.sort(mostChanged), ...theirs.sort(mostChanged)]
    .slice(0, MOST_BEHAVIOURS)
    .map(({ behaviour, item }) => ({ ...behaviour, item }));
}

/** What the model's own scenarios and the past show to be wrong goes back to it, all at once. */
async function refuseFaults(trials: Trial[], after: Version, errors: string[], cast: Cast): Promise<void> {
  const failures = trials.flatMap(({ scenario, owner }, at) => {
    const played = after.scenarios[at];
    const result = played && !owner && judged(scenario, played, cast);
    return result && result.result === 'failed' ? { played, result } : [];
  });
  if (failures.length + errors.length === 0) return;
  const failed_scenarios = await Promise.all(
    failures.map(async ({ played, result: { name, expectations } }) => ({
      name,
      failed: expectations.flatMap(({ text, instead }) => (instead ? `Expected: ${text} ${instead}` : [])),
      ...(await accountOf(played, cast)),
    })),
  );
  const faults = bounded(compact({ errors: errors.slice(0, MOST_ERRORS), failed_scenarios }));
  const advice = 'Correct the change, or the scenario if that is what is wrong, and propose it again.';
  throw new Refusal(
    400,
    'rehearsal_failed',
    `Nothing was proposed, because its rehearsal failed. ${advice}\n${JSON.stringify(faults)}`,
  );
}

async function reportOn(
  trials: Trial[],
  before: Version | undefined,
  after: Version,
  cast: Cast<Edited>,
  notes: string[],
) {
  const names = trials.map(({ scenario }) => scenario.name);
  const errors = errorsIn(before, after, names, cast);
  await refuseFaults(
    trials,
    after,
    errors.flatMap(({ text, isNew }) => (isNew ? text : [])),
    cast,
  );
  const oldGaps = before?.past ? subjectsGaps(before.past, cast).filter((gap) => !isLackingAnyway(gap, cast)) : [];
  const gaps = gapsTold([...playsOf(after).flatMap((played) => subjectsGaps(played, cast)), ...oldGaps], cast);
  return {
    not_rehearsed: null,
    behaviours: after.past ? behavioursOf(before?.past ?? null, after.past, cast) : [],
    scenarios: resultsOf(trials, before?.scenarios ?? [], after.scenarios, cast),
    concerns: [
      ...errors.slice(0, MOST_ERRORS).map(({ text }) => ({ kind: 'error' as const, text })),
      ...concernsIn(before, after, names, cast),
    ],
    left_out: [
      ...notes,
      ...gaps.slice(0, MOST_GAPS),
      ...(gaps.length > MOST_GAPS ? [`And ${gaps.length - MOST_GAPS} more.`] : []),
    ],
  };
}

function notesOn({ subjects, crowdedOut }: Cast<Edited>, spare: number, skipped: number): string[] {
  const unrecorded = subjects.filter(({ item }) => item.kind === 'automation' && !hasPast(item));
  const notes: [count: number, text: string][] = [
    [spare, `There was no room to rehearse ${several(spare, 'more automation')} of this change.`],
    [crowdedOut, `There was no room for ${several(crowdedOut, 'other automation')} with the same entities.`],
    [skipped, `${several(skipped, 'kept scenario')} did not run, for lack of room or of an entity.`],
    [
      unrecorded.length,
      `The past says nothing of ${several(unrecorded.length, 'automation')} whose triggers are not recorded.`,
    ],
  ];
  return notes.flatMap(([count, text]) => (count > 0 ? text : []));
}

/** The versions, or why the twin could not play them. A scenario that it refuses is the model's to correct. */
async function attempt({ home, overlay }: Parts, cast: Cast, trials: Trial[]) {
  const hasOld = cast.neighbours.length > 0 || cast.subjects.some(({ item }) => item.before);
  const sides: Side[] = hasOld ? ['after', 'before'] : ['after'];
  const scenarios = trials.map(({ scenario }) => scenario);
  try {
    const { versions, pastFailure } = await playWhatCan(foreseen(home, overlay), cast, {
      sides,
      scenarios,
      past: isPastTelling(cast) ? lastWeek() : null,
    });
    const [after, before] = versions;
    return { before, after, pastFailure };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    if (error.code === 'hidden_entity' && trials.some(({ owner }) => !owner)) throw error;
    return { why: error.message };
  }
}

/** What passed in `home_rehearse` has to pass here, where a new script's id is not the model's to choose. */
function asRehearsed(scenarios: Scenario[], all: Edited[], { states }: HomeSnapshot): Scenario[] {
  const runners = all.filter((item) => runs(item) && item.after && !item.follows);
  const [fresh, ...others] = runners.filter(({ kind, before }) => kind === 'script' && !before);
  const isDraft = fresh && others.length === 0 && !states.has(DRAFT_SCRIPT);
  const named = (_: string, value: unknown) => (isDraft && value === DRAFT_SCRIPT ? `script.${fresh.ref}` : value);
  const sole = runners.length === 1 ? runners[0] : undefined;
  return scenarios
    .map((scenario): Scenario => JSON.parse(JSON.stringify(scenario, named)))
    .map((scenario) => (sole?.kind === 'script' ? calling(sole.ref, scenario) : scenario));
}

export async function rehearseProposal(all: Edited[], scenarios: Scenario[], parts: Parts): Promise<Rehearsed> {
  const { snapshot, kept } = parts;
  const given = asRehearsed(scenarios, all, snapshot);
  const hasKept = ({ addresses }: Edited) => kept.of(addresses.before).length > 0;
  const altered = all.filter((item) => behavesOtherwise(item) || (given.length > 0 && !item.follows));
  const unplayed = (why: string | null, owners = new Map<Scenario, Player<Edited>[]>()): Rehearsed => ({
    rehearsal: why ? notRehearsed(why) : null,
    replays: new Map(
      altered.flatMap(({ kind, place }) => (why && kind === 'automation' ? [[place, untold(why)]] : [])),
    ),
    keepings: keepingsOf(all, owners, kept, snapshot),
  });
  if (given.length > 0 && altered.length === 0) return { ...unplayed(null), scenariosNotRun: NOTHING_TO_RUN };
  const proposed = given.map((scenario): Trial => ({ scenario: scheduled(scenario, snapshot.config.time_zone) }));
  const unrecorded = altered.some(({ kind, after }) => kind === 'automation' && after)
    ? `${NO_RECORD} No scenario came with it.`
    : null;
  const mayTell = (item: Edited) => hasPast(item) || hasKept(item) || (item.kind !== 'automation' && item.before);
  if (given.length === 0 && !altered.some(mayTell)) return unplayed(unrecorded);

  const named = entitiesWrittenIn(given, snapshot);
  const chosen = withinBounds(
    altered,
    (item) => hasKept(item) || entitiesWrittenIn(item.after, snapshot).some((id) => named.includes(id)),
  );
  const cast = await castOf(chosen, parts, snapshot, altered);
  const { trials: old, skipped } = keptTrials(cast, kept);
  const trials = [...proposed, ...old];
  if (trials.length === 0 && !isPastTelling(cast)) return unplayed(unrecorded);

  const { before, after, pastFailure, why = null } = await attempt(parts, cast, trials);
  const owners = new Map(given.map((scenario, at) => [scenario, ownersOf(scenario, after?.scenarios[at], cast)]));
  if (!after) return unplayed(why, owners);
  const { past } = after;
  const automations = cast.subjects.filter(({ item }) => item.kind === 'automation');
  const notes = notesOn(cast, altered.length - chosen.length, skipped);
  const untoldOf = ({ item }: Player) => untold((hasPast(item) && pastFailure) || NO_RECORD);
  return {
    rehearsal: await reportOn(trials, before, after, cast, pastFailure ? [pastFailure, ...notes] : notes),
    replays: new Map(
      automations.map((player) => [
        player.item.place,
        past && hasPast(player.item) ? replayOf(player, before?.past ?? null, past, cast) : untoldOf(player),
      ]),
    ),
    keepings: keepingsOf(all, owners, kept, snapshot),
  };
}
