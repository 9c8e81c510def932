// What the model may ask of a dashboard, and the drafts that this stands for.
import * as z from 'zod';
import { type Config, isConfig, listed } from '../../model/config.ts';
import { nameOfView, type Path, valueAt } from '../../model/dashboard-parts.ts';
import { type Dashboard, dashboardsOf } from '../../model/items.ts';
import { type Sources, type StoredDraft, slip, verbOf } from '../drafts.ts';
import type { Place } from './dashboard-layout.ts';
import { isGenerated } from './dashboard-whole.ts';
import { Name, Settings } from './fields.ts';

export const DashboardChange = z
  .strictObject({
    kind: z.literal('dashboard'),
    dashboard: Name.optional().describe('url_path, with a hyphen if it is new (ground-floor). Omit for the default'),
    path: z
      .string()
      .trim()
      .max(200)
      .describe(
        '"" for the whole dashboard, a list to add to (views, views/0/cards, views/0/sections/1/cards) or an item (views/0/cards/2)',
      ),
    config: Settings.optional().describe('The whole view, section, card or badge. With path "": {views: [...]}'),
    insert: z.literal(true).optional().describe('Add before the item, instead of replacing it'),
    delete: z.literal(true).optional().describe('Delete the item, or with path "" the dashboard'),
    move_to: Name.optional().describe(
      'Move the item to the end of this list, or before this item. Both paths are as the dashboard is now',
    ),
    title: Name.optional().describe('With path "": its name in the sidebar'),
    icon: Name.nullable().optional().describe('With path "": such as mdi:cellphone'),
    show_in_sidebar: z.boolean().optional().describe('With path "". A new dashboard is shown'),
    require_admin: z.boolean().optional().describe('With path "": only administrators see it'),
  })
  .describe(
    'Whole dashboards, views and cards. With path "", config creates or replaces a dashboard, or takes over a generated one; settings that are left out stay. ' +
      'home_config lists the installed types under kind card_type. For a phone, use a view of type sections, with a section of tile cards for each area. ' +
      'JavaScript in a card is refused. Keep a card that holds a mask exactly as you read it. Change a dashboard in YAML with kind file',
  );
type DashboardChange = z.infer<typeof DashboardChange>;

export type DashboardDraft = StoredDraft & {
  dashboard: Dashboard;
  /** Where its item moves. */
  to?: Place;
  /** Set when it is about the whole dashboard: the settings that change, or null to delete it. */
  settings?: Config | null;
};

const PATH = /^views(?:\/\d+\/(?:sections|cards|badges))*(?:\/\d+)?$/;
const URL_PATH = /^[a-z\d_]+(?:-[a-z\d_]+)+$/;

const partOf = (path: Path) => String(path.at(-1)).slice(0, -1);

/** An edit to the list at `path`. With no `index` it adds at the end. */
export function dashboardDraft(
  dashboard: Dashboard,
  path: Path,
  index: number | null,
  { before, after }: Record<'before' | 'after', Config | null>,
): DashboardDraft {
  const { id, name, config } = dashboard;
  const view = path.length > 1 ? (valueAt(config, path.slice(0, 2)) as Config) : undefined;
  const where = view ? `“${nameOfView(view, Number(path[1]))}” of ` : '';
  const target = {
    ...{ dashboard: id, path, index },
    view: view ? [view.path ?? null, view.title ?? null] : null,
    ...(valueAt(config, path) === undefined && { is_new_list: true }),
  };
  return {
    dashboard,
    address: ['dashboard', id, ...path, before ? index : Symbol('new')],
    title: `${verbOf(before, after)} a ${partOf(path)} in ${where}the dashboard “${name}”`,
    step: { store: 'dashboard', target, before, after },
    siblings: listed(valueAt(config, path)),
  };
}

function placeOf(text: string, { config }: Dashboard): Place {
  const parts = text.split(/\W+/).filter(Boolean);
  if (!PATH.test(parts.join('/'))) {
    throw slip(
      'A path must be like views, views/0/cards or views/0/sections/1/cards/2, or "" for the whole dashboard.',
    );
  }
  const path = parts.map((part) => (/^\d+$/.test(part) ? Number(part) : part));
  const index = typeof path.at(-1) === 'number' ? Number(path.pop()) : null;
  if (!isConfig(valueAt(config, path.slice(0, -1)))) throw slip(`The dashboard has no item at ${text}.`);
  return { path, index };
}

function requireShownIn(path: Path, { config }: Dashboard): void {
  const owner = valueAt(config, path.slice(0, -1)) as Config;
  if (owner.strategy) throw slip('Home Assistant generates that part, and would not show this. Replace it as a whole.');
  if (path.at(-1) === 'cards' && owner.type === 'sections') {
    throw slip('That view shows only sections. Add the card to one of them.');
  }
}

function moveDraft(change: DashboardChange, destination: string, dashboard: Dashboard): DashboardDraft {
  if (change.config || change.delete || change.insert) throw slip('Give move_to without config, insert or delete.');
  const [{ path, index }, to] = [placeOf(change.path, dashboard), placeOf(destination, dashboard)];
  if (index === null || valueAt(dashboard.config, [...path, index]) === undefined) {
    throw slip(`The dashboard has no item at ${change.path}.`);
  }
  if (to.path.at(-1) !== path.at(-1)) throw slip(`A ${partOf(path)} can move only to a list of ${path.at(-1)}.`);
  requireShownIn(to.path, dashboard);
  const isAtEnd = to.index === null || to.index >= listed(valueAt(dashboard.config, to.path)).length;
  return {
    ...dashboardDraft(dashboard, path, index, { before: null, after: null }),
    // The same batch may edit what it moves, but not move it twice.
    address: ['dashboard', dashboard.id, [...path, index].join('/')],
    title: `Move a ${partOf(path)} in the dashboard “${dashboard.name}”`,
    to: isAtEnd ? { ...to, index: null } : to,
  };
}

function partDraft(change: DashboardChange, dashboard: Dashboard): DashboardDraft {
  const { path, index } = placeOf(change.path, dashboard);
  const before = index === null || change.insert ? null : valueAt(dashboard.config, [...path, index]);
  const after = change.config ?? null;
  if (!after === !change.delete) throw slip('Give either config, delete or move_to.');
  if (!(isConfig(before) || (before === null && after))) throw slip(`The dashboard has no item at ${change.path}.`);
  if (after && path.at(-1) === 'cards' && typeof after.type !== 'string') throw slip('A card needs a type.');
  if (after && !before) requireShownIn(path, dashboard);
  return dashboardDraft(dashboard, path, index, { before, after });
}

function newcomer(id: string): Dashboard {
  if (id === 'home') throw slip('That page is built in. To take over the default dashboard, leave out dashboard.');
  const words = id.toLowerCase().match(/[a-z\d]+/g) ?? ['my'];
  if (!URL_PATH.test(id)) {
    const example = [...words, ...(words.length > 1 ? [] : ['dashboard'])].join('-');
    throw slip(`A new dashboard's url_path needs small letters and a hyphen, such as ${example}.`);
  }
  const name = words.join(' ').replace(/^./, (letter) => letter.toUpperCase());
  return { id, name, mode: 'storage', config: null, entry: undefined };
}

function wholeDraft(change: DashboardChange, given: Config, dashboard: Dashboard): DashboardDraft {
  const { config = null } = change;
  const isSet = Object.keys(given).length > 0;
  if (change.insert || change.move_to) throw slip('insert and move_to need the path of an item.');
  if (change.delete ? config || isSet : !config && !(isSet && dashboard.entry)) {
    throw slip('Give either config or delete. A dashboard that exists also takes settings alone.');
  }
  if (config && !Array.isArray(config.views) && !isConfig(config.strategy)) {
    throw slip('The config of a whole dashboard needs a list of views, as in {views: [{title, cards: [...]}]}.');
  }
  const title = typeof config?.title === 'string' && config.title.trim() ? config.title : dashboard.name;
  return {
    dashboard,
    address: ['dashboard', dashboard.id, ...(config || change.delete ? [] : ['settings'])],
    title: '',
    step: { store: 'dashboard', target: { dashboard: dashboard.id }, before: null, after: config },
    settings: change.delete ? null : { ...(!dashboard.entry && { title }), ...given },
  };
}

function inYaml({ entry }: Dashboard): Error {
  const path = JSON.stringify(entry?.filename);
  return slip(
    `That dashboard is written in YAML. Read it with home_config {kind: "file", id: ${path}}, and propose {kind: "file", path: ${path}, replace: [{old, new}]}.`,
  );
}

export async function draftDashboard(change: DashboardChange, { home }: Sources): Promise<DashboardDraft> {
  const { dashboard: id = 'lovelace', title, icon, show_in_sidebar, require_admin } = change;
  const settings = Object.fromEntries(
    Object.entries({ title, icon, show_in_sidebar, require_admin }).filter(([, value]) => value !== undefined),
  );
  const all = await dashboardsOf(home);
  const isWhole = change.path === '';
  const dashboard = all.find((each) => each.id === id) ?? (isWhole && change.config && newcomer(id));
  if (!dashboard) {
    const others = all.map((each) => each.id).join(', ');
    throw slip(`There is no dashboard ${id}, only ${others}. To make it, give path "" and all of its views in config.`);
  }
  if (dashboard.mode !== 'storage') throw inYaml(dashboard);
  if (isWhole) return wholeDraft(change, settings, dashboard);
  if (Object.keys(settings).length > 0) throw slip(`Give ${Object.keys(settings).join(' and ')} only with path "".`);
  if (isGenerated(dashboard.config)) {
    throw slip(
      'Home Assistant generates that dashboard in the browser, so its cards cannot be read or edited. Either make a new dashboard, or take this one over with path "" and all of its views in config, which replaces what it shows now.',
    );
  }
  return change.move_to ? moveDraft(change, change.move_to, dashboard) : partDraft(change, dashboard);
}
