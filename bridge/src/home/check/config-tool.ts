import * as z from 'zod';
import { Refusal } from '../../contract/refusal.ts';
import { defineTool } from '../../gate/tool.ts';
import type { HomeSnapshot } from '../../link/home.ts';
import { type Config, domainOf, isConfig } from '../model/config.ts';
import { DIALOG_HELPERS, settingsOf } from '../model/dialog-helpers.ts';
import { indexOf } from '../model/home-index.ts';
import { HELPER_KINDS, type Item, itemsIn, type Sources, whereIs, YAML_KINDS, type YamlKind } from '../model/items.ts';
import { referencesOf } from '../model/references.ts';
import { look, type ReadTool } from '../read/tool.ts';
import { matcher } from '../read/words.ts';
import { bounded, compact, MAX_RESULT_CHARS, Offset, pageOf, withLocalTimes } from '../results.ts';
import { blueprintEntries } from './blueprint-entries.ts';
import { cardTypeEntries, dashboardEntries } from './cards/listing.ts';
import { configFiles } from './config-files.ts';
import { inWords, missingAmong } from './missing.ts';

/** One thing to list: the row that stands for it, and the whole of it. */
interface Entry {
  row: Config;
  whole(offset: number): unknown;
}

interface Listing {
  entries: Entry[];
  problems?: string[];
}

function stateFacts(id: string | undefined, { states }: HomeSnapshot) {
  const state = states.get(id ?? '');
  return { entity_id: id, state: state?.state, last_triggered: state?.attributes.last_triggered };
}

/** Long text comes in pages too, so that a model can always read the whole of what it is about to rewrite. */
function textPage(text: string, offset: number) {
  const end = offset + MAX_RESULT_CHARS * 0.75;
  const cut = end < text.length ? `Only part of the YAML. Repeat with offset ${end} for the rest.` : undefined;
  return compact({ yaml: text.slice(offset, end), cut });
}

/** What an item names and Home Assistant lacks. The rest of the home is read only then, since it may make that. */
async function missingFrom(item: Item, sources: Sources, snapshot: HomeSnapshot): Promise<string[]> {
  const { home } = sources;
  if (!home.works('references', 'get_services', 'extract_from_target')) return [];
  const [own = []] = await referencesOf(home, [item]);
  if (!(await missingAmong(home, snapshot, [own]))[0]?.length) return [];
  const { index } = await indexOf(sources, snapshot);
  const made = index.flatMap(({ references }) => references.filter(({ role }) => role === 'made'));
  return inWords((await missingAmong(home, snapshot, [own, made]))[0] ?? []);
}

function sourceEntry(item: Item, sources: Sources, snapshot: HomeSnapshot): Entry {
  const row = { id: item.ref, name: item.name, ...stateFacts(item.entity_id, snapshot), source: whereIs(item) };
  const whole = async (offset: number) =>
    compact({ missing: await missingFrom(item, sources, snapshot), ...textPage(item.text, offset) });
  return { row, whole };
}

async function yamlListing(sources: Sources, kind: YamlKind, snapshot: HomeSnapshot): Promise<Listing> {
  const { home, files } = sources;
  const { items, problems } = await files.listing(kind);
  const written = itemsIn(items, snapshot);
  const found = new Set(written.map(({ entity_id }) => entity_id));
  // Such as a scene from a Hue bridge, or an automation whose file has been edited but not reloaded.
  const others = [...snapshot.states.values()]
    .filter(({ entity_id }) => domainOf(entity_id) === kind && !found.has(entity_id))
    .map(({ entity_id, attributes }) => ({
      row: { name: attributes.friendly_name, ...stateFacts(entity_id, snapshot), source: 'not in a readable file' },
      whole: async () =>
        kind === 'scene' || kind === 'template'
          ? { attributes }
          : bounded(await home.command({ type: `${kind}/config`, entity_id })),
    }));
  return { entries: [...written.map((item) => sourceEntry(item, sources, snapshot)), ...others], problems };
}

const isHelper = (id: string, { entities }: HomeSnapshot) =>
  HELPER_KINDS.some((domain) => domain === domainOf(id)) || DIALOG_HELPERS.has(entities.get(id)?.platform ?? '');

function helperEntries({ home, files }: Sources, snapshot: HomeSnapshot): Entry[] {
  return [...snapshot.states.values()]
    .filter(({ entity_id }) => isHelper(entity_id, snapshot))
    .map(({ entity_id, state, attributes }) => {
      const entry = snapshot.entities.get(entity_id);
      const domain = HELPER_KINDS.find((each) => each === domainOf(entity_id));
      const id = domain && entry?.unique_id;
      async function whole(offset: number) {
        if (!domain) {
          const config = await settingsOf(home, entity_id, snapshot);
          return bounded(config ? { config } : { attributes });
        }
        const written = (await files.list(domain)).find(({ ref }) => ref === id);
        if (written) return { source: whereIs(written), ...textPage(written.text, offset) };
        const stored = await home.command({ type: `${domain}/list` });
        return { config: bounded(stored.find((each) => each.id === id)) };
      }
      return { row: { id, entity_id, name: attributes.friendly_name, type: entry?.platform, state }, whole };
    });
}

const Kind = z.enum([...YAML_KINDS, 'helper', 'blueprint', 'dashboard', 'card_type']);

async function listingOf(sources: Sources, kind: z.infer<typeof Kind>): Promise<Listing> {
  if (kind === 'blueprint') return { entries: await blueprintEntries(sources) };
  if (kind === 'dashboard') return { entries: await dashboardEntries(sources.home) };
  if (kind === 'card_type') return { entries: await cardTypeEntries(sources.home) };
  const snapshot = await sources.home.snapshot();
  if (kind === 'helper') return { entries: helperEntries(sources, snapshot) };
  return yamlListing(sources, kind, snapshot);
}

function kindOf(id: string | undefined, snapshot: HomeSnapshot) {
  const own = id && snapshot.states.has(id) && YAML_KINDS.find((kind) => kind === domainOf(id));
  if (own) return own;
  const entry = snapshot.entities.get(id ?? '');
  if (entry?.platform === 'template' && !entry.config_entry_id) return 'template';
  if (id && snapshot.states.has(id) && isHelper(id, snapshot)) return 'helper';
  const message = entry
    ? `${id} comes from the integration ${entry.platform}. Use home_states, or look for YAML with kind "file".`
    : `Give kind (${Kind.options.join(', ')} or file), or the entity id of an automation, script, scene or helper. A group or sensor in YAML is in a file.`;
  throw new Refusal(400, 'invalid_arguments', message);
}

export const configTool = (sources: Sources): ReadTool => ({
  uses: [],
  tool: defineTool({
    name: 'home_config',
    group: 'home_read',
    description:
      "List what configures the home, or get one: its YAML, a blueprint's inputs and users, a dashboard's views, a view's cards.",
    gives:
      'Page<{id?,name?,entity_id?,[byKind:string]:unknown}>&{problems?:string[]}|{id?,source?,yaml?,text?,config?:object,missing?:string[],cut?,[byKind:string]:unknown}',
    input: z.strictObject({
      kind: z
        .enum([...Kind.options, 'file'])
        .optional()
        .describe('Optional with an entity id, unless of a YAML group or sensor'),
      id: z.string().optional().describe('Id, entity id or path. Omit to list'),
      query: z
        .string()
        .optional()
        .describe('Words in the rows of a list (of files: their paths), or with id in the lines of that file'),
      offset: Offset,
    }),
    prepare: ({ kind: given, id, query, offset = 0 }) =>
      look(id ?? given ?? '', async () => {
        const kind = given ?? kindOf(id, await sources.home.snapshot());
        if (kind === 'file') return configFiles(sources.home, id, query, offset);
        const { entries, problems } = await listingOf(sources, kind);
        const local = <Value>(value: Value) => withLocalTimes(value, sources.home.status.time_zone);
        if (id === undefined) {
          const matches = matcher(query ?? '');
          const rows = entries.map(({ row }) => row).filter((row) => !query || matches(Object.values(row).join(' ')));
          return { ...pageOf(rows, { offset, show: (row) => local(compact(row)) }), ...compact({ problems }) };
        }
        const entry = entries.find(({ row }) => row.id === id || row.entity_id === id);
        if (!entry) throw new Refusal(404, 'not_found', `There is no ${kind} ${id}. List them by leaving out id.`);
        const whole = await entry.whole(offset);
        return { ...local(compact(entry.row)), ...(isConfig(whole) ? whole : { config: whole }) };
      }),
  }),
});
