// What the snapshot says of an entity or a device.
import type { HomeSnapshot } from '../../link/home.ts';
import { idsIn } from './config.ts';

export const nameOf = (id: string, { states }: HomeSnapshot): string =>
  String(states.get(id)?.attributes.friendly_name ?? id);

export function directMembersOf(id: string, { states }: HomeSnapshot): string[] {
  const attributes = states.get(id)?.attributes;
  return idsIn(attributes?.entity_id ?? attributes?.group_entities);
}

/** What is in a group or a scene, at any depth. */
export function membersOf(id: string, snapshot: HomeSnapshot): string[] {
  const found = new Set([id]);
  for (const each of found) for (const member of directMembersOf(each, snapshot)) found.add(member);
  return [...found].slice(1);
}

export function nameOfDevice({ devices }: HomeSnapshot, id: string | null | undefined): string | undefined {
  const device = devices.get(id ?? '');
  return device?.name_by_user ?? device?.name ?? undefined;
}

/** Its own area, or else its device's. */
export function areaIdOf(id: string, { entities, devices }: HomeSnapshot) {
  const entry = entities.get(id);
  return entry?.area_id ?? devices.get(entry?.device_id ?? '')?.area_id;
}
