import * as z from 'zod';
import { defineTool } from '../../gate/tool.ts';
import type { Home, HomeSnapshot } from '../../link/home.ts';
import { isConfig, listed } from '../model/config.ts';
import { membersOf, nameOf } from '../model/entities.ts';
import { type Indexed, indexOf } from '../model/home-index.ts';
import { dashboardsOf, isAmong, type Sources } from '../model/items.ts';
import { idsOf, isCertain, type Reference, referencesOf } from '../model/references.ts';
import { look, type ReadTool } from '../read/tool.ts';
import { bounded, compact, Offset, pageOf } from '../results.ts';
import { inWords, missingAmong } from './missing.ts';

/** Whether references name `id`. A script is also used by calling it, and a device through its entities. */
function usesOf(id: string, { entities }: HomeSnapshot): (references: Reference[]) => boolean {
  const entries = [...entities.values()].filter(({ entity_id, device_id }) => entity_id === id || device_id === id);
  // Device triggers and actions name an entity by its id in the registry.
  const ids = new Set([id, ...entries.flatMap((entry) => [entry.entity_id, entry.id])]);
  const script = entries.find(({ platform }) => platform === 'script');
  const action = script ? `script.${script.unique_id}` : id;
  return (references) =>
    references.some((each) => (each.kind === 'action' ? each.id === action : each.kind !== 'name' && ids.has(each.id)));
}

async function viewsOf(home: Home) {
  const views = (await dashboardsOf(home)).flatMap(({ id, config }) =>
    listed(config?.views).flatMap((view, index) =>
      isConfig(view) ? { kind: 'dashboard', id: `${id}/${index}`, config: view } : [],
    ),
  );
  const named = await referencesOf(home, views);
  return views.map(({ kind, id, config }, at) => ({ kind, id, name: config.title, references: named[at] ?? [] }));
}

/** A mere mention is listed only if there is such an entity. */
async function usesIn(own: Indexed, index: Indexed[], home: Home, snapshot: HomeSnapshot) {
  const made = index.flatMap(({ references }) => references.filter(({ role }) => role === 'made'));
  const [missing = []] = await missingAmong(home, snapshot, [own.references, made]);
  const real = own.references.filter((each) => isCertain(each) || snapshot.states.has(each.id));
  const ids = (kind: Reference['kind']) => idsOf(real, kind);
  return compact({
    ...{ entities: ids('entity'), actions: ids('action'), devices: ids('device') },
    ...{ areas: ids('area'), floors: ids('floor'), labels: ids('label') },
    ...{ blueprints: ids('blueprint'), macros: ids('macros'), missing: inWords(missing) },
  });
}

/** What Home Assistant itself knows to use an entity, which adds groups, people and the insides of blueprints. */
async function relatedTo(home: Home, id: string, snapshot: HomeSnapshot) {
  if (!snapshot.states.has(id) || !home.works('search/related')) return [];
  const related = await home.command({ type: 'search/related', item_type: 'entity', item_id: id });
  return ['automation', 'script', 'scene', 'group', 'person'].flatMap((kind) =>
    (related[kind] ?? []).map((entity_id) => ({ kind, entity_id, name: nameOf(entity_id, snapshot) })),
  );
}

/** Where else an entity's id is written: in the settings of an integration, or in any other YAML. */
async function mentionsOf(home: Home, id: string, index: Indexed[], { entities }: HomeSnapshot) {
  const { entries, lines } = await home.operation('entity_mentions', { entity_ids: [id] });
  const isInItem = isAmong(index.flatMap(({ item }) => item ?? []));
  const macros = new Set(index.flatMap(({ kind, ref }) => (kind === 'macros' ? ref : [])));
  const helpers = new Set(index.map(({ kind, ref }) => kind === 'helper' && entities.get(ref)?.config_entry_id));
  return [
    ...entries
      .filter((each) => !helpers.has(each.id))
      .map(({ domain, title }) => ({ kind: 'settings', integration: domain, name: title })),
    ...lines
      .filter((each) => !isInItem(each) && !macros.has(each.file))
      .map(({ file, line }) => ({ kind: 'yaml', source: `${file}:${line}` })),
  ];
}

async function answerFor(sources: Sources, id: string, offset: number | undefined) {
  const { home } = sources;
  const snapshot = await home.snapshot();
  const [{ index, problems }, views, related] = await Promise.all([
    indexOf(sources, snapshot),
    viewsOf(home),
    relatedTo(home, id, snapshot),
  ]);
  const uses = usesOf(id, snapshot);
  const users = index.filter(({ references }) => uses(references));
  const seesAll = home.works('entity_mentions') && /^[a-z\d_]+\.[a-z\d_]+$/.test(id);
  const listedAlready = new Set([id, ...users.map(({ entity_id }) => entity_id)]);
  const usedBy = [
    ...users.map(({ kind, ref, entity_id, name, where }) => compact({ kind, id: ref, entity_id, name, source: where })),
    ...related.filter(({ entity_id }) => !listedAlready.has(entity_id)),
    ...views.flatMap(({ references, ...view }) => (uses(references) ? view : [])),
    ...(seesAll ? await mentionsOf(home, id, index, snapshot) : []),
  ];

  const own = index.find(({ ref, entity_id }) => ref === id || entity_id === id);
  const named = own && bounded(await usesIn(own, index, home, snapshot), 4000);
  const members = own?.item ? [] : bounded(membersOf(id, snapshot), 4000);
  const page = pageOf(usedBy, { offset, maxChars: 10_000 });
  const unseen = [
    'ids that a template works out from states',
    'Apps',
    ...(seesAll ? [] : ['settings of integrations', 'other YAML']),
  ];
  // An empty answer for a name or a misspelt id would read as "safe to delete".
  const { states, entities, devices, areas, floors, labels } = snapshot;
  const isKnown = own || usedBy.length || [states, entities, devices, areas, floors, labels].some((all) => all.has(id));
  const note = isKnown ? null : 'No entity, device or area has this id. If you mean one, find its id with home_search.';
  return compact({ used_by: page, uses: named, members, not_seen: unseen, problems, note });
}

export const referencesTool = (sources: Sources): ReadTool => ({
  uses: ['yaml_list', 'get_services', 'references'],
  tool: defineTool({
    name: 'home_references',
    group: 'home_read',
    description: 'What uses something, and what it uses.',
    gives:
      '{used_by:Page<{kind,id?,entity_id?,name?,source?,integration?}>,uses?:Record<string,string[]>,members?:string[],not_seen:string[],problems?:string[],note?}',
    input: z.strictObject({
      id: z.string().trim().min(1).describe('Of an entity, device, area, action or blueprint, even one that is gone'),
      offset: Offset,
    }),
    prepare: ({ id, offset }) => look(id, () => answerFor(sources, id, offset)),
  }),
});
