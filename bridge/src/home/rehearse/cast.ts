// Who takes part in a rehearsal: the items that it is about, and the automations that have to do with them.
import type { HomeSnapshot } from '../../link/home.ts';
import type { RehearsalItem } from '../../link/wire/rehearsal.ts';
import type { Config } from '../model/config.ts';
import { nameOf } from '../model/entities.ts';
import { entitiesReached, type Indexed, indexOf, sharingEntities } from '../model/home-index.ts';
import type { Sources } from '../model/items.ts';
import { foreseen } from '../model/overlay.ts';
import { type Reference, referencesOf } from '../model/references.ts';

const MOST_NEIGHBOURS = 20;

/** An item in two versions. Null means that it does not exist. */
export interface Subject extends Omit<RehearsalItem, 'config'> {
  name: string;
  before: Config | null;
  after: Config | null;
}

export interface Player<S extends Subject = Subject> {
  /** As the twin's answers name it. */
  key: string;
  item: S;
  /** Its own entity counts as set. Both take in the scripts that it calls. */
  reads: Set<string>;
  sets: Set<string>;
}

export interface Cast<S extends Subject = Subject> {
  subjects: Player<S>[];
  neighbours: Player[];
  /** How many neighbours there was no room for. */
  crowdedOut: number;
  snapshot: HomeSnapshot;
}

export const keyOf = ({ kind, ref }: Pick<Subject, 'kind' | 'ref'>) => `${kind}:${ref}`;

export const playerOf = ({ subjects, neighbours }: Cast, key: string | null): Player | undefined =>
  subjects.find((each) => each.key === key) ?? neighbours.find((each) => each.key === key);

/** In quotes, for a sentence. */
export function titleOf(cast: Cast, key: string | null): string {
  const entityId = key?.replace(/^\w+:(?=\w+\.)/, '').replace(':', '.') ?? '';
  return key ? `“${playerOf(cast, key)?.item.name ?? nameOf(entityId, cast.snapshot)}”` : 'The scenario';
}

const meets = (one: Set<string>, other: Set<string>) => !one.isDisjointFrom(other);
const isSetting = ({ kind, role }: Reference) => kind === 'action' || role === 'action';

function playersIn(index: Indexed[], snapshot: HomeSnapshot) {
  const reached = entitiesReached(snapshot);
  const scripts = new Map(index.flatMap((each) => (each.kind === 'script' ? [[each.entity_id, each.references]] : [])));
  return <S extends Subject>(item: S, own: Reference[]) => {
    const references = [...own];
    const sets = reached(own.filter(isSetting));
    for (const id of sets) {
      const inner = scripts.get(id) ?? [];
      references.push(...inner);
      if (inner.length > 0) for (const each of reached(inner.filter(isSetting))) sets.add(each);
    }
    if (item.entity_id) sets.add(item.entity_id);
    const reads = reached(references.filter((each) => !isSetting(each)));
    return { key: keyOf(item), item, reads, sets, references };
  };
}

/**
 * A neighbour sets what a subject reads or sets, or reads what a subject sets. Two that only read never meet. Nothing
 * that is `edited` can be one, since it would not stay as it is.
 */
export async function castOf<S extends Subject>(
  items: S[],
  sources: Sources,
  snapshot: HomeSnapshot,
  edited: Subject[] = items,
): Promise<Cast<S>> {
  const side = (name: 'before' | 'after') =>
    items.map((item) => ({ kind: item.is_entry ? 'helper' : item.kind, config: item[name] ?? {} }));
  const [{ index }, ...named] = await Promise.all([
    indexOf(sources, snapshot),
    referencesOf(sources.home, side('before')),
    referencesOf(foreseen(sources.home, sources.overlay), side('after')),
  ]);
  const asPlayer = playersIn(index, snapshot);
  const subjects = items.map((item, at) =>
    asPlayer(
      item,
      named.flatMap((each) => each[at] ?? []),
    ),
  );
  const all = (side: 'reads' | 'sets') => new Set(subjects.flatMap((each) => [...each[side]]));
  const [reads, sets] = [all('reads'), all('sets')];

  const touched = [...reads.union(sets)].map(
    (id): Reference => ({ kind: 'entity', id, role: 'action', enabled: true }),
  );
  const sharing = sharingEntities(index, touched, snapshot);
  const viaScripts = sharing.flatMap(({ kind, entity_id }) =>
    kind === 'script' && entity_id ? ({ kind: 'entity', id: entity_id, role: 'action', enabled: true } as const) : [],
  );
  const keys = new Set(edited.flatMap((item) => [keyOf(item), item.entity_id]));
  const near = (viaScripts.length > 0 ? sharingEntities(index, [...touched, ...viaScripts], snapshot) : sharing)
    .flatMap(({ kind, ref, name, entity_id, item, references }) => {
      const isOn = kind === 'automation' && snapshot.states.get(entity_id ?? '')?.state === 'on';
      if (!isOn || !item || keys.has(keyOf(item)) || keys.has(entity_id)) return [];
      const player = asPlayer({ kind, ref, name, entity_id, before: item.config, after: item.config }, references);
      const ties = [meets(player.sets, sets), meets(player.sets, reads), meets(player.reads, sets)];
      return { player, closeness: ties.reduce((total, isTied) => 2 * total + Number(isTied), 0) };
    })
    .filter(({ closeness }) => closeness > 0)
    .sort((one, other) => other.closeness - one.closeness);
  const neighbours = near.slice(0, MOST_NEIGHBOURS).map(({ player }) => player);
  return { subjects, neighbours, crowdedOut: near.length - neighbours.length, snapshot };
}

/** Without the rest of the home's automations. */
export const alone = <S extends Subject>(item: S, snapshot: HomeSnapshot): Cast<S> => ({
  subjects: [{ key: keyOf(item), item, reads: new Set(), sets: new Set() }],
  neighbours: [],
  crowdedOut: 0,
  snapshot,
});
