// One rehearsal as the model is told of it: the calls, and the step that decided each kind of run.
import type { Played } from '../../link/wire/rehearsal.ts';
import { condense, type Sources } from '../check/trace/condense.ts';
import { bounded, compact, localTime } from '../results.ts';
import { type Cast, titleOf } from './cast.ts';
import { countOf } from './play.ts';
import { instantAfter } from './words.ts';

const MOST_CALLS = 20;
const MOST_DECISIONS = 4;
const MOST_TIMES = 8;
const SETBACKS_FIRST = ['error', 'condition', 'dropped', 'stopped', 'running', 'finished', 'restarted'];

type Reader = Sources['statesReadBy'];

/** `statesReadBy` is for the past, whose states the recorder has. Its times are then told on the clock. */
export async function accountOf(played: Played, cast: Cast, statesReadBy?: Reader) {
  const { started_at, runs, counts } = played;
  const timeOf = (seconds: number) =>
    statesReadBy
      ? localTime(instantAfter(started_at, seconds), cast.snapshot.config.time_zone).slice(0, 19)
      : `${Number(seconds.toFixed(1))}s`;
  const isOurs = (key: string | null) => !cast.neighbours.some((each) => each.key === key);
  const isSole = (key: string | null) => cast.subjects.length === 1 && cast.subjects[0]?.key === key;
  const reach = new Set(cast.subjects.flatMap(({ reads, sets }) => [...reads, ...sets]));

  const made = played.calls.filter(
    ({ by, entity_ids }) => by && (isOurs(by) || entity_ids.some((id) => reach.has(id))),
  );
  const calls = (statesReadBy ? made.slice(-MOST_CALLS) : made.slice(0, MOST_CALLS)).map((call) => {
    const data = Object.keys(call.data).length > 0 ? JSON.stringify(bounded(call.data, 300)) : [];
    const by = isSole(call.by) ? [] : `by ${titleOf(cast, call.by)}`;
    return [timeOf(call.after_seconds), call.action, bounded(call.entity_ids, 300), data, by].flat().join(' ');
  });

  const traces = runs.flatMap(({ trace }) => trace ?? []);
  const sources = {
    called: new Map(traces.map((each) => [each.run_id, each])),
    statesReadBy: statesReadBy ?? (async () => ({})),
  };
  const decisions = runs
    .filter(({ item, trace }) => trace && cast.subjects.some(({ key }) => key === item))
    .sort((one, other) => SETBACKS_FIRST.indexOf(one.ended) - SETBACKS_FIRST.indexOf(other.ended))
    .slice(0, MOST_DECISIONS)
    .map(async ({ item, after_seconds, trace }) => {
      const { outcome, trigger, decided_by } = trace ? await condense(trace, sources) : {};
      const of = isSole(item) ? undefined : titleOf(cast, item);
      return compact({ of, first_at: timeOf(after_seconds), outcome, trigger, decided_by: bounded(decided_by, 1500) });
    });

  const tallies = cast.subjects
    .filter(({ item }) => item.after && (item.kind === 'automation' || item.kind === 'script'))
    .map(({ key }) => {
      const endings = Object.entries(counts.endings[key] ?? {}).map(([ending, count]) => {
        const listed = runs.filter(({ item, ended }) => item === key && ended === ending);
        // The twin lists only the first of very many runs, so the latest may be unknown.
        const times = listed.length < count ? listed.slice(0, MOST_TIMES) : listed.slice(-MOST_TIMES);
        const told = times.map((run) => timeOf(run.after_seconds)).join(', ');
        const span = listed.length < count ? `${told} …` : count > times.length ? `… ${told}` : told;
        const label = `${count} ${ending === 'condition' ? 'stopped by a condition' : ending}`;
        return `${label} (${span})`;
      });
      return `${titleOf(cast, key)}: ${countOf(played, key) > 0 ? endings.join('; ') : 'no trigger was seen to fire'}`;
    });
  return compact({
    runs: tallies.slice(0, MOST_TIMES),
    calls,
    more_calls: made.length - calls.length + counts.calls - played.calls.length || undefined,
    decisions: await Promise.all(decisions),
  });
}
