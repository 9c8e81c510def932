import { isDeepStrictEqual } from 'node:util';
import { Refusal } from '../../../contract/refusal.ts';
import { type Config, isConfig, listed } from '../insight/config.ts';
import { type Sources, type StoredDraft, slip, verbOf } from './drafts.ts';
import type { DashboardChange } from './input.ts';

type Path = (string | number)[];
const PATH = /^views(?:\/\d+\/(?:sections|cards|badges))*(?:\/\d+)?$/;

export interface Dashboard {
  /** Null for the default one. */
  urlPath: string | null;
  title: string;
  /** False when it is written in YAML. */
  stored: boolean;
  /** Null while Home Assistant generates it. */
  config: Config | null;
}

export async function dashboardsOf({ home }: Sources, only?: string | null): Promise<Dashboard[]> {
  const entries = await home.command<{ url_path: string | null; title: string; mode: string }[]>({
    type: 'lovelace/dashboards/list',
  });
  // The default dashboard is listed under this name once it has been saved, or else not at all.
  const fallback = entries.some(({ url_path }) => url_path === 'lovelace') ? 'lovelace' : null;
  if (!fallback) entries.push({ url_path: null, title: 'Overview', mode: 'storage' });
  const wanted = only === null || only === 'lovelace' ? fallback : only;
  const chosen = entries.filter(({ url_path }) => wanted === undefined || url_path === wanted);
  return Promise.all(
    chosen.map(async ({ url_path: urlPath, title, mode }) => {
      const config = await home.command<Config>({ type: 'lovelace/config', url_path: urlPath }).catch((error) => {
        if (error instanceof Refusal && (error.code === 'config_not_found' || mode !== 'storage')) return null;
        throw error;
      });
      return { urlPath, title, stored: mode === 'storage', config: config?.strategy ? null : config };
    }),
  );
}

export const valueAt = (config: unknown, path: Path): unknown =>
  path.reduce((value, key) => (value as Record<string | number, unknown> | undefined)?.[key], config);

/** An edit to the list at `path`. With no `index` it adds at the end. */
export function dashboardDraft(
  { urlPath, title, config }: Dashboard,
  path: Path,
  index: number | null,
  { before, after }: Record<'before' | 'after', Config | null>,
): StoredDraft {
  const view = path.length > 1 ? (valueAt(config, path.slice(0, 2)) as Config) : undefined;
  const what = String(path.at(-1)).slice(0, -1);
  const where = view ? `“${view.title ?? view.path ?? Number(path[1]) + 1}” of ` : '';
  const target = { dashboard: urlPath, path, index, view: view ? [view.path ?? null, view.title ?? null] : null };
  return {
    address: ['dashboard', urlPath, ...path, before ? index : Symbol('new')],
    title: `${verbOf(before, after)} a ${what} in ${where}the dashboard “${title}”`,
    step: { store: 'dashboard', target, before, after },
    siblings: listed(valueAt(config, path)),
  };
}

export async function draftDashboard(change: DashboardChange, sources: Sources): Promise<StoredDraft> {
  const [dashboard] = await dashboardsOf(sources, change.dashboard ?? null);
  if (!dashboard) throw slip(`There is no dashboard ${change.dashboard}.`);
  if (!dashboard.stored) throw slip('That dashboard is written in YAML, which Codex cannot change.');
  if (!dashboard.config) {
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
