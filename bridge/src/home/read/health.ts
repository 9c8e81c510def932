import * as z from 'zod';
import { Refusal } from '../../contract/refusal.ts';
import { defineTool } from '../../gate/tool.ts';
import type { Home } from '../../link/home.ts';
import type { HomeSnapshot } from '../../link/home-snapshot.ts';
import { domainOf } from '../model/config.ts';
import { bounded, clip, compact, localTime, Offset, pageOf, withLocalTimes } from '../results.ts';
import { translations } from './actions.ts';
import { deviceName } from './directory.ts';
import { ABOUT_BUTTONS, apps, available, discovered, system } from './installation.ts';
import { largestFirst, look, type ReadTool, stateOf } from './tool.ts';
import { matcher } from './words.ts';

const MAX_DEVICES = 20;
const MAX_ENTITIES = 5;
/** The bit of `supported_features` that an update with release notes has. */
const RELEASE_NOTES = 16;

async function repairs(home: Home) {
  const { issues } = await home.command({ type: 'repairs/list_issues' });
  const words = await translations(home, 'issues', [...new Set(issues.map(({ domain }) => domain))]);
  const open = issues.toSorted((a, b) => Number(a.ignored) - Number(b.ignored));
  return open.map(({ domain, issue_id, translation_key, translation_placeholders: values, ...repair }) => {
    const text = (part: string) =>
      words[`component.${domain}.issues.${translation_key ?? issue_id}.${part}`]?.replace(
        /\{(\w+)\}/g,
        (whole, key) => values?.[key] ?? whole,
      );
    const description = text('description');
    return compact({
      integration: domain,
      title: text('title') ?? issue_id,
      ...(description ? { description: clip(description, 1500) } : { details: values }),
      severity: repair.severity,
      since: withLocalTimes(repair.created, home.status.time_zone),
      breaks_in: repair.breaks_in_ha_version,
      fixable_in_settings: repair.is_fixable || null,
      ignored: repair.ignored || null,
      open: { repair: issue_id, domain },
    });
  });
}

/** Those that failed come first. */
async function integrations(home: Home) {
  const entries = await home.command({ type: 'config_entries/get' });
  const isFine = ({ state, disabled_by }: (typeof entries)[number]) => Number(state === 'loaded' || !!disabled_by);
  const { issues = [] } = home.works('repairs/list_issues') ? await home.command({ type: 'repairs/list_issues' }) : {};
  function dialogOf({ domain, entry_id, state, supports_options }: (typeof entries)[number]) {
    const signIn = issues.find(({ issue_id }) => issue_id === `config_entry_reauth_${domain}_${entry_id}`);
    if (signIn) return { needs_sign_in: true, open: { repair: signIn.issue_id, domain: signIn.domain } };
    return supports_options && state === 'loaded' && domain !== 'codex_bridge' ? { open: { options: entry_id } } : {};
  }
  return entries
    .filter(({ source }) => source !== 'ignore')
    .sort((a, b) => isFine(a) - isFine(b))
    .map((entry) => {
      const { entry_id, domain, title, state, reason, disabled_by } = entry;
      return compact({ entry_id, domain, title, state, reason, disabled_by, ...dialogOf(entry) });
    });
}

/** The device at the top of the chain through which this one is reached. */
function hubOf({ devices }: HomeSnapshot, deviceId: string | null | undefined): string | undefined {
  const chain = new Set<string>();
  for (let id = devices.get(deviceId ?? '')?.via_device_id; id && !chain.has(id); id = devices.get(id)?.via_device_id) {
    chain.add(id);
  }
  return [...chain].at(-1);
}

/** By hub, or by integration where there is none, and then by device. "40 of 40" points at the hub. */
export function unavailable(home: HomeSnapshot, timeZone: string) {
  const all = [...home.states.values()].map(({ entity_id: id, state, last_changed }) => {
    const entry = home.entities.get(id);
    const [device, integration] = [entry?.device_id, entry?.platform ?? domainOf(id)];
    const hub = hubOf(home, device);
    return { id, device, integration, hub, key: hub ?? integration, last_changed, isDown: state === 'unavailable' };
  });
  const behind = Map.groupBy(all, ({ key }) => key);
  const down = all.filter(({ isDown }) => isDown);
  return largestFirst(down, ({ key }) => key).map(([key, group]) => {
    const devices = largestFirst(group, ({ device }) => device ?? null);
    return compact({
      hub: deviceName(home, group[0]?.hub),
      integration: group[0]?.integration,
      unavailable: `${group.length} of ${behind.get(key)?.length} entities`,
      devices: devices.slice(0, MAX_DEVICES).map(([device, entities]) =>
        compact({
          device: deviceName(home, device),
          since: localTime(Math.min(...entities.map(({ last_changed }) => Date.parse(last_changed))), timeZone),
          entities: entities.slice(0, MAX_ENTITIES).map(({ id }) => id),
          more_entities: entities.length > MAX_ENTITIES ? entities.length - MAX_ENTITIES : null,
        }),
      ),
      cut: devices.length > MAX_DEVICES ? `${devices.length - MAX_DEVICES} more devices. Use home_search.` : null,
    });
  });
}

function updateOf(home: HomeSnapshot, id: string) {
  const { friendly_name, installed_version, latest_version, release_summary, release_url } = stateOf(
    home,
    id,
  ).attributes;
  return compact({ id, name: friendly_name, installed_version, latest_version, release_summary, release_url });
}

async function updates(home: Home) {
  const snapshot = await home.snapshot();
  const pending = [...snapshot.states].filter(([id, { state }]) => domainOf(id) === 'update' && state === 'on');
  return pending.map(([id]) => updateOf(snapshot, id));
}

async function releaseNotes(home: Home, entity_id: string) {
  if (domainOf(entity_id) !== 'update') {
    throw new Refusal(400, 'invalid_arguments', 'Give an update entity. Use home_health with the topic "updates".');
  }
  const snapshot = await home.snapshot();
  const hasNotes = (stateOf(snapshot, entity_id).attributes.supported_features ?? 0) & RELEASE_NOTES;
  const notes = hasNotes ? await home.command({ type: 'update/release_notes', entity_id }) : {};
  return bounded({ ...updateOf(snapshot, entity_id), release_notes: null, ...notes });
}

const TOPICS = {
  repairs,
  integrations,
  unavailable: async (home: Home) => unavailable(await home.snapshot(), home.status.time_zone),
  updates,
  discovered,
  available,
  apps,
  system,
} satisfies Record<string, (home: Home, query?: string) => Promise<object[]>>;
type Topic = keyof typeof TOPICS;

async function topicPage(home: Home, topic: Topic, query: string | undefined, offset: number | undefined) {
  const rows: object[] = await TOPICS[topic](home, query);
  // The catalogue is searched by Home Assistant, which knows brands too.
  const matches = query && topic !== 'available' ? matcher(query) : () => true;
  const found = rows.filter((row) => matches(JSON.stringify(Object.values(row))));
  return { ...pageOf(found, { offset }), ...(found.some((row) => 'open' in row) && { buttons: ABOUT_BUTTONS }) };
}

export const healthTools = (home: Home): ReadTool[] => [
  {
    // A topic whose command is broken fails alone, with the reason.
    uses: [],
    tool: defineTool({
      name: 'home_health',
      group: 'home_read',
      description: 'How the installation is doing.',
      gives: 'Page<{title?,state?,entry_id?,open?:object,[byTopic:string]:unknown}>&{buttons?}',
      input: z.strictObject({
        topic: z.enum(Object.keys(TOPICS) as Topic[]).describe('discovered and available are integrations to set up'),
        query: z.string().max(200).optional().describe('Words to match. available needs it'),
        offset: Offset,
      }),
      prepare: ({ topic, query, offset }) => look(topic, () => topicPage(home, topic, query, offset)),
    }),
  },
  {
    uses: ['update/release_notes'],
    tool: defineTool({
      name: 'home_release_notes',
      group: 'home_read',
      description: 'Read release notes.',
      gives: '{id,name,installed_version?,latest_version?,release_summary?,release_url?,release_notes:string|null}',
      outside: true,
      input: z.strictObject({ entity_id: z.string().describe('An update entity') }),
      prepare: ({ entity_id }) => look(entity_id, () => releaseNotes(home, entity_id)),
    }),
  },
];
