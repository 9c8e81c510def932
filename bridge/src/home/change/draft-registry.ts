import { isDeepStrictEqual } from 'node:util';
import { type Config, domainOf } from '../model/config.ts';
import { readStored } from '../model/stored.ts';
import { type Sources, type StoredDraft, slip } from './drafts.ts';
import type { DeviceChange, EntityChange } from './input.ts';

const ENTITY_ID = /^(?!.*__)[a-z\d_]+\.(?!_)[a-z\d_]+(?<!_)$/;

/** As Home Assistant compares the names of areas and labels. */
const folded = (name: string) => name.toLowerCase().replaceAll(' ', '');

/** Puts the home's own spelling in place of ids and near misses, and drafts the areas and labels that are new. */
function placed({ area, labels }: EntityChange | DeviceChange, { snapshot }: Sources) {
  const created: StoredDraft[] = [];
  function nameOf(store: 'area' | 'label', given: string): string {
    const known: Map<string, { name: string }> = snapshot[`${store}s`];
    const found = known.values().find(({ name }) => folded(name) === folded(given)) ?? known.get(given);
    if (found) return found.name;
    const target = { name: given };
    const step = { store, target, before: null, after: target };
    created.push({ address: [store, folded(given)], title: `Add the ${store} “${given}”`, step });
    return given;
  }
  const fields = {
    area: area && nameOf('area', area),
    labels: labels && [...new Set(labels.map((label) => nameOf('label', label)))].sort(),
  };
  return { fields, created };
}

/** A step of only those fields that really change, or none. */
async function differences(store: 'entity' | 'device', target: Config, wanted: Config, { home }: Sources) {
  const now = (await readStored(home, { store, target })) ?? {};
  const names = Object.keys(wanted).filter(
    (name) => wanted[name] !== undefined && !isDeepStrictEqual(wanted[name], now[name]),
  );
  const pick = (from: Config) => Object.fromEntries(names.map((name) => [name, from[name]]));
  return names.length > 0 ? { store, target, before: pick(now), after: pick(wanted) } : undefined;
}

function checkNewId(from: string, to: string, { snapshot }: Sources): void {
  if (!ENTITY_ID.test(to) || domainOf(to) !== domainOf(from)) {
    throw slip(`${to} must start with ${domainOf(from)}. and go on in a-z, 0-9 and single underscores.`);
  }
  if (snapshot.entities.has(to) || snapshot.states.has(to)) throw slip(`${to} is taken.`);
}

function titleOf(entityId: string, after: Config): string {
  if (after.entity_id) return `Rename ${entityId} to ${after.entity_id}`;
  if ('enabled' in after) return `${after.enabled ? 'Enable' : 'Disable'} ${entityId}`;
  return `Set the ${Object.keys(after).join(' and ')} of ${entityId}`;
}

export async function draftEntity(change: EntityChange, sources: Sources): Promise<StoredDraft[]> {
  const { kind, entity_id: entityId, new_entity_id: newId, ...asked } = change;
  const entry = sources.snapshot.entities.get(entityId);
  if (!entry) {
    if (!sources.snapshot.states.has(entityId)) throw slip(`There is no entity ${entityId}.`);
    const onlySwitched = domainOf(entityId) === 'automation' && !newId && Object.keys(asked).join() === 'enabled';
    if (!onlySwitched) throw slip(`${entityId} has no unique id, so Home Assistant keeps no settings for it.`);
  }
  if (newId && newId !== entityId) checkNewId(entityId, newId, sources);
  const { fields, created } = placed(change, sources);
  const target = { entity_id: entityId, id: entry?.id ?? null };
  const step = await differences('entity', target, { entity_id: newId, ...asked, ...fields }, sources);
  return step ? [...created, { address: [kind, entityId], entityId, title: titleOf(entityId, step.after), step }] : [];
}

export async function draftDevice(change: DeviceChange, sources: Sources): Promise<StoredDraft[]> {
  const device = sources.snapshot.devices.get(change.device_id);
  if (!device) throw slip(`There is no device ${change.device_id}.`);
  const { fields, created } = placed(change, sources);
  const step = await differences('device', { id: device.id }, { name: change.name, ...fields }, sources);
  if (!step) return [];
  const title = titleOf(`the device “${device.name_by_user ?? device.name}”`, step.after);
  return [...created, { address: ['device', device.id], title, step }];
}
