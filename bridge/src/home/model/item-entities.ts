// Which entities an item makes, and which item made an entity.
import type { HomeSnapshot } from '../../link/home.ts';
import { type Config, domainOf, isConfig, isTemplate, listed, someOf } from './config.ts';
import type { ItemKind, SourceItem } from './home-files.ts';

const NOT_ENTITIES = /^(?:triggers?|conditions?|actions?|(?:trigger_)?variables)$/;

const slug = (name: unknown) =>
  String(name)
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .toLowerCase()
    .match(/[a-z\d]+/g)
    ?.join('_');

type Written = Pick<SourceItem, 'ref' | 'config' | 'loadedAs'>;
type Made = { id: string | null; name: string };

/** The entities of a block of templates. Only its blueprint knows the domain of one that uses a blueprint. */
export function templatesIn(block: Config): { domain: string | undefined; id: string | null; config: Config }[] {
  const own = block.unique_id == null ? null : String(block.unique_id);
  if (block.use_blueprint) return [{ domain: undefined, id: own, config: block }];
  return Object.entries(block).flatMap(([domain, value]) =>
    (NOT_ENTITIES.test(domain) ? [] : listed(value).filter(isConfig)).map((config) => {
      const id = config.unique_id == null ? null : `${own ? `${own}-` : ''}${config.unique_id}`;
      return { domain, id, config };
    }),
  );
}

/** What to call a template item: by its entities, or else it is what those of one block share. */
export function templateNameOf(block: Config): string {
  const names = templatesIn(block).map(({ domain, id, config: { name, default_entity_id } }) =>
    String((isTemplate(name) ? undefined : name) ?? default_entity_id ?? id ?? name ?? domain ?? 'From a blueprint'),
  );
  return names.length > 0 ? someOf(names) : `Shared ${Object.keys(block).join(', ')}`;
}

/** The entities that an item's configuration makes, each known by its id or else by its name. */
export function entitiesOf({ kind, ref }: Pick<SourceItem, 'kind' | 'ref'>, config: Config): Made[] {
  const entity = (id: unknown, name: unknown): Made[] => {
    if (id != null) return [{ id: String(id), name: String(name ?? id) }];
    return typeof name === 'string' && !isTemplate(name) ? [{ id: null, name }] : [];
  };
  if (kind === 'automation' || kind === 'scene') return entity(config.id, config.alias ?? config.name);
  if (kind !== 'template') return entity(ref, config.alias ?? config.name);
  return templatesIn(config).flatMap(({ id, config: { name } }) => entity(id, name));
}

/** The id or key of the item that made an entity, if it has one. */
export const itemIdOf = (entityId: string, { states, entities }: HomeSnapshot): string | undefined =>
  entities.get(entityId)?.unique_id ?? states.get(entityId)?.attributes.id;

/** An item with no id can be told only by its name. */
export function makes({ kind, ref, config, loadedAs }: SourceItem, entityId: string, snapshot: HomeSnapshot): boolean {
  if (loadedAs !== undefined) return loadedAs === entityId;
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

function templateFinder({ states, entities }: HomeSnapshot) {
  const registered = Map.groupBy(
    entities.values().filter(({ platform }) => platform === 'template'),
    ({ unique_id }) => unique_id,
  );
  const others = [...states.values()].filter(({ entity_id }) => !entities.has(entity_id));
  const named = Map.groupBy(others, ({ attributes }) => attributes.friendly_name);
  return ({ config: block }: Pick<SourceItem, 'config'>) => {
    const [only, another] = templatesIn(block);
    if (!only || another) return undefined;
    const { domain, id, config } = only;
    const fitting = ((id === null ? named.get(String(config.name)) : registered.get(id)) ?? [])
      .map(({ entity_id }) => entity_id)
      .filter((entityId) => !domain || domainOf(entityId) === domain);
    if (id !== null) return fitting[0];
    // Its name may be a template, or customised.
    const usual = String(config.default_entity_id ?? `${domain}.${slug(config.name)}`);
    const isThere = states.has(usual) && !entities.has(usual);
    return isThere && (config.default_entity_id || fitting.length !== 1) ? usual : fitting[0];
  };
}

/**
 * Gives the one entity that an item of a kind makes, by its id or key, or else by its name. Namesakes without an id are
 * told apart by what Home Assistant has loaded, which only a listed item says.
 */
export function entityFinder(kind: ItemKind, snapshot: HomeSnapshot): (item: Written) => string | undefined {
  if (kind === 'template') return templateFinder(snapshot);
  const index = Map.groupBy(
    snapshot.states.keys().filter((id) => id.startsWith(`${kind}.`)),
    (id) => {
      const unique = itemIdOf(id, snapshot);
      return unique === undefined ? `name ${snapshot.states.get(id)?.attributes.friendly_name}` : `id ${unique}`;
    },
  );
  const byId = ({ ref, config }: Written) => index.get(`id ${config.id ?? ref}`)?.at(-1);
  const nameOf = ({ ref, config }: Written) => `name ${config.alias ?? config.name ?? ref}`;
  return (item) => {
    if (item.loadedAs !== undefined) return item.loadedAs ?? undefined;
    const [named, namesake] = index.get(nameOf(item)) ?? [];
    return byId(item) ?? (namesake ? undefined : named);
  };
}
