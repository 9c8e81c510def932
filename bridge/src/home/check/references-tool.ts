import * as z from 'zod';
import { defineTool } from '../../gate/tool.ts';
import type { Home, HomeSnapshot } from '../../link/home.ts';
import { type Config, isConfig, listed } from '../model/config.ts';
import { membersOf, nameOf } from '../model/entities.ts';
import { allItems, dashboardsOf, type Item, isAmong, type Sources, whereIs } from '../model/items.ts';
import { referencesIn } from '../model/references.ts';
import { look, type ReadTool } from '../read/tool.ts';
import { bounded, compact, Offset, pageOf } from '../results.ts';
import { missingIn } from './missing.ts';

/** Whether a configuration names `id`. A script is also used by calling it, and a device through its entities. */
function usesOf(id: string, { entities }: HomeSnapshot): (config: Config) => boolean {
  const entry = entities.get(id);
  const ofDevice = [...entities.values()].filter(({ device_id }) => device_id === id);
  const ids = new Set([id, ...ofDevice.map(({ entity_id }) => entity_id)]);
  if (entry?.platform === 'script') ids.add(`script.${entry.unique_id}`);
  return (config) =>
    Object.values(referencesIn(config)).some((named) => named.some((each: string) => ids.has(each))) ||
    (isConfig(config.use_blueprint) && config.use_blueprint.path === id) ||
    // Device triggers and actions name an entity by its id in the registry.
    (!!entry && JSON.stringify(config).includes(`"${entry.id}"`));
}

/** What Home Assistant itself knows to use an entity, which adds groups, people and the insides of blueprints. */
async function relatedTo(home: Home, id: string, snapshot: HomeSnapshot) {
  if (!snapshot.states.has(id) || !home.works('search/related')) return [];
  const related = await home.command({ type: 'search/related', item_type: 'entity', item_id: id });
  return ['automation', 'script', 'scene', 'group', 'person'].flatMap((kind) =>
    (related[kind] ?? []).map((entity_id) => ({ kind, entity_id, name: nameOf(entity_id, snapshot) })),
  );
}

/** Where else an entity's id is written: in the settings of a helper or an integration, or in any other YAML. */
async function mentionsOf(home: Home, id: string, items: Item[]) {
  const { entries, lines } = await home.operation('entity_mentions', { entity_ids: [id] });
  const isListed = isAmong(items);
  return [
    ...entries.map(({ domain, title }) => ({ kind: 'settings', integration: domain, name: title })),
    ...lines.filter((each) => !isListed(each)).map(({ file, line }) => ({ kind: 'yaml', source: `${file}:${line}` })),
  ];
}

async function referencesOf(sources: Sources, id: string, offset: number | undefined) {
  const { home } = sources;
  const snapshot = await home.snapshot();
  const [{ items, problems }, dashboards, related] = await Promise.all([
    allItems(sources, snapshot),
    dashboardsOf(home),
    relatedTo(home, id, snapshot),
  ]);
  const uses = usesOf(id, snapshot);
  const written = items.filter(({ config }) => uses(config));
  const seesAll = home.works('entity_mentions') && /^[a-z\d_]+\.[a-z\d_]+$/.test(id);
  const mentions = seesAll ? await mentionsOf(home, id, written) : [];
  const usedBy = [
    ...written.map((item) =>
      compact({ kind: item.kind, id: item.ref, entity_id: item.entity_id, name: item.name, source: whereIs(item) }),
    ),
    ...related.filter(({ entity_id }) => entity_id !== id && !written.some((item) => item.entity_id === entity_id)),
    ...dashboards.flatMap((dashboard) =>
      listed(dashboard.config?.views).flatMap((view, index) =>
        isConfig(view) && uses(view) ? { kind: 'dashboard', id: `${dashboard.id}/${index}`, name: view.title } : [],
      ),
    ),
    ...mentions,
  ];

  const own = items.find(({ ref, entity_id }) => ref === id || entity_id === id)?.config;
  const [missing] = own ? await missingIn(home, snapshot, [own]) : [];
  const named = own && bounded(compact({ ...referencesIn(own), missing }), 4000);
  const members = own ? [] : bounded(membersOf(id, snapshot), 4000);
  const page = pageOf(usedBy, { offset, maxChars: 10_000 });
  const unseen = ['ids that a template computes', 'Apps', ...(seesAll ? [] : ['settings of helpers', 'other YAML'])];
  return compact({ used_by: page, uses: named, members, not_seen: unseen, problems });
}

export const referencesTool = (sources: Sources): ReadTool => ({
  uses: ['yaml_list', 'get_services'],
  tool: defineTool({
    name: 'home_references',
    group: 'home_read',
    description:
      'What uses an entity, device, action or blueprint, even one that is gone. For an automation, script or scene, also what it uses, and what of that is missing.',
    input: z.strictObject({ id: z.string().trim().min(1), offset: Offset }),
    prepare: ({ id, offset }) => look(id, () => referencesOf(sources, id, offset)),
  }),
});
