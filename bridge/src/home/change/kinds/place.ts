// Areas, floors, labels and categories. One is also made, unasked, when something is put in it.
import * as z from 'zod';
import type { Config } from '../../model/config.ts';
import { findPlace, foldedName, type Place, placeNamed, type Where } from '../../model/places.ts';
import type { StoredStep } from '../../model/stored.ts';
import { type Draft, type Sources, slip, verbOf } from '../drafts.ts';
import { Name } from './fields.ts';
import { asked } from './kind.ts';
import { Aliases, isRemoval, Labels, newPlaceDraft, PlaceNames } from './placement.ts';
import { addressOf, removalDraft } from './removal.ts';
import { differences, type StoredKind, settingTitle, stored, withVerb } from './stored.ts';

const COLORS = `primary accent disabled red pink purple deep-purple indigo blue light-blue cyan teal green light-green
  lime yellow amber orange deep-orange brown light-grey grey dark-grey blue-grey black white`.split(/\s+/);

const common = {
  id: Name.optional().describe('Its name or id. Omit to create'),
  name: Name.optional().describe('A new name. The id stays'),
  icon: z
    .string()
    .regex(/^[\w-]+:[\w-]+$/, 'Give an icon such as mdi:sofa')
    .nullable()
    .optional()
    .describe('Such as mdi:sofa. null removes it'),
  merge_into: Name.optional().describe('Moves its members to that one, and deletes it. Its users are updated for you'),
  delete: z.literal(true).optional().describe('Its members stay, without it'),
};
const aliases = Aliases.describe('The whole list of other names for voice assistants');

const INPUTS = [
  z
    .strictObject({
      kind: z.literal('area'),
      ...common,
      aliases,
      floor: Name.nullable().optional().describe('Name. A missing one is created'),
      labels: Labels,
    })
    .describe('Rooms, their aliases and floor. To put something in one, change the entity or device'),
  z
    .strictObject({
      kind: z.literal('floor'),
      ...common,
      aliases,
      level: z.int().min(-1000).max(1000).nullable().optional().describe('0 is the ground floor'),
    })
    .describe('Name, level, aliases. To put an area on one, change the area'),
  z
    .strictObject({
      kind: z.literal('label'),
      ...common,
      color: z
        .union([z.enum(COLORS), z.string().regex(/^#[\da-fA-F]{6}$/)])
        .nullable()
        .optional()
        .describe('A name or #rrggbb. null removes it'),
      description: z.string().trim().min(1).max(1000).nullable().optional().describe('What it is for. null removes it'),
    })
    .describe('Rename, merge, delete. To give one to something, change the entity, device or area'),
  z
    .strictObject({
      kind: z.literal('category'),
      scope: z.enum(['automation', 'script', 'scene', 'helpers']).describe('The page whose list it groups'),
      ...common,
    })
    .describe('Of automations and the like. To put something in one, change the entity'),
];
type PlaceChange = z.infer<(typeof INPUTS)[number]>;

function settingsOf(change: PlaceChange, names: PlaceNames): Config {
  const { kind, id, scope, merge_into, delete: _, ...given }: Config = change;
  if ('aliases' in change) given.aliases = change.aliases && [...new Set(change.aliases)].sort();
  if (change.kind !== 'area') return given;
  const placed = { floor: names.one({ registry: 'floor' }, change.floor), labels: names.labels(change.labels) };
  return Object.fromEntries(Object.entries({ ...given, ...placed }).filter(([, value]) => value !== undefined));
}

function checkName(name: string, where: Where, own: Place | undefined, names: PlaceNames, { snapshot }: Sources) {
  const holder = placeNamed(where, name, snapshot);
  if (holder && holder.id !== own?.id) {
    const advice = own ? 'Use merge_into to join them' : 'Give it as id to change it';
    throw slip(`There is a ${where.registry} called “${holder.name}” already. ${advice}.`);
  }
  const claims = names.changesTo(where).filter(({ change }) => foldedName(String(change.name)) === foldedName(name));
  if (claims.length > 1) throw slip(`Two changes give the name “${name}”. Merge them.`);
}

function survivorOf(given: string, where: Where, place: Place, names: PlaceNames): Place {
  const { id, name } = names.find(where, given) ?? {};
  if (id && name) return { id, name };
  throw slip(`There is no ${where.registry} called ${given} yet. To call “${place.name}” that, give it as name.`);
}

function titleOf({ target, before, after }: StoredStep): string {
  const subject = `the ${target.registry} “${before?.name ?? target.name}”`;
  return after?.name ? `Rename ${subject} to “${after.name}”` : settingTitle(subject, after ?? {});
}

async function draftPlace(change: PlaceChange, sources: Sources, batch: Config[]): Promise<Draft[]> {
  const { kind: registry, id: ref, name, merge_into } = change;
  const where: Where = { registry, ...('scope' in change && { scope: change.scope }) };
  const names = new PlaceNames(sources.snapshot, batch);
  const place = ref ? findPlace(where, ref, sources.snapshot) : undefined;
  if (ref && !place)
    throw slip(`There is no ${registry} called ${ref}. Find it with home_search, or omit id to create.`);
  const settings = settingsOf(change, names);
  if (isRemoval(change)) {
    if (!place || Object.keys(settings).length > 0 || (merge_into && change.delete)) {
      throw slip('Give delete or merge_into with id, and with nothing else.');
    }
    const into = merge_into ? survivorOf(merge_into, where, place, names) : undefined;
    return [removalDraft({ ...where, id: place.id, ...(into && { into: into.id }) }, place.name, batch, into?.name)];
  }
  if (name) checkName(name, where, place, names, sources);
  if (!place) {
    if (!name) throw slip(`Give the id of the ${registry}, or the name of a new one.`);
    const draft = newPlaceDraft(where, { name, ...settings });
    return [...names.created, { ...draft, step: names.pinned(draft.step) }];
  }
  const step = await differences('place', { ...where, id: place.id, name: place.name }, () => settings, sources);
  if (!step) return [];
  return [...names.created, { address: addressOf(step.target), title: titleOf(step), step: names.pinned(step) }];
}

const newPlaceKind = (store: Where['registry']): StoredKind => ({
  ...stored,
  store,
  isShared: true,
  describe: (step, title, snapshot) => ({
    ...stored.describe(step, withVerb(title, verbOf(step.before, step.after)), snapshot),
    address: [store, step.target.name],
  }),
});

/** A new area may be put on a new floor, and be given a new label. */
export const newPlaceKinds = (['floor', 'label', 'area', 'category'] as const).map(newPlaceKind);

export const placeKind: StoredKind = {
  ...stored,
  store: 'place',
  asked: INPUTS.map((input) => asked(input, draftPlace)),
  follow: async (drafts, asked, sources) => (await import('../follow-places.ts')).followPlaces(drafts, asked, sources),
  describe: (step, _title, snapshot) => ({
    ...stored.describe(step, titleOf(step), snapshot),
    address: addressOf(step.target),
  }),
  examine: async (step, sources, batch) =>
    step.after?.name || step.after?.aliases
      ? (await import('../review/housekeeping.ts')).notesOnPlace(step, sources, batch)
      : {},
};
