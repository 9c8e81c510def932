// What the twin left out, and whose results that puts in doubt.
import type { Played } from '../../link/wire/rehearsal.ts';
import { type Cast, type Player, playerOf, titleOf } from './cast.ts';
import { sentence } from './words.ts';

export type Gap = Played['left_out'][number];

/** An item that does not load in the twin, or a rehearsal that was cut short, leaves something out too. */
export function gapsOf({ left_out, errors }: Played): Gap[] {
  const stops = errors.flatMap(({ item, code, message }): Gap[] => {
    if (code === 'invalid') return [{ item, kind: 'item', what: 'all of it', why: `It did not load: ${message}` }];
    return code === 'run' ? [] : [{ item: null, kind: 'item', what: 'the rest of the time', why: message }];
  });
  return [...left_out, ...stops];
}

/** A shorter past is told as the period, and an action whose effect is unknown was still called. */
export const altersCourse = ({ kind }: Gap) => kind !== 'time' && kind !== 'effect';

/** Another automation's gap matters only if it sets what this one reads. */
export function gapsFor(player: Player, played: Played, cast: Cast): Gap[] {
  const isOthers = (id: string) =>
    !player.reads.has(id) &&
    [...cast.subjects, ...cast.neighbours].some(({ reads, sets }) => reads.has(id) || sets.has(id));
  return gapsOf(played).filter(({ item, kind, what }) => {
    const owner = playerOf(cast, item);
    if (!owner) return kind !== 'entity' || !isOthers(what);
    if (owner === player || !owner.sets.isDisjointFrom(player.reads)) return true;
    // One calls the other.
    return player.sets.has(owner.item.entity_id ?? '') || owner.sets.has(player.item.entity_id ?? '');
  });
}

export const subjectsGaps = (played: Played, cast: Cast): Gap[] =>
  cast.subjects.flatMap((player) => gapsFor(player, played, cast));

export function gapsTold(gaps: Gap[], cast: Cast): string[] {
  const told = gaps.map(({ item, what, why }) =>
    sentence(`${item ? `In ${titleOf(cast, item)}, ` : ''}${what}: ${why}`),
  );
  return [...new Set(told)];
}
