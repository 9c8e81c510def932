// Areas, floors, labels and categories: what other things are put in.
import type { HomeSnapshot } from '../../link/home.ts';

export const PLACE_REGISTRIES = ['area', 'floor', 'label', 'category'] as const;

/** A registry. Each page of Home Assistant has its own categories, which `scope` names. */
export interface Where {
  registry: (typeof PLACE_REGISTRIES)[number];
  scope?: string | undefined;
}

export interface Place {
  id: string;
  name: string;
  aliases?: string[];
}

/** As Home Assistant compares the names of places. */
export const foldedName = (name: string) => name.toLowerCase().replaceAll(' ', '');

function placesIn({ registry, scope }: Where, snapshot: HomeSnapshot): Place[] {
  const all = registry === 'category' ? snapshot.categories : snapshot[`${registry}s`];
  return [...all].flatMap(([id, place]) => ('scope' in place && place.scope !== scope ? [] : { ...place, id }));
}

export const placeWithId = (where: Where, id: unknown, snapshot: HomeSnapshot): Place | undefined =>
  placesIn(where, snapshot).find((place) => place.id === id);

export const placeNamed = (where: Where, name: string, snapshot: HomeSnapshot): Place | undefined =>
  placesIn(where, snapshot).find((place) => foldedName(place.name) === foldedName(name));

/** By its name, or else by its id. */
export const findPlace = (where: Where, given: string, snapshot: HomeSnapshot): Place | undefined =>
  placeNamed(where, given, snapshot) ?? placeWithId(where, given, snapshot);
