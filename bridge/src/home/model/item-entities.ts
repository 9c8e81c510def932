// Which entities an item makes, and which item made an entity.
import type { HomeSnapshot } from '../../link/home.ts';
import { type Config, domainOf, isConfig, isTemplate, listed } from './config.ts';
import type { ItemKind, SourceItem } from './home-files.ts';

const NOT_ENTITIES = /^(?:triggers?|conditions?|actions?|variables|use_blueprint)$/;

type Made = { id: string | null; name: string };

/** The entities that an item's configuration makes, each known by its id or else by its name. */
export function entitiesOf({ kind, ref }: Pick<SourceItem, 'kind' | 'ref'>, config: Config): Made[] {
  const entity = (id: unknown, name: unknown): Made[] => {
    if (id != null) return [{ id: String(id), name: String(name ?? id) }];
    return typeof name === 'string' && !isTemplate(name) ? [{ id: null, name }] : [];
  };
  if (kind === 'automation' || kind === 'scene') return entity(config.id, config.alias ?? config.name);
  if (kind !== 'template') return entity(ref, config.alias ?? config.name);
  const prefix = config.unique_id ? `${config.unique_id}-` : '';
  return Object.entries(config)
    .flatMap(([key, value]) => (NOT_ENTITIES.test(key) ? [] : listed(value).filter(isConfig)))
    .flatMap(({ unique_id, name }) => entity(unique_id == null ? null : prefix + unique_id, name));
}

/** The id or key of the item that made an entity, if it has one. */
export const itemIdOf = (entityId: string, { states, entities }: HomeSnapshot): string | undefined =>
  entities.get(entityId)?.unique_id ?? states.get(entityId)?.attributes.id;

/** An item with no id can be told only by its name. */
export function makes({ kind, ref, config }: SourceItem, entityId: string, snapshot: HomeSnapshot): boolean {
  if (domainOf(entityId) !== kind) return false;
  const id = itemIdOf(entityId, snapshot);
  const name = snapshot.states.get(entityId)?.attributes.friendly_name;
  return id ? ref === id : !!name && (config.alias ?? config.name) === name;
}

/** The entity of an item with an id, even while it is disabled. */
export function registeredEntityOf(kind: ItemKind, id: string, { entities }: HomeSnapshot): string | undefined {
  const platform = kind === 'scene' ? 'homeassistant' : kind;
  return entities.values().find((entry) => entry.platform === platform && entry.unique_id === id)?.entity_id;
}

/** Ids of one domain's entities, by what their YAML calls them: an id or a key, or else a name. */
export function entityIndex(domain: string, snapshot: HomeSnapshot): Map<unknown, string> {
  const index = new Map<unknown, string>();
  for (const [id, { attributes }] of snapshot.states) {
    if (!id.startsWith(`${domain}.`)) continue;
    const unique = itemIdOf(id, snapshot);
    index.set(unique === undefined ? `name ${attributes.friendly_name}` : `id ${unique}`, id);
  }
  return index;
}
