// What is wrong in the home, worked out with no model request.
import { hash } from 'node:crypto';
import type { HassEntity } from 'home-assistant-js-websocket';
import type { Finding } from '../../contract/home-insight.ts';
import type { Home, HomeSnapshot } from '../../link/home.ts';
import { domainOf, someOf } from '../model/config.ts';
import { dialogHelpers } from '../model/dialog-helpers.ts';
import { nameOf, nameOfDevice } from '../model/entities.ts';
import { allItems, type Sources, whereIs } from '../model/items.ts';
import { HISTORY, historiesOf, type Pieces } from '../recorded.ts';
import { clip, localTime } from '../results.ts';
import { missingIn } from './missing.ts';
import { runsIn } from './runs.ts';

const DAY_MS = 86_400_000;
const LOW_BATTERY = 15;
const QUIET_DAYS = 30;

/** A name is whatever a device or an author chose, so it goes into a title or a prompt only as an id or in quotes. */
const quoted = (name: string) => JSON.stringify(clip(name, 100));

const finding = (kind: Finding['kind'], about: string[], words: Omit<Finding, 'id' | 'kind'>): Finding => ({
  id: hash('sha256', JSON.stringify([kind, ...about])).slice(0, 20),
  kind,
  ...words,
});

const statesOf = ({ states }: HomeSnapshot, domain: string) =>
  [...states.values()].filter(({ entity_id }) => domainOf(entity_id) === domain);

export async function brokenReferences(sources: Sources, snapshot: HomeSnapshot): Promise<Finding[]> {
  const written = (await allItems(sources, snapshot)).items.map((item) => ({ ...item, where: whereIs(item) }));
  const helpers = (await dialogHelpers(sources.home, snapshot)).map(({ entity_id, config }) => ({
    ...{ entity_id, config, ref: entity_id, name: nameOf(entity_id, snapshot) },
    ...{ kind: 'helper', where: 'set up under Helpers' },
  }));
  const items = [...written, ...helpers];
  const configs = items.map(({ config }) => config);
  const missing = await missingIn(sources.home, snapshot, configs);
  return items.flatMap((item, index) => {
    const those = missing[index] ?? [];
    if (those.length === 0) return [];
    return finding('broken_reference', [item.kind, item.ref.startsWith('@') ? item.name : item.ref, ...those], {
      subject: item.entity_id ?? item.ref,
      title: `${quoted(item.name)} uses something that is missing`,
      detail: `This ${item.kind} uses the ${someOf(those)}, which Home Assistant does not have.`,
      prompt: `The ${item.kind} ${item.entity_id ?? quoted(item.name)} (${item.where}) uses the missing ${someOf(those)}. Find what it should use, and propose a fix.`,
    });
  });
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
  function reasonOf({ state, attributes: { restored, last_triggered: last } }: HassEntity): string | undefined {
    if (state === 'unavailable') return restored ? 'its configuration is gone' : 'could not be loaded';
    if (state === 'off') return 'turned off';
    if (!last) return 'has never run';
    if (now - Date.parse(last) < QUIET_DAYS * DAY_MS) return undefined;
    return `has not run since ${localTime(last, snapshot.config.time_zone)}`;
  }
  return statesOf(snapshot, 'automation').flatMap((state) => {
    const reason = reasonOf(state);
    return reason ? { id: state.entity_id, title: nameOf(state.entity_id, snapshot), detail: reason } : [];
  });
}
