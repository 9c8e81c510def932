// The home as Home Assistant itself tells it, and as its files parse.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { HassEntity } from 'home-assistant-js-websocket';
import { parse } from 'yaml';
import type { homeForFile } from '../../stack/fixture.ts';
import { dashboardsIn } from './dashboards.ts';
import { packagesIn } from './files.ts';
import { registriesIn } from './registries.ts';
import { settingsIn } from './settings.ts';

type Home = Pick<Awaited<ReturnType<typeof homeForFile>>, 'ws' | 'ha'>;

/** Each entity that `isWanted`, with its state, what a person chose for it, and who it is exposed to. */
export async function entitiesIn({ ws }: Home, isWanted: (entityId: string) => boolean) {
  const states = new Map((await ws<HassEntity[]>({ type: 'get_states' })).map((each) => [each.entity_id, each]));
  const registry = await ws<Record<string, unknown>[]>({ type: 'config/entity_registry/list' });
  const entries = new Map(registry.map((entry) => [String(entry.entity_id), entry]));
  const { exposed_entities } = await ws({ type: 'homeassistant/expose_entity/list' });
  const ids = [...new Set([...states.keys(), ...entries.keys()])].filter(isWanted);
  return Object.fromEntries(
    ids.map((id) => {
      const { area_id = null, labels = [], name = null, icon = null } = entries.get(id) ?? {};
      return [
        id,
        {
          state: states.get(id)?.state,
          area_id,
          labels: new Set(labels as string[]),
          name,
          icon,
          exposed: exposed_entities[id] ?? {},
        },
      ];
    }),
  );
}

export async function pictureOf(home: Home, tag: string, files: string[]) {
  const items = files.flatMap((file) => {
    const parsed = parse(readFileSync(join(home.ha.config, file), 'utf8'), { version: '1.1' }) ?? [];
    return Array.isArray(parsed) ? parsed : Object.entries(parsed).map(([key, item]) => ({ key, ...(item as object) }));
  });
  const named = async (type: string) =>
    (await home.ws<{ name: string }[]>({ type })).filter(({ name }) => name.includes(tag));
  return {
    // The editor gives a random id to each automation in its file that has none.
    items: items.map(({ id, ...item }) => (/^[\da-f]{32}$/.test(id) ? item : { id, ...item })),
    entities: await entitiesIn(home, (id) => id.includes(tag)),
    packages: packagesIn(home.ha.config),
    registries: await registriesIn(home, (text) => new RegExp(`${tag}(?: |tidy|fickle)`).test(text)),
    settings: await settingsIn(home),
    dashboards: await dashboardsIn(home),
    counters: (await named('counter/list')).toSorted((one, other) => one.name.localeCompare(other.name)),
    places: [...(await named('config/area_registry/list')), ...(await named('config/label_registry/list'))]
      .map(({ name }) => name)
      .sort(),
  };
}
