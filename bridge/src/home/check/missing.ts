import { Refusal } from '../../contract/refusal.ts';
import type { Home, HomeSnapshot } from '../../link/home.ts';
import { descriptionOf } from '../model/actions.ts';
import { domainOf } from '../model/config.ts';
import { idsOf, isCertain, type Reference } from '../model/references.ts';
import { quoted } from './finding.ts';

export interface Missing extends Pick<Reference, 'kind' | 'id' | 'role'> {
  /** It is an entity that exists, but is switched off in the registry. */
  disabled: boolean;
}

/**
 * Which of these, all absent from the snapshot, are really gone. One may only be hidden from Codex, and the id of a
 * device that has been split still works.
 */
async function goneAmong(home: Home, key: 'entity_id' | 'device_id', ids: string[]): Promise<string[]> {
  if (ids.length === 0) return [];
  try {
    const { missing_devices } = await home.command({ type: 'extract_from_target', target: { [key]: ids } });
    return key === 'device_id' ? missing_devices : ids;
  } catch (error) {
    if (!(error instanceof Refusal) || !['hidden_entity', 'invalid_format'].includes(error.code)) throw error;
    if (ids.length === 1) return error.code === 'hidden_entity' ? [] : ids;
    const half = ids.length >> 1;
    return [...(await goneAmong(home, key, ids.slice(0, half))), ...(await goneAmong(home, key, ids.slice(half)))];
  }
}

const folded = (name: string) => name.toLowerCase().replaceAll(' ', '');

/** A target takes only an id. A template's functions take a name or an alias too. */
function placeFinder(places: Map<string, { name: string; aliases?: string[] }>) {
  const names = new Set(places.values().flatMap(({ name, aliases = [] }) => [name, ...aliases].map(folded)));
  return ({ id, role }: Reference) => places.has(id) || (role === 'template' && names.has(folded(id)));
}

/**
 * For each list, what Home Assistant will look for and not find. What a step in any of the lists makes, such as the
 * scene of `scene.create`, counts as there.
 */
export async function missingAmong(home: Home, snapshot: HomeSnapshot, lists: Reference[][]): Promise<Missing[][]> {
  const actions = await home.command({ type: 'get_services' });
  const made = new Set(lists.flat().flatMap(({ role, id }) => (role === 'made' ? id : [])));
  const registered = new Map(snapshot.entities.values().map(({ id, entity_id }) => [id, entity_id]));
  const isThere: Partial<Record<Reference['kind'], (reference: Reference) => boolean>> = {
    entity: ({ id, role }) =>
      snapshot.states.has(id) || made.has(id) || (role === 'passed' && !!descriptionOf(actions, id)),
    action: ({ id }) => !!descriptionOf(actions, id),
    device: ({ id }) => snapshot.devices.has(id),
    area: placeFinder(snapshot.areas),
    floor: placeFinder(snapshot.floors),
    label: placeFinder(snapshot.labels),
  };
  const absent = lists.map((references) =>
    references
      .filter((each) => each.enabled && (isCertain(each) || each.role === 'passed'))
      .map((each) => (each.kind === 'entity' ? { ...each, id: registered.get(each.id) ?? each.id } : each))
      .filter((each) => isThere[each.kind]?.(each) === false),
  );

  // A hidden script's action is left out of the list of actions.
  const mayBeHidden = ({ kind, id }: Reference) =>
    kind === 'entity' || (kind === 'action' && domainOf(id) === 'script');
  const doubtful = new Set(absent.flat().flatMap((each) => (mayBeHidden(each) ? each.id : [])));
  const goneEntities = new Set(await goneAmong(home, 'entity_id', [...doubtful]));
  const goneDevices = new Set(await goneAmong(home, 'device_id', idsOf(absent.flat(), 'device')));
  const isGone = (each: Reference) =>
    mayBeHidden(each) ? goneEntities.has(each.id) : each.kind !== 'device' || goneDevices.has(each.id);

  return absent.map((references) => {
    const distinct = new Map(references.filter(isGone).map((each) => [`${each.kind} ${each.id}`, each]));
    return [...distinct.values()].map(({ kind, id, role }) => {
      return { kind, id, role, disabled: kind === 'entity' && !!snapshot.entities.get(id)?.disabled_by };
    });
  });
}

const ORDER: Reference['kind'][] = ['entity', 'action', 'device', 'area', 'floor', 'label'];

/** Such as "entity light.old". */
export const inWords = (missing: Missing[]): string[] =>
  missing
    .toSorted((one, other) => ORDER.indexOf(one.kind) - ORDER.indexOf(other.kind))
    .map(({ kind, id, disabled }) => `${disabled ? 'disabled ' : ''}${kind} ${/^[\w.]+$/.test(id) ? id : quoted(id)}`);
