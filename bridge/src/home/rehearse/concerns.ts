// What goes wrong between automations: a fight over an entity, a loop, and runs that are dropped.
import type { Concern } from '../../contract/home-rehearsal.ts';
import type { Played } from '../../link/wire/rehearsal.ts';
import { someOf } from '../model/config.ts';
import { type Cast, titleOf } from './cast.ts';
import { type Call, callersIn, countOf, playsOf, type Run, type Version } from './play.ts';
import { deedOf, namesOf, timesOf, withValues } from './words.ts';

const MOST_CONCERNS = 10;
const AT_ONCE_SECONDS = 1;
const CLOSE_SECONDS = 5;
/** For two that were set off together. */
const SOON_SECONDS = 60;
const LOOP_ROUNDS = 3;
const LONGEST_LOOP = 8;

const OPPOSITES = [
  ['turn_on', 'turn_off'],
  ['lock', 'unlock'],
  ['open_cover', 'close_cover'],
  ['open_valve', 'close_valve'],
  ['media_play', 'media_pause'],
];

/** `about` is the keys of the items that have the trouble. */
interface Found extends Concern {
  about: string;
  count: number;
}

interface Deed {
  call: Call;
  run: Run;
  isOurs: boolean;
}

const verbOf = ({ action }: Call) => action.slice(action.indexOf('.') + 1);

function undoes(one: Call, other: Call): boolean {
  const verbs = [verbOf(one), verbOf(other)];
  if (OPPOSITES.some((pair) => pair.every((verb) => verbs.includes(verb)))) return true;
  if (one.action !== other.action || !/^(turn_on$|set_|select_|volume_set$)/.test(verbOf(one))) return false;
  const differs = (key: string) => JSON.stringify(one.data[key]) !== JSON.stringify(other.data[key]);
  return Object.keys(one.data).some((key) => key !== 'transition' && key in other.data && differs(key));
}

/** One for "on" and one for "off" of the same sensor may follow each other closely, and still agree. */
function isClash(id: string, first: Deed, second: Deed): boolean {
  if (first.run.item === second.run.item || !(first.isOurs || second.isOurs)) return false;
  const gap = second.call.after_seconds - first.call.after_seconds;
  const areTogether = Math.abs(first.run.after_seconds - second.run.after_seconds) < AT_ONCE_SECONDS;
  const sensor = first.run.caused_by.entity_id;
  const areTurns = sensor !== null && sensor === second.run.caused_by.entity_id;
  const isAnswer = second.run.caused_by.run === first.run.number;
  // A flag that one raises for another is meant to be lowered.
  if (id.startsWith('input_') && second.run.caused_by.entity_id === id) return false;
  const isNear = areTogether && !isAnswer ? gap <= SOON_SECONDS : gap <= CLOSE_SECONDS && (isAnswer || !areTurns);
  return isNear && undoes(first.call, second.call);
}

function fightsIn(played: Played, cast: Cast, ours: Set<string>): Found[] {
  const callersOf = callersIn(played);
  const latest = new Map<string, Deed>();
  const clashes = played.calls.flatMap((call) => {
    const callers = callersOf(call);
    const run = callers.at(-1);
    if (!run) return [];
    const second = { call, run, isOurs: callers.some(({ item }) => ours.has(item)) };
    return call.entity_ids.flatMap((id) => {
      const first = latest.get(id);
      latest.set(id, second);
      return first && isClash(id, first, second) ? { id, first, second } : [];
    });
  });
  const byPair = Map.groupBy(clashes, ({ first, second }) => [first.run.item, second.run.item].sort().join());
  return [...byPair].flatMap(([pair, all]) =>
    all.slice(0, 1).map(({ id, first, second }): Found => {
      const [one, other] = [first, second].map(({ run }) => titleOf(cast, run.item));
      const deed = ({ call }: Deed) => withValues(deedOf(call.action, [id], cast.snapshot), call.data);
      const names = namesOf([...new Set(all.map((each) => each.id))], cast.snapshot);
      const count = new Set(all.map((each) => each.second.run)).size;
      const text = `${one} and ${other} fought over ${names} ${timesOf(count)}: just after the first had ${deed(first)}, the second had ${deed(second)}`;
      return { kind: 'fight', about: pair, count, text };
    }),
  );
}

function loopsIn({ runs }: Played, cast: Cast, ours: Set<string>): Found[] {
  const chains = new Map<number, string[]>();
  const loops = new Map<string, string[]>();
  for (const { number, item, caused_by } of runs.toSorted((one, other) => one.number - other.number)) {
    const chain = [...(chains.get(caused_by.run ?? -1) ?? []), item].slice(-LOOP_ROUNDS * LONGEST_LOOP);
    chains.set(number, chain);
    if (chain.filter((each) => each === item).length < LOOP_ROUNDS) continue;
    const members = [...new Set(chain.slice(chain.lastIndexOf(item, -2)))].sort();
    if (members.some((each) => ours.has(each))) loops.set(members.join(), members);
  }
  return [...loops].map(([about, members]) => {
    const names = someOf(members.map((key) => titleOf(cast, key)));
    const text = `${names.replace(/, (?=“[^“]*$)/, ' and ')} set ${members.length > 1 ? 'each other' : 'itself'} off again and again`;
    return { kind: 'loop', about, count: 1, text };
  });
}

function dropsIn(played: Played, cast: Cast): Found[] {
  return [...cast.subjects, ...cast.neighbours].flatMap(({ key, item }) => {
    const count = countOf(played, key, ['dropped']);
    const why = ['queued', 'parallel'].includes(String(item.after?.mode))
      ? 'it had too many runs already'
      : 'it was still running and its mode is single';
    const text = `${titleOf(cast, key)} was set off ${timesOf(count)} without running, because ${why}`;
    return count > 0 ? { kind: 'dropped', about: key, count, text } : [];
  });
}

/** Each trouble once, from the past if it shows there. `names` are those of the scenarios. */
export function concernsIn(before: Version | undefined, after: Version, names: string[], cast: Cast): Concern[] {
  const ours = new Set(cast.subjects.map(({ key }) => key));
  const foundIn = (played: Played) => {
    const loops = loopsIn(played, cast, ours);
    // Two in a loop undo each other's work as a matter of course.
    const fights = fightsIn(played, cast, ours).filter(({ about }) => !loops.some((loop) => loop.about === about));
    return [...loops, ...fights, ...dropsIn(played, cast)];
  };
  const earlier = playsOf(before).map(foundIn);
  const all = playsOf(after).flatMap((played, at) =>
    foundIn(played).flatMap(({ kind, about, count, text }) => {
      const was = earlier[at]?.find((each) => each.kind === kind && each.about === about)?.count ?? 0;
      // That a neighbour drops runs is news only if this change brings it about.
      if (kind === 'dropped' && !ours.has(about) && (!before || was >= count)) return [];
      const where = played === after.past ? 'With the recorded past' : `In “${names[at]}”`;
      return [
        [
          `${kind} ${about}`,
          { kind, text: `${where}, ${text}.${was > 0 ? ' That happens without this change too.' : ''}` },
        ] as const,
      ];
    }),
  );
  const rank = ({ kind }: Concern) => ['loop', 'fight', 'dropped'].indexOf(kind);
  return [...new Map(all).values()].sort((one, other) => rank(one) - rank(other)).slice(0, MOST_CONCERNS);
}
