import type { HassConfig, HassEntity } from 'home-assistant-js-websocket';

export interface EntityEntry {
  entity_id: string;
  /** The registry's own id, by which device automations name an entity. */
  id: string;
  unique_id: string;
  platform: string;
  name: string | null;
  original_name: string | null;
  aliases: string[];
  /** Its own area. Without one, it is in its device's. */
  area_id: string | null;
  device_id: string | null;
  config_entry_id: string | null;
  labels: string[];
  device_class: string | null;
  entity_category: string | null;
  disabled_by: string | null;
  hidden_by: string | null;
}

export interface DeviceEntry {
  id: string;
  name: string | null;
  name_by_user: string | null;
  manufacturer: string | null;
  model: string | null;
  sw_version: string | null;
  area_id: string | null;
  labels: string[];
  config_entry_id: string | null;
  /** The hub through which it is reached. */
  via_device_id: string | null;
  /** The device of which it is a part. */
  parent_device_id: string | null;
  disabled_by: string | null;
}

export interface AreaEntry {
  area_id: string;
  name: string;
  aliases: string[];
  floor_id: string | null;
  labels: string[];
}

export interface FloorEntry {
  floor_id: string;
  name: string;
  aliases: string[];
  level: number | null;
}

export interface LabelEntry {
  label_id: string;
  name: string;
  description: string | null;
}

/** The home at one moment. Nothing in it is altered later, and a map whose content is the same is the same map. */
export interface HomeSnapshot {
  config: Pick<
    HassConfig,
    'location_name' | 'time_zone' | 'version' | 'unit_system' | 'currency' | 'country' | 'language' | 'components'
  >;
  states: Map<string, HassEntity>;
  /** By entity id. An entity with no unique id has a state, but no entry here. */
  entities: Map<string, EntityEntry>;
  devices: Map<string, DeviceEntry>;
  areas: Map<string, AreaEntry>;
  floors: Map<string, FloorEntry>;
  labels: Map<string, LabelEntry>;
}

type Table = Exclude<keyof HomeSnapshot, 'config'>;

/** What changed since the revision that the Bridge named, or everything when `whole` is set. */
export interface SnapshotDelta {
  revision: string;
  whole: boolean;
  /** Further parts follow, each asked for with the revision of the one before. */
  more: boolean;
  config: HomeSnapshot['config'];
  tables: Record<Table, { changed: Record<string, unknown>; removed: string[] }>;
}

export function applyDelta(previous: HomeSnapshot | undefined, { whole, config, tables }: SnapshotDelta): HomeSnapshot {
  const merged = Object.entries(tables).map(([name, { changed, removed }]) => {
    const before: Map<string, unknown> | undefined = whole ? undefined : previous?.[name as Table];
    const rows = Object.entries(changed);
    if (before && rows.length + removed.length === 0) return [name, before];
    const after = new Map(before);
    for (const id of removed) after.delete(id);
    for (const [id, row] of rows) after.set(id, row);
    return [name, after];
  });
  return { config, ...Object.fromEntries(merged) };
}

/** Adds a part to those before it, unless it starts afresh. */
export function joinParts(earlier: SnapshotDelta, part: SnapshotDelta): SnapshotDelta {
  if (part.whole) return part;
  for (const [name, { changed }] of Object.entries(part.tables)) {
    Object.assign(earlier.tables[name as Table].changed, changed);
  }
  return { ...part, whole: earlier.whole, tables: earlier.tables };
}
