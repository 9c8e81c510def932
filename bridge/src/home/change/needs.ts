// Which items of a proposal cannot do without which. It errs towards too many, and goes by descriptions alone.
import { isDeepStrictEqual } from 'node:util';
import { folded } from '../../text/fold.ts';
import { isConfig } from '../model/config.ts';
import { idsWrittenIn } from '../model/entities.ts';
import type { Description } from './kinds/kind.ts';

/** An item, with all that could tie it to another. */
export interface Linked extends Pick<Description, 'kind' | 'address' | 'before' | 'after' | 'file'> {
  /** The ids that its entities have, or will have. */
  entityIds: string[];
  /** Items that are halves of one request share this. */
  origin?: number | undefined;
}

const textOf = (side: unknown) => (typeof side === 'string' ? side : JSON.stringify(side ?? ''));

/** As a name and the id that is made from it both read, with a mark at each end. */
export const wordsOf = (value: unknown): string =>
  `_${folded(textOf(value).replace(/\\[nrt]/g, ' '))}_`.replace(/[^\p{L}\p{N}]+/gu, '_');

/** What an area, a label, a file or the like is called where it is used. */
function namesOf({ kind, address, before, after, file, entityIds }: Linked): string[] {
  if (kind === 'file') return [file?.split('/').at(-1) ?? ''].map(wordsOf);
  if (kind === 'call' || entityIds.length > 0 || address.length > 3) return [];
  const names = [before, after].flatMap((side) => (isConfig(side) ? [side.name] : []));
  return [...address.slice(1), ...names].filter((name) => typeof name === 'string').map(wordsOf);
}

function readingOf(item: Linked) {
  const said = (side: unknown) => ({ ids: idsWrittenIn(side), words: wordsOf(side) });
  return { ...item, names: namesOf(item), said: { before: said(item.before), after: said(item.after) } };
}
type Reading = ReturnType<typeof readingOf>;

function mentions(user: Reading, side: 'before' | 'after', { entityIds, names }: Reading): boolean {
  const { ids, words } = user.said[side];
  return entityIds.some((id) => ids.has(id)) || names.some((name) => name !== '_' && words.includes(name));
}

/** Whether one lies within the other, or may be moved along its list by it. */
function displaces(one: Linked, other: Linked): boolean {
  const last = one.address.at(-1);
  const leadsTo = (address: unknown[]) => address.every((part, at) => part === other.address[at]);
  if (typeof last === 'number') return leadsTo(one.address.slice(0, -1));
  // What is added at the end of a list minds only its doubles.
  if (last === null) return leadsTo(one.address) && isDeepStrictEqual(one.after, other.after);
  return leadsTo(one.address);
}

/** The second of two namesakes gets its id only because the first has taken the plain one. */
const isNamesake = (later: Linked, first: Linked) =>
  later.before === null &&
  first.before === null &&
  later.entityIds.some((id) => /_\d+$/.test(id) && first.entityIds.includes(id.replace(/_\d+$/, '')));

function needs(one: Reading, other: Reading): boolean {
  if (other.kind === 'call') return false;
  // Home Assistant checked the files together, and everything else on top of them.
  if (other.kind === 'file' || mentions(one, 'after', other)) return true;
  if (one.kind === 'call') return false;
  // What a file now holds may have been moved there.
  if (one.kind === 'file' && other.after === null) return true;
  return (
    // The other may be what adapts a user to this change.
    (one.before !== null && mentions(other, 'before', one)) ||
    (one.origin !== undefined && one.origin === other.origin) ||
    one.entityIds.some((id) => other.entityIds.includes(id)) ||
    one.names.some((name) => other.names.includes(name)) ||
    // A device that is removed takes its entities with it.
    (one.after === null && one.names.length > 0 && mentions(one, 'before', other)) ||
    isNamesake(one, other) ||
    displaces(one, other) ||
    displaces(other, one)
  );
}

/** For each item, the places of those that it needs. */
export function needsOf(items: Linked[]): number[][] {
  const readings = items.map(readingOf);
  return readings.map((one) => readings.flatMap((other, place) => (other !== one && needs(one, other) ? place : [])));
}
