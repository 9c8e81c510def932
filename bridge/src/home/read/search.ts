import * as z from 'zod';
import { Refusal } from '../../contract/refusal.ts';
import { defineTool } from '../../gate/tool.ts';
import type { Home } from '../../link/home.ts';
import type { HomeSnapshot } from '../../link/home-snapshot.ts';
import { someOf } from '../model/config.ts';
import { compact, localTime, Offset, pageOf, withLocalTimes } from '../results.ts';
import { described, deviceName, entityListing, KINDS, type Listing, listingsOf } from './directory.ts';
import { Ids, look, type ReadTool } from './tool.ts';
import { fold, wordsOf } from './words.ts';

const Named = z.string().optional().describe('Name or id');
const Search = z.strictObject({
  query: z.string().max(200).optional().describe('Words in ids, names, areas or integrations'),
  kind: z.enum(KINDS).optional().describe('Default: entity'),
  domain: z.string().optional().describe('As light'),
  device_class: z.string().optional().describe('As battery'),
  state: z.string().optional().describe('As on'),
  device: Named,
  area: Named,
  floor: Named,
  label: Named,
  category: Named,
  only: z
    .enum(['orphaned', 'hidden', 'exposed_to_assist', 'exposed_to_alexa', 'exposed_to_google'])
    .optional()
    .describe('Such entities'),
  offset: Offset,
});
type Search = z.infer<typeof Search>;

/** A misspelt filter is refused, since an empty result would pass for "there is none". */
function idsNamed(home: HomeSnapshot, kind: (typeof KINDS)[number], given: string | undefined) {
  if (!given) return undefined;
  const wanted = fold(given);
  const found = listingsOf(home, kind).filter(({ id, name, aliases = [] }) =>
    [id, name, ...aliases].some((each) => each && fold(each) === wanted),
  );
  if (found.length) return new Set<unknown>(found.map(({ id }) => id));
  throw new Refusal(404, `unknown_${kind}`, `There is no ${kind} called ${given}. Search with kind "${kind}".`);
}

function filterOf(home: HomeSnapshot, search: Search): (listing: Listing) => boolean {
  const [devices, areas, floors, labels, categories] = (['device', 'area', 'floor', 'label', 'category'] as const).map(
    (kind) => idsNamed(home, kind, search[kind]),
  );
  return (listing) =>
    (!search.domain || listing.domain === search.domain) &&
    (!search.device_class || listing.deviceClass === search.device_class) &&
    (!search.state || listing.state === search.state) &&
    (!devices || devices.has(listing.deviceId ?? listing.id)) &&
    (!areas || areas.has(listing.areaId ?? listing.id)) &&
    (!floors || floors.has(listing.floorId ?? listing.id)) &&
    (!labels || !!listing.labels?.some((label) => labels.has(label))) &&
    (!categories || !!listing.categories?.some((category) => categories.has(category))) &&
    (search.only !== 'hidden' || listing.settings?.hidden === true);
}

const searchable = new WeakMap<Listing, Record<'name' | 'own' | 'all', string>>();

function textsOf(home: HomeSnapshot, listing: Listing) {
  let texts = searchable.get(listing);
  if (!texts) {
    const { id, name, aliases = [], deviceClass, deviceId, areaId, floorId, more = {} } = listing;
    const places = [home.areas.get(areaId ?? ''), home.floors.get(floorId ?? '')];
    const around = [
      deviceName(home, deviceId),
      ...places.flatMap((place) => (place ? [place.name, ...place.aliases] : [])),
    ];
    const own = ` ${fold([id, name, ...aliases].join(' '))} `;
    texts = { name: fold(name), own, all: own + fold([deviceClass, ...around, ...Object.values(more)].join(' ')) };
    searchable.set(listing, texts);
  }
  return texts;
}

function holdingMost(home: HomeSnapshot, listings: Listing[], words: string[]) {
  let most = 1;
  let best: Listing[] = [];
  for (const listing of listings) {
    const { all } = textsOf(home, listing);
    let held = 0;
    for (const word of words) if (all.includes(word)) held++;
    if (held > most) [most, best] = [held, []];
    if (held === most) best.push(listing);
  }
  return { best, partial: most < words.length };
}

/** The listings that hold the most words of the query. An exact id or name comes first, then whole words of its own. */
function ranked(home: HomeSnapshot, listings: Listing[], query: string) {
  const words = wordsOf(query);
  const phrase = fold(query);
  const count = (isHeld: (word: string) => boolean) => words.filter(isHeld).length;
  const { best, partial } = holdingMost(home, listings, words);
  const scored = best.map((listing) => {
    const { name, own } = textsOf(home, listing);
    const exact = listing.id === query ? 200 : Number(name === phrase) * 100 + Number(name.includes(phrase));
    const fit = count((word) => own.includes(` ${word}`)) + count((word) => own.includes(` ${word} `));
    const isOfKind = words.some((word) => word === listing.domain || word === listing.deviceClass);
    return { listing, rank: exact + fit + Number(isOfKind) - Number(listing.state === 'disabled') * 50 };
  });
  return { found: scored.sort((a, b) => b.rank - a.rank).map(({ listing }) => listing), partial };
}

/** Many homes have a "Kitchen sensor" that nobody has put in the kitchen. */
function namesakesNote(home: HomeSnapshot, { area, ...rest }: Search): string | undefined {
  if (!area || (rest.kind ?? 'entity') !== 'entity') return undefined;
  const fits = filterOf(home, rest);
  const ids = listingsOf(home, 'entity')
    .filter((each) => !each.areaId && fits(each) && textsOf(home, each).own.includes(fold(area)))
    .map(({ id }) => id);
  return ids.length > 0 ? `In no area, but named like this one: ${someOf(ids, 10)}.` : undefined;
}

/** `among` narrows it to these ids. */
export function search(home: HomeSnapshot, given: Search, among?: Set<string>) {
  const query = given.query?.trim() ?? '';
  const fits = filterOf(home, given);
  const listings = listingsOf(home, given.kind ?? 'entity').filter(
    (each) => fits(each) && (!among || among.has(each.id)),
  );
  const { found, partial } = query ? ranked(home, listings, query) : { found: listings, partial: false };
  const note =
    partial && found.length > 0 ? 'Nothing matches every word. These match the most.' : namesakesNote(home, given);
  return {
    ...(note && { note }),
    ...pageOf(found, { offset: given.offset, limit: 50, show: (listing) => described(home, listing) }),
  };
}

async function searchHome(home: Home, given: Search) {
  const { only } = given;
  const among = only && only !== 'hidden' ? new Set((await home.operation('registry_facts', {}))[only]) : undefined;
  return search(await home.snapshot(), given, among);
}

function details(home: HomeSnapshot, id: string, timeZone: string, facts: Record<string, string[]>) {
  const state = home.states.get(id);
  if (!state && !home.entities.has(id)) return { id, error: 'There is no such entity.' };
  const listing = entityListing(home, id);
  const { friendly_name, unit_of_measurement, device_class, ...attributes } = state?.attributes ?? {};
  const holding = Object.fromEntries(
    Object.entries(facts).flatMap(([fact, ids]) => (ids.includes(id) ? [[fact, true]] : [])),
  );
  const more = compact({ device_id: listing.deviceId, ...holding, last_changed: state?.last_changed, attributes });
  return withLocalTimes({ ...described(home, listing), ...more }, timeZone);
}

export async function readStates(home: Home, ids: string[], offset?: number) {
  const snapshot = await home.snapshot();
  const zone = home.status.time_zone;
  const entity_ids = ids.filter((id) => snapshot.states.has(id) || snapshot.entities.has(id));
  const facts = home.works('registry_facts') ? await home.operation('registry_facts', { entity_ids }) : {};
  return {
    now: localTime(Date.now(), zone),
    ...pageOf(ids, { offset, show: (id) => details(snapshot, id, zone, facts) }),
  };
}

export const searchTools = (home: Home): ReadTool[] => [
  {
    uses: [],
    tool: defineTool({
      name: 'home_search',
      group: 'home_read',
      description: 'Find things in the home, with their states. All filters must match.',
      gives:
        'Page<{id,name,state?,unit?,class?,integration?,device?,area?,floor?,labels?:string[],aliases?:string[],[more:string]:unknown}>&{note?}',
      input: Search,
      prepare: (given) => look(given.query ?? given.kind ?? 'entity', () => searchHome(home, given)),
    }),
  },
  {
    uses: [],
    tool: defineTool({
      name: 'home_states',
      group: 'home_read',
      description: 'The state, attributes and voice exposure of entities.',
      gives: '{now}&Page<{id,state?,last_changed?,device_id?,attributes?:object,error?,[asInSearch:string]:unknown}>',
      input: z.strictObject({ entity_ids: Ids, offset: Offset }),
      prepare: ({ entity_ids, offset }) => look(entity_ids.join(', '), () => readStates(home, entity_ids, offset)),
    }),
  },
];
