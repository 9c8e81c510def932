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
  const others = [...cast.subjects, ...cast.neighbours];
  const feeds = ({ sets }: Player) => !sets.isDisjointFrom(player.reads);
  const isOthers = (id: string) =>
    !player.reads.has(id) && others.some(({ reads, sets }) => reads.has(id) || sets.has(id));
  const callsOnlyOthers = (script: string) => {
    const callers = others.filter(({ sets, item }) => sets.has(script) && item.entity_id !== script);
    return callers.length > 0 && callers.every((each) => each !== player && !feeds(each));
  };
  return gapsOf(played).filter(({ item, kind, what }) => {
    if (item === player.key) return true;
    if (item === null) return !isOthers(what);
    // Whoever else starts a script, its effects are in the record.
    if (item.startsWith('script:')) return kind !== 'trigger' && !callsOnlyOthers(item.replace(':', '.'));
    const owner = playerOf(cast, item);
    if (owner?.item.kind !== 'automation') return true;
    const calls = player.item.kind === 'script' && (!player.item.entity_id || owner.sets.has(player.item.entity_id));
    return calls || feeds(owner);
  });
}

export const subjectsGaps = (played: Played, cast: Cast): Gap[] =>
  cast.subjects.flatMap((player) => gapsFor(player, played, cast));

/** In the old version, an entity that the real home lacks too. */
export const isLackingAnyway = ({ kind, what }: Gap, { snapshot }: Cast) =>
  kind === 'entity' && /^\w+\.\w+$/.test(what) && !snapshot.states.has(what);

export function gapsTold(gaps: Gap[], cast: Cast): string[] {
  const told = gaps.map(({ item, what, why }) =>
    sentence(`${item ? `In ${titleOf(cast, item)},` : 'As for'} ${what}: ${why}`),
  );
  return [...new Set(told)];
}
