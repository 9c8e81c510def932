// Automations and scenes with one name and no id. Their order in the file may not be that in which they were numbered.
import { Refusal } from '../../contract/refusal.ts';
import type { Home } from '../../link/home.ts';
import type { ItemKind, SourceItem } from './home-files.ts';

const nameOf = ({ config }: SourceItem) => config.alias ?? config.name;

/** Asks Home Assistant which entity has loaded each namesake. A reload changes that and no file, so it is never kept. */
export async function withNamesakesPaired(home: Pick<Home, 'operation'>, kind: ItemKind, items: SourceItem[]) {
  if (kind !== 'automation' && kind !== 'scene') return items;
  const named = items.filter((item) => item.config.id == null && nameOf(item) != null);
  const namesakes = [...Map.groupBy(named, nameOf).values()].filter((alike) => alike.length > 1).flat();
  if (namesakes.length === 0) return items;
  const asked = namesakes.map((item) => ({ id: null, name: String(nameOf(item)), config: item.config }));
  const found = await home.operation('identities_find', { kind, items: asked }).catch((error) => {
    if (error instanceof Refusal && !error.code.startsWith('home_')) return [];
    throw error;
  });
  const entityIds = new Map(namesakes.map((item, at) => [item, found[at] ?? null]));
  return items.map((item) => (entityIds.has(item) ? { ...item, loadedAs: entityIds.get(item) ?? null } : item));
}
