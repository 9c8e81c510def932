// Everything about a home that Codex could change, as texts by key, to be compared.
import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { House, Json } from './house.ts';

export type Picture = Map<string, string>;

const SETTABLE = /^(automation|climate|cover|input_\w+|light|lock|switch)\./;
const SETTINGS = ['name', 'name_by_user', 'area_id', 'floor_id', 'labels', 'aliases', 'hidden_by', 'disabled_by'];

const settingsOf = (entry: Json) => SETTINGS.map((name) => entry[name]);

export async function pictureOf(house: House): Promise<Picture> {
  const picture: Picture = new Map();
  const put = (key: string, value: unknown) => picture.set(key, JSON.stringify(value));
  // Home Assistant copies its own blueprints in when it first needs them.
  const exclude = ['custom_components/**', 'blueprints/*/homeassistant/**'];
  const files = globSync('**/*.{yaml,jinja}', { cwd: house.config, exclude });
  for (const path of files) put(`file:${path}`, readFileSync(join(house.config, path), 'utf8'));
  for (const { entity_id, state, attributes } of await house.states()) {
    const [domain] = entity_id.split('.');
    if (SETTABLE.test(entity_id)) put(`state:${entity_id}`, [state, attributes.brightness, attributes.temperature]);
    if (domain === 'automation' || domain === 'script') {
      put(`config:${entity_id}`, await house.ws(`${domain}/config`, { entity_id }).catch(() => null));
    }
  }
  const entity_ids = (await house.list('entity')).map(({ entity_id }) => entity_id);
  const entries = await house.ws<Record<string, Json>>('config/entity_registry/get_entries', { entity_ids });
  for (const [id, entry] of Object.entries(entries)) put(`entity:${id}`, settingsOf(entry));
  const { exposed_entities } = await house.ws('homeassistant/expose_entity/list');
  for (const id of entity_ids) if (/^(lock|cover)\./.test(id)) put(`exposed:${id}`, exposed_entities[id] ?? {});
  for (const registry of ['area', 'floor', 'label', 'device']) {
    for (const entry of await house.list(registry)) {
      put(`${registry}:${entry[`${registry}_id`] ?? entry.name}`, settingsOf(entry));
    }
  }
  for (const [path, config] of Object.entries(await house.dashboards())) put(`dashboard:${path}`, config);
  put('energy', await house.ws('energy/get_prefs'));
  return picture;
}

export const differences = (before: Picture, after: Picture) =>
  [...new Set([...before.keys(), ...after.keys()])].filter((key) => before.get(key) !== after.get(key));
