// A rename follows or lists what named the old id when it was proposed. What has come since would be left behind.
import { dashboardsOf, isAmong, YAML_KINDS } from '../../model/items.ts';
import { referencesOf } from '../../model/references.ts';
import { oldIdsAmong, oldIdsIn, type Renames } from '../../model/renames.ts';
import type { Reach } from './kind.ts';

/** Gives the number of places that name an old id: items, cards, helpers and other settings, and other YAML. */
export async function userCounter({ home, files }: Reach, renames: Renames): Promise<(oldId: string) => number> {
  if (renames.size === 0) return () => 0;
  const items = (await Promise.all(YAML_KINDS.map((kind) => files.list(kind)))).flat();
  const [named, dashboards, { entries, lines, in_hidden }] = await Promise.all([
    referencesOf(home, items),
    dashboardsOf(home),
    home.operation('entity_mentions', { entity_ids: [...renames.keys()], calls: false }),
  ]);
  // A save in Home Assistant's editor changes an item's lines, so items are counted whole.
  const isInItem = isAmong(items);
  const elsewhere = lines.filter((place) => typeof place.line === 'number' && !isInItem(place));
  const uses = [
    ...named.flatMap((references) => [...new Set(oldIdsAmong(references, renames))]),
    ...dashboards.flatMap(({ config }) => oldIdsIn(config, renames)),
    ...[...entries, ...elsewhere].flatMap(({ ids }) => ids),
    ...in_hidden,
  ];
  const byId = Map.groupBy(uses, (id) => id);
  return (oldId) => byId.get(oldId)?.length ?? 0;
}
