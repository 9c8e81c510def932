// How a change names areas, floors, labels and categories, which others in its batch may make, rename or remove.
import { randomUUID } from 'node:crypto';
import * as z from 'zod';
import type { HomeSnapshot } from '../../../link/home.ts';
import type { Config } from '../../model/config.ts';
import { findPlace, foldedName, PLACE_REGISTRIES, type Place, type Where } from '../../model/places.ts';
import type { StoredStep } from '../../model/stored.ts';
import { type StoredDraft, slip } from '../drafts.ts';
import { Name } from './fields.ts';

export const Labels = z.array(Name).max(50).optional().describe('The whole list, by name. A missing one is created');
export const Aliases = z.array(Name).max(50).optional();

export const Placement = z.strictObject({
  name: Name.nullable().optional().describe('What people see. null brings back its original name'),
  area: Name.nullable().optional().describe('Name. A missing one is created'),
  labels: Labels,
});

export const isRemoval = (change: Config) => Boolean(change.delete || change.merge_into);

export function newPlaceDraft({ registry, scope }: Where, after: Config & { name: string }): StoredDraft {
  const { name } = after;
  const target = registry === 'category' ? { name, scope, id: randomUUID().replaceAll('-', '') } : { name };
  const step = { store: registry, target, before: null, after };
  return { address: [registry, scope, foldedName(name)], title: `Add the ${registry} “${name}”`, step };
}

/** Gives the places in one change the names that they have now, and drafts those that nothing makes. */
export class PlaceNames {
  readonly created: StoredDraft[] = [];
  readonly #snapshot: HomeSnapshot;
  readonly #batch: Config[];

  constructor(snapshot: HomeSnapshot, batch: Config[]) {
    this.#snapshot = snapshot;
    this.#batch = batch;
  }

  /** The batch's changes to a registry, each with the place that it is about, if that exists. */
  changesTo(where: Where): { change: Config; place: Place | undefined }[] {
    return this.#batch
      .filter(({ kind, scope }) => kind === where.registry && scope === where.scope)
      .map((change) => ({
        change,
        place: change.id ? findPlace(where, String(change.id), this.#snapshot) : undefined,
      }));
  }

  /** A place that outlasts the batch, by its name before or after it. One that is yet to be made has no id. */
  find(where: Where, given: string): Partial<Place> | undefined {
    const changes = this.changesTo(where);
    const naming = changes.find(({ change }) => change.name && foldedName(String(change.name)) === foldedName(given));
    const found = naming ? naming.place : findPlace(where, given, this.#snapshot);
    if (found && changes.some(({ change, place }) => place?.id === found.id && isRemoval(change))) {
      throw slip(`This proposal removes the ${where.registry} “${found.name}”, so nothing can be put in it.`);
    }
    return found ?? (naming && { name: String(naming.change.name) });
  }

  one(where: Where, given: string | null | undefined) {
    if (!given) return given;
    const name = this.find(where, given)?.name;
    if (name === undefined) this.created.push(newPlaceDraft(where, { name: given }));
    return name ?? given;
  }

  labels(given: string[] | undefined) {
    const names = given?.map((label) => String(this.one({ registry: 'label' }, label)));
    return names && [...new Map(names.toReversed().map((name) => [foldedName(name), name])).values()].sort();
  }

  placement({ area, labels }: z.infer<typeof Placement>) {
    return { area: this.one({ registry: 'area' }, area), labels: this.labels(labels) };
  }

  /** A step goes on knowing a place by its old name when the batch has renamed it. */
  pinned(step: StoredStep): StoredStep {
    const text = JSON.stringify([step.before, step.after]);
    const renamed: Record<string, Record<string, string>> = {};
    for (const { kind, scope, id, name } of this.#batch) {
      const registry = PLACE_REGISTRIES.find((each) => each === kind);
      if (!registry || !id || !name) continue;
      const place = findPlace({ registry, scope } as Where, String(id), this.#snapshot);
      if (place && text.includes(JSON.stringify(place.name))) {
        renamed[registry] = { ...renamed[registry], [place.id]: place.name };
      }
    }
    return Object.keys(renamed).length > 0 ? { ...step, target: { ...step.target, renamed } } : step;
  }
}
