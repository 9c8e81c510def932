// What an automation or script would have done in the recorded past, in one sentence and a few more.
import type { Behaviour } from '../../contract/home-rehearsal.ts';
import type { Played } from '../../link/wire/rehearsal.ts';
import type { Cast, Player } from './cast.ts';
import { differencesOf, stopsOf } from './differences.ts';
import { altersCourse, gapsFor, isLackingAnyway } from './gaps.ts';
import { countOf, type Run } from './play.ts';
import { ENDINGS, timelineOf } from './timeline.ts';
import { durationOf, timesOf } from './words.ts';

const NEARLY_A_WEEK = 6.9 * 86_400;
/** Fewer runs than this show no habit. */
const LEAST_FOR_HABIT = 3;
const STARTED: Run['ended'][] = [...ENDINGS.ran, ...ENDINGS.failed];

/** Such as ", and never while the sun was up", if that is news. */
function habitOf(key: string, before: Played | null, after: Played): string {
  const runsIn = (played: Played | null) =>
    played?.runs.filter(({ item, ended }) => item === key && STARTED.includes(ended)) ?? [];
  const [was, now] = [runsIn(before), runsIn(after)];
  if (now.length < countOf(after, key, STARTED)) return '';
  const shunned = [true, false].find((isDay) => {
    const isNews = was.length > 0 ? was.some(({ sun_up }) => sun_up === isDay) : now.length >= LEAST_FOR_HABIT;
    return isNews && now.every(({ sun_up }) => sun_up !== isDay);
  });
  if (shunned === undefined || after.seconds < 86_400) return '';
  return shunned ? ', and never while the sun was up' : ', and only while the sun was up';
}

interface Sides {
  before: Played | null;
  after: Played | null;
}

function headlineOf(
  key: string,
  { before, after }: Sides,
  seconds: number,
  gaps: { isPartial: boolean; hasAny: boolean },
) {
  if (seconds <= 0) return 'Nothing is recorded, so this could not be tried against the past.';
  const period =
    seconds >= NEARLY_A_WEEK ? 'last week' : `in the last ${durationOf(Math.max(1, seconds), 1).replace(/^1 /, '')}`;
  const opening = gaps.isPartial
    ? `As far as it could be rehearsed, ${period}`
    : `${period.charAt(0).toUpperCase()}${period.slice(1)}`;
  const [was, now] = [before, after].map((played) => (played ? countOf(played, key, STARTED) : undefined));
  const earlier = was ? ` The old version would have run ${timesOf(was)}.` : '';
  if (!now && !(was && !after)) {
    if (gaps.isPartial)
      return `Part of this could not be rehearsed, so it is not known how often it would have run.${earlier}`;
    return gaps.hasAny
      ? `${opening} no run of this was seen.${earlier}`
      : `${opening} this would not have run.${earlier}`;
  }
  if (!after || !now) return `${opening} this would have run ${timesOf(was ?? 0)}. Once deleted, it no longer will.`;
  const old = was && was > 2 && now > 2 ? was.toLocaleString('en') : was ? timesOf(was) : 'never';
  const isUnknown = was === undefined || (was === 0 && gaps.isPartial);
  const compared = isUnknown ? '' : was === now ? ', as before' : ` instead of ${old}`;
  return `${opening} this would have run ${timesOf(now)}${compared}${gaps.isPartial ? '' : habitOf(key, before, after)}.`;
}

/** `old` and `fresh` are the past as the two versions played it. */
export function behaviourOf(player: Player, old: Played | null, fresh: Played, cast: Cast) {
  const { key, item } = player;
  const { snapshot } = cast;
  const sides = { before: item.before && old, after: item.after && fresh };
  const plays = [sides.before, sides.after].filter((played) => played !== null);
  const gaps = plays.flatMap((played) =>
    gapsFor(player, played, cast).filter((gap) => played === sides.after || !isLackingAnyway(gap, cast)),
  );
  const isPartial = gaps.some(altersCourse);
  const seconds = Math.max(0, ...plays.map((played) => played.seconds));
  const differences = differencesOf(key, sides.before, sides.after, snapshot);
  const isOff = item.kind === 'automation' && snapshot.states.get(item.entity_id ?? '')?.state === 'off';
  const behaviour: Omit<Behaviour, 'item'> = {
    name: item.name,
    headline: headlineOf(key, sides, seconds, { isPartial, hasAny: gaps.length > 0 }),
    details: [
      ...differences,
      ...(sides.after ? stopsOf(key, sides.after, snapshot) : []),
      ...(item.kind === 'script' ? ['Only the runs that automations start are counted.'] : []),
      ...(isOff && item.after ? ['It is switched off at present, and was rehearsed as if it were on.'] : []),
    ],
    is_partial: isPartial || seconds <= 0,
    timeline: timelineOf(key, sides.before, sides.after, snapshot.config.time_zone),
  };
  const [was = 0, now = 0] = [sides.before, sides.after].map((played) => (played ? countOf(played, key, STARTED) : 0));
  return { behaviour, change: Math.abs(now - was) + differences.length };
}
