// Dashboards and the types of card, as `home_config` gives them.
import type { Home } from '../../../link/home.ts';
import { type Config, isConfig, listed } from '../../model/config.ts';
import { viewsOf } from '../../model/dashboard-parts.ts';
import { type Dashboard, dashboardsOf } from '../../model/items.ts';
import { bounded, compact, pageOf } from '../../results.ts';

/** A view's sections and cards, each at the path by which a proposal addresses it. */
function partsOf({ cards, sections }: Config, path: string): Config[] {
  return [
    ...listed(cards).map((card, index) => ({ path: `${path}/cards/${index}`, card })),
    ...listed(sections).flatMap((section, index) => {
      if (!isConfig(section)) return [];
      const { cards: _, ...settings } = section;
      return [
        { path: `${path}/sections/${index}`, section: settings },
        ...partsOf(section, `${path}/sections/${index}`),
      ];
    }),
  ];
}

function noteOn({ mode, config }: Dashboard): string | undefined {
  if (mode !== 'storage') return config ? 'Change it with kind file.' : 'Its file is missing or has a mistake.';
  if (config && !config.strategy) return undefined;
  return 'Home Assistant generates it in the browser, so its cards cannot be read. Taking it over replaces them all.';
}

export async function dashboardEntries(home: Home) {
  return (await dashboardsOf(home)).flatMap((dashboard) => {
    const { id, name, mode, config, entry } = dashboard;
    const views = viewsOf(config);
    const outline = views.map((view, index) => ({ id: `${id}/${index}`, name: view.title, path: view.path }));
    const ofViews = views.map((view, index) => {
      const { cards, sections, ...rest } = view;
      const parts = partsOf(view, `views/${index}`);
      const whole = (offset: number) => ({
        view: bounded(rest, 3000),
        parts: pageOf(parts, { offset, maxChars: 13_000 }),
      });
      return { row: { ...outline[index], cards: parts.filter(({ card }) => card).length }, whole };
    });
    const { views: _, ...others } = config ?? {};
    const { icon, show_in_sidebar, require_admin, filename: file } = entry ?? {};
    const whole = () => ({
      ...compact({ icon, show_in_sidebar, require_admin }),
      ...(Object.keys(others).length > 0 && { config_besides_views: bounded(others, 8000) }),
      views: bounded(outline),
    });
    return [{ row: { id, name, mode, file, note: noteOn(dashboard) }, whole }, ...ofViews];
  });
}

const RESOURCE_NOTES = {
  read: 'A minified file may define more than is listed. A proposal is checked against all of it.',
  missing: 'Its file does not exist.',
  unread: 'It is not fetched, so what it defines is unknown.',
};

export async function cardTypeEntries(home: Home) {
  const { built_in, resources } = await home.operation('card_types', { names: [] });
  const rows = [
    ...Object.entries(built_in).map(([id, types]) => ({ id, types })),
    ...resources.map(({ url, status, defines }) => ({
      id: url,
      types: defines.slice(0, 200).map((name) => `custom:${name}`),
      note: RESOURCE_NOTES[status],
    })),
  ];
  return rows.map((row) => ({ row, whole: () => ({}) }));
}
