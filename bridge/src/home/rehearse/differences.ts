// What a new version does otherwise than the old, and what stops its runs.
import type { HomeSnapshot } from '../../link/home.ts';
import type { Played } from '../../link/wire/rehearsal.ts';
import { causesOf } from '../check/trace/causes.ts';
import { isConfig, isTemplate, listed } from '../model/config.ts';
import { entitiesWrittenIn } from '../model/entities.ts';
import { type Call, callersIn, countOf } from './play.ts';
import { dayAndTimeOf, deedOf, durationOf, namesOf, timesOf, valuesOf } from './words.ts';

const MOST_DEEDS = 5;

/** With those of the scripts that it calls, which say more than the calls of the scripts do. */
function callsBy(key: string, played: Played | null): Call[] {
  if (!played) return [];
  const callersOf = callersIn(played);
  const ran = new Set(played.calls.map(({ by }) => by?.replace(':', '.')));
  const isPlayedOut = ({ action, entity_ids }: Call) =>
    action.startsWith('script.') && [action, ...entity_ids].some((id) => ran.has(id));
  return played.calls.filter(
    (call) => !call.via && !isPlayedOut(call) && (call.by === key || callersOf(call).some(({ item }) => item === key)),
  );
}

function countsTold(deed: string, was: number | null, now: number | null): string {
  if (was === null || now === null) return `It would have ${deed} ${timesOf(was ?? now ?? 0)}.`;
  if (now === 0) return `The old version would have ${deed} ${timesOf(was)}, and this one never.`;
  return `It would have ${deed} ${timesOf(now)} instead of ${was === 0 ? 'never' : timesOf(was)}.`;
}

/** For as many calls on both sides. */
function changeTold(deed: string, was: Call[], now: Call[], played: Played, snapshot: HomeSnapshot): string[] {
  const pairs = now.map((call, at) => ({ call, old: was[at] ?? call }));
  const altered = pairs.find(({ call, old }) => valuesOf(call.data) !== valuesOf(old.data));
  const moved = pairs.find(({ call, old }) => Math.abs(call.after_seconds - old.after_seconds) >= 1);
  const told = [];
  if (altered) {
    const [fresh, old] = [altered.call, altered.old].map(({ data }) => valuesOf(data) || 'no settings');
    told.push(`It would have ${deed} with ${fresh} instead of ${old}.`);
  }
  if (moved) {
    const shift = moved.call.after_seconds - moved.old.after_seconds;
    const when = dayAndTimeOf(played.started_at, moved.call.after_seconds, snapshot);
    told.push(`It would have ${deed} ${durationOf(Math.abs(shift))} ${shift > 0 ? 'later' : 'earlier'}, as ${when}.`);
  }
  return told;
}

/** A null side does not exist. Where there were too many calls to list, they are compared by their action alone. */
export function differencesOf(
  key: string,
  before: Played | null,
  after: Played | null,
  snapshot: HomeSnapshot,
): string[] {
  const isCut = [before, after].some((played) => played && played.calls.length < played.counts.calls);
  if (isCut) {
    const [was = {}, now = {}] = [before, after].map((played) => played?.counts.actions[key]);
    return Object.keys({ ...now, ...was })
      .filter((action) => was[action] !== now[action])
      .slice(0, MOST_DEEDS)
      .map((action) =>
        countsTold(deedOf(action, [], snapshot), before && (was[action] ?? 0), after && (now[action] ?? 0)),
      );
  }
  const byDeed = (played: Played | null) =>
    Map.groupBy(callsBy(key, played), ({ action, entity_ids }) => [action, ...entity_ids.toSorted()].join(' '));
  const [old, fresh] = [byDeed(before), byDeed(after)];
  const told = [...new Set([...fresh.keys(), ...old.keys()])].flatMap((alike) => {
    const [action = '', ...ids] = alike.split(' ');
    const deed = deedOf(action, ids, snapshot);
    const [was = [], now = []] = [old.get(alike), fresh.get(alike)];
    if (before && after && was.length === now.length) return changeTold(deed, was, now, after, snapshot);
    return countsTold(deed, before && was.length, after && now.length);
  });
  return told.length > MOST_DEEDS ? [...told.slice(0, MOST_DEEDS), `And ${told.length - MOST_DEEDS} more.`] : told;
}

function conditionTold(config: unknown, snapshot: HomeSnapshot): string {
  if (isConfig(config) && typeof config.alias === 'string') return `“${config.alias}”`;
  const names = namesOf(entitiesWrittenIn(config, snapshot), snapshot);
  if (names) return `on ${names}`;
  const kind = isConfig(config) ? listed(config.condition)[0] : undefined;
  if (kind === 'sun' || kind === 'time') return `on the ${kind}`;
  return kind === 'template' || isTemplate(config) ? 'in a template' : '';
}

export function stopsOf(key: string, played: Played, snapshot: HomeSnapshot): string[] {
  const count = countOf(played, key, ['condition']);
  if (count === 0) return [];
  const traces = played.runs.flatMap(
    ({ item, ended, trace }) => (item === key && ended === 'condition' && trace) || [],
  );
  const which = [...new Set(traces.map((trace) => conditionTold(causesOf(trace)[0]?.step.config, snapshot)))];
  const named = which.length > 0 && which.every(Boolean) ? `Its condition ${which.join(' or ')}` : 'A condition';
  return [`${named} would have stopped it ${timesOf(count)}.`];
}
