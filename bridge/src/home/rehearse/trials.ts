// The scenarios that a proposal is put through: its own, and those kept with what it touches.
import type { ScenarioResult } from '../../contract/home-rehearsal.ts';
import type { Scenario } from '../../contract/home-scenarios.ts';
import { Refusal } from '../../contract/refusal.ts';
import type { HomeSnapshot } from '../../link/home.ts';
import type { Played } from '../../link/wire/rehearsal.ts';
import { entitiesWrittenIn } from '../model/entities.ts';
import { type Edited, runs } from './batch.ts';
import type { Cast, Player } from './cast.ts';
import { judged } from './judge.ts';
import { addressesOf, current, type Keeping, type Kept, type KeptScenarios, pinned } from './kept.ts';
import { countOf } from './play.ts';
import { type Scheduled, scheduled } from './schedule.ts';
import { settled } from './settled.ts';

const MOST_KEPT_WITH_ITEM = 10;
const MOST_KEPT_RUN = 20;

export interface Trial {
  scenario: Scheduled;
  /** Whose kept scenario it is, if it did not come with the proposal. */
  owner?: 'subject' | 'neighbour';
}

/** One that mixes dates with times from now can go out of date. */
function stillValid(scenario: Scenario, { config }: HomeSnapshot): Scheduled | undefined {
  try {
    return scheduled(scenario, config.time_zone);
  } catch (error) {
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}

/** `skipped` counts the subjects' own that cannot run, or that there is no room for. */
export function keptTrials({ subjects, neighbours, snapshot }: Cast<Edited>, store: KeptScenarios) {
  const own = subjects.flatMap(({ item }) => (item.after ? store.of(item.addresses.before) : []));
  const theirs = neighbours.flatMap(({ item }) => store.of(addressesOf(item.kind, item.ref, item.before ?? {})));
  const seen = new Set<string>();
  let skipped = 0;
  const trials: Trial[] = [];
  for (const [at, kept] of [...own, ...theirs].entries()) {
    const scenario = current(kept, snapshot);
    const text = JSON.stringify(scenario ?? kept.scenario);
    if (seen.has(text)) continue;
    seen.add(text);
    const owner = at < own.length ? 'subject' : 'neighbour';
    const plan = scenario && trials.length < MOST_KEPT_RUN && stillValid(scenario, snapshot);
    if (plan) trials.push({ scenario: plan, owner });
    else if (owner === 'subject') skipped++;
  }
  return { trials, skipped };
}

/** A neighbour's scenario, or one that is being replaced, is shown only if this change breaks it. */
export function resultsOf(trials: Trial[], before: Played[], after: Played[], cast: Cast): ScenarioResult[] {
  const results = trials.flatMap(({ scenario, owner }, at): ScenarioResult[] => {
    const [old, fresh] = [before[at], after[at]];
    if (!fresh) return [];
    const result = { ...judged(scenario, fresh, cast), is_kept: owner !== undefined };
    const was = owner && old && result.result === 'failed' ? judged(scenario, old, cast).expectations : [];
    const expectations = result.expectations.map(({ text, instead }, index) => ({
      text,
      instead: instead && was[index]?.instead ? `${instead} That is so without this change too.` : instead,
    }));
    const isBroken = result.expectations.some(({ instead }, index) => instead && was[index]?.instead === null);
    const isReplaced = owner && trials.some((each) => !each.owner && each.scenario.name === scenario.name);
    return (owner === 'neighbour' || isReplaced) && !isBroken ? [] : [{ ...result, expectations }];
  });
  const rank = ({ result }: ScenarioResult) => ['failed', 'unsure', 'passed', 'ran'].indexOf(result);
  return results.sort((one, other) => rank(one) - rank(other));
}

/** Those that it set off, or else those that name one of its entities, or else all. */
export function ownersOf(
  scenario: Scenario,
  played: Played | undefined,
  { subjects, snapshot }: Cast<Edited>,
): Player<Edited>[] {
  const named = entitiesWrittenIn(scenario, snapshot);
  const staying = subjects.filter(({ item }) => item.after);
  const choices = [
    staying.filter(({ key }) => played && countOf(played, key) > 0),
    staying.filter(({ reads, sets }) => named.some((id) => reads.has(id) || sets.has(id))),
    staying.filter(({ item }) => runs(item)),
  ];
  return choices.find(({ length }) => length > 0) ?? staying;
}

/** A new scenario takes the place of one with its name. The set moves with an item that gets another id. */
export function keepingsOf(
  items: Edited[],
  owners: Map<Scenario, Player<Edited>[]>,
  store: KeptScenarios,
  snapshot: HomeSnapshot,
) {
  return items.flatMap((edited): Keeping[] => {
    const { place, addresses } = edited;
    const fresh = [...owners].flatMap(([scenario, its]): Kept[] =>
      its.some(({ item }) => item === edited) && scenario.expect?.length
        ? [pinned({ scenario: settled(scenario, its, snapshot), pins: {} }, snapshot)]
        : [],
    );
    const old = store.of(addresses.before);
    const [item] = addresses.after;
    if (fresh.length + old.length + store.of(addresses.after).length === 0) return [];
    const staying = old.filter((kept) => !fresh.some(({ scenario }) => scenario.name === kept.scenario.name));
    const scenarios = [...staying, ...fresh].slice(-MOST_KEPT_WITH_ITEM);
    const left = addresses.before.slice(0, 1).filter((address) => address !== item);
    return [
      ...left.map((address) => ({ place, item: address, scenarios: [] })),
      ...(item ? [{ place, item, scenarios }] : []),
    ];
  });
}
