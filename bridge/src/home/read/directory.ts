// Joins the registries, so that each thing in the home can be found by what a person would call it.

import type { HomeSnapshot } from '../../link/home-snapshot.ts';
import { domainOf } from '../model/config.ts';
import { areaIdOf, nameOfDevice } from '../model/entities.ts';
import { compact } from '../results.ts';

export const KINDS = ['entity', 'device', 'area', 'floor', 'label', 'category'] as const;
type Kind = (typeof KINDS)[number];

export interface Listing {
  id: string;
  name: string;
  aliases?: string[] | undefined;
  domain?: string | undefined;
  state?: string | undefined;
  deviceClass?: string | undefined;
  deviceId?: string | null | undefined;
  areaId?: string | null | undefined;
  floorId?: string | null | undefined;
  labels?: string[] | undefined;
  categories?: string[] | undefined;
  /** Shown, but not searched. */
  settings?: Record<string, unknown>;
  /** Shown, and searched too. */
  more?: Record<string, string | null | undefined>;
}

export const deviceName = (home: HomeSnapshot, id: string | null | undefined) =>
  nameOfDevice(home, id) ?? home.devices.get(id ?? '')?.id;

const floorOf = ({ areas }: HomeSnapshot, areaId: string | null | undefined) => areas.get(areaId ?? '')?.floor_id;

export function entityListing(home: HomeSnapshot, id: string): Listing {
  const state = home.states.get(id);
  const entry = home.entities.get(id);
  const areaId = areaIdOf(id, home);
  return {
    id,
    name: String(state?.attributes.friendly_name ?? entry?.name ?? entry?.original_name ?? id),
    aliases: entry?.aliases,
    domain: domainOf(id),
    state: state?.state ?? (entry?.disabled_by ? 'disabled' : 'not loaded'),
    deviceClass: state?.attributes.device_class ?? entry?.device_class ?? undefined,
    deviceId: entry?.device_id,
    areaId,
    floorId: floorOf(home, areaId),
    labels: entry?.labels,
    categories: entry?.categories,
    ...(entry?.hidden_by && { settings: { hidden: true } }),
    more: { unit: state?.attributes.unit_of_measurement, integration: entry?.platform },
  };
}

/** A snapshot shares what has not changed with the one before, so a listing lasts until its entity or a registry changes. */
const kept = new WeakMap<object, { registries: unknown[]; listings: WeakMap<object, Listing> }>();

function entityListings(home: HomeSnapshot): Listing[] {
  const registries = [home.devices, home.areas, home.floors];
  const before = kept.get(home.entities);
  const listings = before?.registries.every((each, at) => each === registries[at])
    ? before.listings
    : new WeakMap<object, Listing>();
  kept.set(home.entities, { registries, listings });
  const stateless = home.entities.values().filter(({ entity_id }) => !home.states.has(entity_id));
  return [...home.states.values(), ...stateless].map((source) => {
    const listing = listings.get(source);
    if (listing) return listing;
    const made = entityListing(home, source.entity_id);
    listings.set(source, made);
    return made;
  });
}

export function listingsOf(home: HomeSnapshot, kind: Kind): Listing[] {
  switch (kind) {
    case 'entity':
      return entityListings(home);
    case 'device':
      return [...home.devices.values()].map(({ id, area_id, labels, manufacturer, model, via_device_id }) => ({
        id,
        name: deviceName(home, id) ?? id,
        areaId: area_id,
        floorId: floorOf(home, area_id),
        labels,
        more: { manufacturer, model, hub: deviceName(home, via_device_id) },
      }));
    case 'area':
      return [...home.areas.values()].map(({ area_id, name, aliases, floor_id, labels, icon }) => ({
        id: area_id,
        name,
        aliases,
        floorId: floor_id,
        labels,
        settings: { icon },
      }));
    case 'floor':
      return [...home.floors.values()].map(({ floor_id, name, aliases, level, icon }) => ({
        id: floor_id,
        name,
        aliases,
        settings: { level, icon },
      }));
    case 'label':
      return [...home.labels.values()].map(({ label_id, name, color, description, icon }) => ({
        id: label_id,
        name,
        settings: { color, description, icon },
      }));
    case 'category':
      return [...home.categories].map(([id, { name, scope, icon }]) => ({
        id,
        name,
        more: { scope },
        settings: { icon },
      }));
  }
}

/** A listing as the model sees it. */
export const described = (home: HomeSnapshot, listing: Listing) =>
  compact({
    id: listing.id,
    name: listing.name,
    aliases: listing.aliases,
    state: listing.state,
    class: listing.deviceClass,
    ...listing.more,
    device: deviceName(home, listing.deviceId),
    area: home.areas.get(listing.areaId ?? '')?.name,
    floor: home.floors.get(listing.floorId ?? '')?.name,
    labels: listing.labels,
    category: listing.categories?.map((id) => home.categories.get(id)?.name).find(Boolean),
    ...listing.settings,
  });
