// Areas and labels. Nobody asks for one: it is made when an entity or a device is put in it.
import * as z from 'zod';
import { type Sources, type StoredDraft, verbOf } from '../drafts.ts';
import { Name } from './fields.ts';
import { type StoredKind, stored, withVerb } from './stored.ts';

export const Placement = z.strictObject({
  name: Name.nullable().optional(),
  area: Name.nullable().optional().describe('Name. A missing area or label is created'),
  labels: z.array(Name).max(50).optional().describe('The whole list, by name'),
});

/** As Home Assistant compares the names of areas and labels. */
const folded = (name: string) => name.toLowerCase().replaceAll(' ', '');

/** Puts the home's own spelling in place of ids and near misses, and drafts the areas and labels that are new. */
export function placed({ area, labels }: z.infer<typeof Placement>, { snapshot }: Sources) {
  const created: StoredDraft[] = [];
  function nameOf(store: 'area' | 'label', given: string): string {
    const known: Map<string, { name: string }> = snapshot[`${store}s`];
    const found = known.values().find(({ name }) => folded(name) === folded(given)) ?? known.get(given);
    if (found) return found.name;
    const target = { name: given };
    const step = { store, target, before: null, after: target };
    created.push({ address: [store, folded(given)], title: `Add the ${store} “${given}”`, step });
    return given;
  }
  const fields = {
    area: area && nameOf('area', area),
    labels: labels && [...new Set(labels.map((label) => nameOf('label', label)))].sort(),
  };
  return { fields, created };
}

const placeKind = (store: 'area' | 'label'): StoredKind => ({
  ...stored,
  store,
  isShared: true,
  describe: (step, title, snapshot) =>
    stored.describe(step, withVerb(title, verbOf(step.before, step.after)), snapshot),
});

export const areaKind = placeKind('area');
export const labelKind = placeKind('label');
