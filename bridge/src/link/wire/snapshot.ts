import type { Context, HassConfig, HassEntity } from 'home-assistant-js-websocket';
import * as z from 'zod';
import { byName, Maskable, TextOrNull, Texts, written } from './parts.ts';

export const State = z.object({
  entity_id: z.string(),
  state: z.string(),
  attributes: z.object({}) as z.ZodType<HassEntity['attributes']>,
  last_changed: z.string(),
  last_updated: z.string(),
  context: written<Context>(),
}) satisfies z.ZodType<HassEntity>;

const Name = written<string | null>();

const EntityEntry = z.object({
  entity_id: z.string(),
  /** The registry's own id, by which device automations name an entity. */
  id: z.string(),
  unique_id: written<string>(),
  platform: z.string(),
  name: Name,
  original_name: Name,
  aliases: Texts,
  /** Its own area. Without one, it is in its device's. */
  area_id: TextOrNull,
  device_id: TextOrNull,
  config_entry_id: TextOrNull,
  labels: Texts,
  device_class: Name,
  entity_category: TextOrNull,
  disabled_by: TextOrNull,
  hidden_by: TextOrNull,
  /** The ids of its categories. */
  categories: Texts,
  /** Only of an automation. */
  created_at: z.string().optional(),
});
export type EntityEntry = z.infer<typeof EntityEntry>;

const DeviceEntry = z.object({
  id: z.string(),
  name: Name,
  name_by_user: Name,
  manufacturer: Name,
  model: Name,
  sw_version: Name,
  area_id: TextOrNull,
  labels: Texts,
  config_entry_id: TextOrNull,
  /** The hub through which it is reached. */
  via_device_id: TextOrNull,
  /** The device of which it is a part. */
  parent_device_id: TextOrNull,
  disabled_by: TextOrNull,
});

const AreaEntry = z.object({
  area_id: z.string(),
  name: z.string(),
  aliases: Texts,
  icon: Name,
  floor_id: TextOrNull,
  labels: Texts,
});
const FloorEntry = z.object({
  floor_id: z.string(),
  name: z.string(),
  aliases: Texts,
  icon: Name,
  level: Maskable.nullable(),
});
const LabelEntry = z.object({ label_id: z.string(), name: z.string(), description: Name, icon: Name, color: Name });
const CategoryEntry = z.object({ scope: z.string(), name: z.string(), icon: Name });

const table = <Row extends z.ZodType>(row: Row) => z.object({ changed: byName(row), removed: Texts });

/** What changed since the revision that the Bridge named, or everything when `whole` is set. */
export const SnapshotDelta = z.object({
  revision: z.string(),
  whole: z.boolean(),
  /** Further parts follow, each asked for with the revision of the one before. */
  more: z.boolean(),
  config: z.object({
    location_name: z.string(),
    time_zone: z.string(),
    version: z.string(),
    unit_system: written<HassConfig['unit_system']>(),
    currency: z.string(),
    country: TextOrNull,
    language: z.string(),
    components: Texts,
  }),
  tables: z.object({
    states: table(State),
    /** By entity id. An entity with no unique id has a state, but no entry here. */
    entities: table(EntityEntry),
    devices: table(DeviceEntry),
    areas: table(AreaEntry),
    floors: table(FloorEntry),
    labels: table(LabelEntry),
    categories: table(CategoryEntry),
  }),
});
export type SnapshotDelta = z.infer<typeof SnapshotDelta>;
