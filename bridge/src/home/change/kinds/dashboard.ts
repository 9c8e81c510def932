import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import { Refusal } from '../../../contract/refusal.ts';
import { type Config, isConfig, listed } from '../../model/config.ts';
import { type Dashboard, dashboardsOf } from '../../model/items.ts';
import { type Sources, type StoredDraft, slip, verbOf } from '../drafts.ts';
import { Name, Settings } from './fields.ts';
import { asked } from './kind.ts';
import { type StoredKind, stored, withVerb } from './stored.ts';

const DashboardChange = z
  .strictObject({
    kind: z.literal('dashboard'),
    dashboard: Name.optional().describe('url_path. Omit for the default'),
    path: Name.describe(
      'A list to add to (views, views/0/cards, views/0/sections/1/cards) or an item (views/0/cards/2)',
    ),
    config: Settings.optional().describe('The whole view, section, card or badge'),
    insert: z.literal(true).optional().describe('Add before the item, instead of replacing it'),
    delete: z.literal(true).optional(),
  })
  .describe('Views and cards');
type DashboardChange = z.infer<typeof DashboardChange>;

type Path = (string | number)[];
const PATH = /^views(?:\/\d+\/(?:sections|cards|badges))*(?:\/\d+)?$/;

const valueAt = (config: unknown, path: Path): unknown =>
  path.reduce((value, key) => (value as Record<string | number, unknown> | undefined)?.[key], config);

/** An edit to the list at `path`. With no `index` it adds at the end. */
export function dashboardDraft(
  { id, name, config }: Dashboard,
  path: Path,
  index: number | null,
  { before, after }: Record<'before' | 'after', Config | null>,
): StoredDraft {
  const view = path.length > 1 ? (valueAt(config, path.slice(0, 2)) as Config) : undefined;
  const what = String(path.at(-1)).slice(0, -1);
  const where = view ? `“${view.title ?? view.path ?? Number(path[1]) + 1}” of ` : '';
  const target = { dashboard: id, path, index, view: view ? [view.path ?? null, view.title ?? null] : null };
  return {
    address: ['dashboard', id, ...path, before ? index : Symbol('new')],
    title: `${verbOf(before, after)} a ${what} in ${where}the dashboard “${name}”`,
    step: { store: 'dashboard', target, before, after },
    siblings: listed(valueAt(config, path)),
  };
}

async function draftDashboard(change: DashboardChange, sources: Sources): Promise<StoredDraft> {
  const dashboard = (await dashboardsOf(sources.home)).find(({ id }) => id === (change.dashboard ?? 'lovelace'));
  if (!dashboard) throw slip(`There is no dashboard ${change.dashboard}.`);
  if (dashboard.mode !== 'storage') throw slip('That dashboard is written in YAML, which Codex cannot change.');
  if (!dashboard.config?.views) {
    throw slip('Home Assistant generates that dashboard. A person has to edit it once and take control of it first.');
  }
  const parts = change.path.split(/\W+/).filter(Boolean);
  if (!PATH.test(parts.join('/'))) throw slip('path must be like views, views/0/cards or views/0/sections/1/cards/2.');
  const path = parts.map((part) => (/^\d+$/.test(part) ? Number(part) : part));
  const index = typeof path.at(-1) === 'number' ? Number(path.pop()) : null;
  const owner = valueAt(dashboard.config, path.slice(0, -1));
  const before = index === null || change.insert ? null : valueAt(dashboard.config, [...path, index]);
  const after = change.config ?? null;

  if (!after === !change.delete) throw slip('Give either config or delete.');
  if (!isConfig(owner) || !(isConfig(before) || (before === null && after))) {
    throw slip(`The dashboard has no item at ${change.path}.`);
  }
  if (after && path.at(-1) === 'cards') {
    if (typeof after.type !== 'string') throw slip('A card needs a type.');
    if (owner.type === 'sections') throw slip('That view shows only sections. Add the card to one of them.');
  }
  return dashboardDraft(dashboard, path, index, { before, after });
}

/** A card is recognised by its content, so each step records how many just like it will stand beside it. */
function countTwins(drafts: StoredDraft[]): void {
  const lists = new Map<string, unknown[]>();
  for (const { step, siblings = [] } of drafts) {
    const key = JSON.stringify([step.target.dashboard, step.target.path]);
    const items = lists.get(key) ?? [...siblings];
    const at = items.findIndex((item) => isDeepStrictEqual(item, step.before));
    if (at >= 0) items.splice(at, 1);
    const count = (side: Config | null) => items.filter((item) => isDeepStrictEqual(item, side)).length;
    step.target.twins = { before: count(step.before), after: count(step.after) };
    lists.set(key, [...items, step.after ?? {}]);
  }
}

export const dashboardKind: StoredKind = {
  ...stored,
  store: 'dashboard',
  asked: asked(DashboardChange, async (change, sources) => [await draftDashboard(change, sources)]),
  arrange(drafts) {
    // The deepest goes first, before a neighbour's coming or going can move it.
    const arranged = drafts.toSorted((one, other) => other.address.length - one.address.length);
    countTwins(arranged);
    return arranged;
  },
  describe: (step, title, snapshot) => ({
    ...stored.describe(step, withVerb(title, verbOf(step.before, step.after)), snapshot),
    kind: 'dashboard',
    address: ['dashboard', step.target.dashboard, ...listed(step.target.path), step.target.index],
  }),
  turned(step) {
    const { before, after } = step.target.twins as Config;
    return { ...stored.turned(step), target: { ...step.target, twins: { before: after, after: before } } };
  },
  async overwrite(step, standing) {
    // A card that was added and then edited looks just like one that was removed.
    if (standing !== 'changed' && step.after) return undefined;
    const message = 'A card or view that was edited since cannot be recognised. Keep that edit, or change it by hand.';
    throw new Refusal(409, 'cannot_overwrite', message);
  },
};
