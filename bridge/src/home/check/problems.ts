// What is wrong in the home, worked out with no model request.
import type { HassEntity } from 'home-assistant-js-websocket';
import type { Finding } from '../../contract/home-insight.ts';
import type { Home, HomeSnapshot } from '../../link/home.ts';
import { domainOf, someOf } from '../model/config.ts';
import { nameOf, nameOfDevice } from '../model/entities.ts';
import { type Indexed, indexOf } from '../model/home-index.ts';
import type { Sources } from '../model/items.ts';
import { HISTORY, historiesOf, type Pieces } from '../recorded.ts';
import { clip, localTime } from '../results.ts';
import { finding, quoted } from './finding.ts';
import { inWords, missingAmong } from './missing.ts';
import { runsIn } from './runs.ts';

const DAY_MS = 86_400_000;
const LOW_BATTERY = 15;
const QUIET_DAYS = 30;

const statesOf = ({ states }: HomeSnapshot, domain: string) =>
  [...states.values()].filter(({ entity_id }) => domainOf(entity_id) === domain);

/** Home Assistant loads only the first automation or scene with an id. */
function twinsAmong(index: Indexed[]): Finding[] {
  const withIds = index.filter(({ kind, item }) => ['automation', 'scene'].includes(kind) && item?.config.id != null);
  const byId = Map.groupBy(withIds, ({ kind, item }) => `${kind} ${item?.config.id}`);
  return [...byId].flatMap(([id, [first, ...twins]]) =>
    twins.map(({ kind, ref, name, where }, at) =>
      finding(kind === 'automation' ? 'failing_automation' : 'broken_reference', [id, name, String(at)], {
        subject: ref,
        title: `${quoted(name)} is not loaded`,
        detail: `This ${kind} has the same id as ${quoted(first?.name ?? '')}, so Home Assistant leaves it out.`,
        prompt: `The ${kind} ${quoted(name)} (${where}) has the same id as the one at ${first?.where}, so it is not loaded. Find out whether both are wanted, and propose a fix.`,
      }),
    ),
  );
}

export async function brokenReferences(sources: Sources, snapshot: HomeSnapshot): Promise<Finding[]> {
  const { index } = await indexOf(sources, snapshot);
  const lists = index.map(({ references }) => references);
  const missing = await missingAmong(sources.home, snapshot, lists);
  const broken = index.flatMap(({ kind, ref, name, entity_id, where }, at) => {
    const those = inWords(missing[at] ?? []);
    if (those.length === 0) return [];
    const what = kind === 'macros' ? 'file of macros' : kind;
    return finding('broken_reference', [kind, ref.startsWith('@') ? name : ref, ...those], {
      subject: entity_id ?? ref,
      title: `${quoted(name)} uses something that is missing`,
      detail: `This ${what} uses the ${someOf(those)}, which Home Assistant does not have.`,
      prompt: `The ${what} ${entity_id ?? quoted(name)} (${where}) uses the missing ${someOf(those)}. Find what it should use, and propose a fix.`,
    });
  });
  return [...broken, ...twinsAmong(index)];
}

export async function failingAutomations(home: Home, snapshot: HomeSnapshot): Promise<Finding[]> {
  const listed = await home.command({ type: 'trace/list', domain: 'automation' });
  const traces = Map.groupBy(listed, ({ item_id }) => item_id);
  return statesOf(snapshot, 'automation').flatMap(({ entity_id: id, state, attributes }) => {
    const name = quoted(nameOf(id, snapshot));
    // A restored state is what remains of an automation that was deleted.
    if (state === 'unavailable' && !attributes.restored) {
      return finding('failing_automation', [id], {
        subject: id,
        title: `${name} could not be loaded`,
        detail: 'Home Assistant found a mistake in this automation, so it never runs.',
        prompt: `The automation ${id} could not be loaded. Find the mistake, and propose a fix.`,
      });
    }
    const runs = runsIn(traces.get(attributes.id) ?? []);
    const last = runs.find(({ outcome }) => outcome === 'ran' || outcome === 'failed');
    if (state !== 'on' || last?.outcome !== 'failed') return [];
    return finding('failing_automation', [id, last.error ?? ''], {
      subject: id,
      title: `${name} failed the last time it ran`,
      detail: clip(last.error ?? 'Home Assistant recorded no reason.', 300),
      prompt: `The automation ${id} failed the last time it ran. Find out why from its trace, and propose a fix.`,
    });
  });
}

async function isDownSince(start: number, pieces: Pieces): Promise<boolean> {
  let first: number | undefined;
  for await (const samples of pieces) {
    first ??= samples[0]?.at;
    if (samples.some(({ value }) => value !== 'unavailable' && value !== '')) return false;
  }
  return (first ?? Infinity) <= start + 1;
}

/** Whether the recorder shows an entity unavailable all day. A restart resets `last_changed`, but not the history. */
async function downAllDay(home: Home, ids: string[], now: number): Promise<Set<string>> {
  const down = new Set<string>();
  if (ids.length === 0 || !home.works(HISTORY)) return down;
  const start = now - DAY_MS;
  for await (const { id, pieces } of historiesOf(home, ids, { start, end: now })) {
    if (await isDownSince(start, pieces)) down.add(id);
  }
  return down;
}

export async function unavailableDevices(home: Home, snapshot: HomeSnapshot, now = Date.now()): Promise<Finding[]> {
  const byDevice = Map.groupBy(snapshot.states.values(), (state) => snapshot.entities.get(state.entity_id)?.device_id);
  const down = [...byDevice].flatMap(([device, states]) =>
    device && states[0] && states.every(({ state }) => state === 'unavailable') ? { device, ...states[0] } : [],
  );
  const isRecent = ({ last_changed }: HassEntity) => now - Date.parse(last_changed) < DAY_MS;
  const recent = down.filter(isRecent).map(({ entity_id }) => entity_id);
  const longer = await downAllDay(home, recent, now);
  return down
    .filter((each) => !isRecent(each) || longer.has(each.entity_id))
    .map(({ device, entity_id }) =>
      finding('unavailable_device', [device], {
        subject: entity_id,
        title: `${quoted(nameOfDevice(snapshot, device) ?? nameOf(entity_id, snapshot))} is not responding`,
        detail: 'It has been unavailable for more than a day.',
        prompt: `The device of ${entity_id} has been unavailable for more than a day. Find out why, and what depends on it.`,
      }),
    );
}

/** Volts do not count, since what is low depends on the kind of cell. */
function isLow({ entity_id, state, attributes }: HassEntity): boolean {
  if (domainOf(entity_id) === 'binary_sensor') return state === 'on';
  if (/^(?:(?:very[ _-]?|critically[ _-]?)?low|critical|empty|replace)$/i.test(state)) return true;
  const isPercent = (attributes.unit_of_measurement || '%') === '%';
  return isPercent && /^\d+(?:\.\d+)?$/.test(state) && Number(state) <= LOW_BATTERY;
}

/** A sensor of words has the class `enum` or none, so only its id says what it is about. */
const isBattery = ({ entity_id, state, attributes: { device_class } }: HassEntity) =>
  device_class === 'battery' ||
  ((device_class ?? 'enum') === 'enum' &&
    /^sensor\.\w*battery(?:_(?:state|status|level))?$/.test(entity_id) &&
    !/^\d/.test(state));

export function lowBatteries(snapshot: HomeSnapshot): Finding[] {
  const low = [...statesOf(snapshot, 'sensor'), ...statesOf(snapshot, 'binary_sensor')].filter(
    // A phone is charged every day.
    (each) => isBattery(each) && isLow(each) && snapshot.entities.get(each.entity_id)?.platform !== 'mobile_app',
  );
  const byDevice = Map.groupBy(low, ({ entity_id }) => snapshot.entities.get(entity_id)?.device_id ?? entity_id);
  return [...byDevice].flatMap(([device, [first]]) => {
    if (!first) return [];
    const name = nameOfDevice(snapshot, device);
    return finding('low_battery', [device], {
      subject: first.entity_id,
      title: name ? `The battery of ${quoted(name)} is low` : `${quoted(nameOf(first.entity_id, snapshot))} is low`,
      detail: /^\d/.test(first.state) ? `It is at ${first.state}%.` : 'It reports a low battery.',
      prompt: `The battery ${first.entity_id} is low. Check how fast it is draining, and what would stop working.`,
    });
  });
}

/** Automations that do nothing. That may be as meant, so only the model is told. */
export function deadAutomations(snapshot: HomeSnapshot, now = Date.now()) {
  function reasonOf({
    entity_id,
    state,
    attributes: { restored, last_triggered: last },
  }: HassEntity): string | undefined {
    if (state === 'unavailable') return restored ? 'its configuration is gone' : 'could not be loaded';
    if (state === 'off') return 'turned off';
    const isNew = now - Date.parse(snapshot.entities.get(entity_id)?.created_at ?? '') < QUIET_DAYS * DAY_MS;
    if (!last) return isNew ? undefined : 'has never run';
    if (now - Date.parse(last) < QUIET_DAYS * DAY_MS) return undefined;
    return `has not run since ${localTime(last, snapshot.config.time_zone)}`;
  }
  return statesOf(snapshot, 'automation').flatMap((state) => {
    const reason = reasonOf(state);
    return reason ? { id: state.entity_id, title: nameOf(state.entity_id, snapshot), detail: reason } : [];
  });
}
