// Everything that configures the home, each with what it names.
import type { HomeSnapshot } from '../../link/home.ts';
import { dialogHelpers } from './dialog-helpers.ts';
import { areaIdOf, membersOf, nameOf } from './entities.ts';
import { allItems, type Item, type Sources, whereIs } from './items.ts';
import { type Reference, referencesOf } from './references.ts';

export interface Indexed {
  /** An item's kind, `helper` for one that is set up in a dialog, or `macros` for a file in `custom_templates`. */
  kind: string;
  ref: string;
  name: string;
  entity_id: string | undefined;
  where: string;
  /** Present for what is an item in a file. */
  item?: Item;
  references: Reference[];
}

/** `problems` has a sentence for each file that was left out. */
export async function indexOf(sources: Sources, snapshot: HomeSnapshot) {
  const { home } = sources;
  const { items, problems } = await allItems(sources, snapshot);
  const [helpers, macros] = await Promise.all([dialogHelpers(home, snapshot), home.operation('macro_references', {})]);
  const named = await referencesOf(home, [...items, ...helpers.map(({ config }) => ({ kind: 'helper', config }))]);
  const configured = [
    ...items.map((item) => {
      const { kind, ref, name, entity_id } = item;
      return { kind, ref, name, entity_id, where: whereIs(item), item };
    }),
    ...helpers.map(({ entity_id }) => {
      const name = nameOf(entity_id, snapshot);
      return { kind: 'helper', ref: entity_id, name, entity_id, where: 'set up under Helpers' };
    }),
  ];
  const index: Indexed[] = [
    ...configured.map((each, at) => ({ ...each, references: named[at] ?? [] })),
    ...macros.map(({ file, references }) => {
      return { kind: 'macros', ref: file, name: file, entity_id: undefined, where: file, references };
    }),
  ];
  return { index, problems };
}

/**
 * Gives the entities that references reach: by name, by registry id, as a script that is called, through a group or a
 * scene, and in a device, area, floor or label that is a target.
 */
export function entitiesReached(snapshot: HomeSnapshot): (references: Reference[]) => Set<string> {
  const { entities, devices, areas } = snapshot;
  const behind = new Map<string, string[]>();
  for (const { entity_id, id, platform, unique_id, device_id, labels } of entities.values()) {
    const area = areas.get(areaIdOf(entity_id, snapshot) ?? '');
    const allLabels = [...labels, ...(devices.get(device_id ?? '')?.labels ?? []), ...(area?.labels ?? [])];
    const keys = [`entity ${id}`, `device ${device_id}`, `area ${area?.area_id}`, `floor ${area?.floor_id}`];
    if (platform === 'script') keys.push(`action script.${unique_id}`);
    for (const key of [...keys, ...allLabels.map((label) => `label ${label}`)]) {
      behind.get(key)?.push(entity_id) ?? behind.set(key, [entity_id]);
    }
  }
  return (references) => {
    const live = references.filter(({ enabled, role }) => enabled && role !== 'pattern');
    const direct = live.flatMap(({ kind, id }) => behind.get(`${kind} ${id}`) ?? (kind === 'entity' ? id : []));
    return new Set(direct.filter((id) => snapshot.states.has(id)).flatMap((id) => [id, ...membersOf(id, snapshot)]));
  };
}

/** The automations and scripts that reach an entity which `references` reach too, each with those entities. */
export function sharingEntities(index: Indexed[], references: Reference[], snapshot: HomeSnapshot) {
  const reached = entitiesReached(snapshot);
  const own = reached(references);
  return index.flatMap((other) => {
    if (other.kind !== 'automation' && other.kind !== 'script') return [];
    const theirs = reached(other.references);
    if (other.entity_id) theirs.add(other.entity_id);
    const shared = [...theirs.intersection(own)];
    return shared.length > 0 ? { ...other, shared } : [];
  });
}
