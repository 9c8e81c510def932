import { isDeepStrictEqual } from 'node:util';
import { type Config, isConfig, listed } from '../model/config.ts';
import { type Dashboard, dashboardsOf } from '../model/items.ts';
import { type Sources, type StoredDraft, slip, verbOf } from './drafts.ts';
import type { DashboardChange } from './input.ts';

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

export async function draftDashboard(change: DashboardChange, sources: Sources): Promise<StoredDraft> {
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
export function countTwins(drafts: StoredDraft[]): void {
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
