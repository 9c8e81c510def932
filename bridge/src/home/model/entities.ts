// What the snapshot says of an entity or a device.
import type { HomeSnapshot } from '../../link/home.ts';
import { idsIn } from './config.ts';

export const ENTITY_DOMAINS = new Set(
  `ai_task air_quality alarm_control_panel alert assist_satellite automation binary_sensor button calendar camera
   climate conversation counter cover date datetime device_tracker event fan geo_location group humidifier image
   input_boolean input_button input_datetime input_number input_select input_text lawn_mower light lock media_player
   number person plant remote scene schedule script select sensor siren stt sun switch text time timer todo tts update
   vacuum valve water_heater weather zone`.split(/\s+/),
);

/** All that could be an entity id in a value. It errs towards too many, which suits a warning or a consent. */
export function idsWrittenIn(value: unknown): Set<string> {
  const text = JSON.stringify(value ?? null).replace(/\\./g, ' ');
  const steps = text.toLowerCase().matchAll(/\b(?=(\w+)[\]'" ]*[.[]['" ]*(\w+))/g);
  return new Set(steps.map(([, domain, name]) => `${domain}.${name}`));
}

export const entitiesWrittenIn = (value: unknown, { states }: HomeSnapshot): string[] =>
  [...idsWrittenIn(value)].filter((id) => states.has(id));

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
