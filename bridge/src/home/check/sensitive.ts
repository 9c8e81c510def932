import type { HomeSnapshot } from '../../link/home.ts';
import { isGeneric, isRelay, type Risk, riskOfAction, riskOfEntity } from '../control/risk.ts';
import { type Config, domainOf, idsIn, isConfig, isTemplate, listed, someOf } from '../model/config.ts';
import { areaIdOf, ENTITY_DOMAINS, entitiesWrittenIn, membersOf, nameOf } from '../model/entities.ts';

const SENTENCES: Record<Exclude<Risk, 'group'>, (what: string) => string> = {
  lock: (what) => `Operates a lock: ${what}.`,
  alarm: (what) => `Operates an alarm: ${what}.`,
  door: (what) => `Moves a door or gate: ${what}.`,
  message: (what) => `Sends a notification: ${what}.`,
  system: (what) => `Restarts, updates or manages the system: ${what}.`,
  capture: (what) => `Saves or streams camera pictures: ${what}.`,
  indirect: (what) => `Sets off something that can do more than is shown here: ${what}.`,
};

/** Whether a sentence is about a lock, an alarm, a door or the system. */
export const isGrave = (sentence: string): boolean =>
  (['lock', 'alarm', 'door', 'system'] as const).some((risk) => sentence.startsWith(SENTENCES[risk]('').slice(0, -1)));

/** These only write in Home Assistant's own logs, or refresh a state. */
const HARMLESS = new Set(['logbook.log', 'system_log.write', 'homeassistant.update_entity']);
const TARGET_KEYS = ['entity_id', 'device_id', 'area_id', 'floor_id', 'label_id'];
/** What only watches, or is only data, holds no steps. */
const NO_STEPS = new Set(['triggers', 'trigger', 'conditions', 'condition', 'wait_for_trigger', 'if', 'data']);

/** Good for a warning only. Consent never rests on a name. */
const DOOR_WORDS =
  /garage$|garage[n ]?(?:door|opener|tor|deur)|door (?:opener|buzzer|strike)|türöffner|portail|cancello|\bgate\b/i;

function riskToTell(id: string, snapshot: HomeSnapshot): Risk | undefined {
  const saysDoor = [id, nameOf(id, snapshot)].some((name) => DOOR_WORDS.test(name.replace(/[._]/g, ' ')));
  return riskOfEntity(id, snapshot) ?? (saysDoor && isRelay(id, snapshot) ? 'door' : undefined);
}

/** The names of the locks, doors and alarms among these entities. */
export const doorsAmong = (ids: Iterable<string>, snapshot: HomeSnapshot): string[] =>
  [...ids].flatMap((id) =>
    ['lock', 'door', 'alarm'].includes(riskToTell(id, snapshot) ?? '') ? nameOf(id, snapshot) : [],
  );

/** The entities that a step's targets reach. Erring towards too many suits a warning. */
function entitiesOf(target: Config, snapshot: HomeSnapshot): string[] {
  const wants = (key: string, ...ids: unknown[]) => listed(target[key]).some((id) => id && ids.flat().includes(id));
  const named = idsIn(target.entity_id);
  const reached = [...snapshot.entities.values()].filter((entity) => {
    const device = snapshot.devices.get(entity.device_id ?? '');
    const area = snapshot.areas.get(areaIdOf(entity.entity_id, snapshot) ?? '');
    return (
      // Device actions name an entity by its id in the registry.
      named.includes(entity.id) ||
      wants('device_id', entity.device_id) ||
      wants('area_id', area?.area_id) ||
      wants('floor_id', area?.floor_id) ||
      wants('label_id', entity.labels, device?.labels, area?.labels)
    );
  });
  const direct = named.includes('all')
    ? [...snapshot.states.keys()]
    : [...named.filter((id) => /^\w+\.\w+$/.test(id)), ...entitiesWrittenIn(target, snapshot)];
  const all = [...direct, ...reached.map(({ entity_id }) => entity_id)];
  return [...new Set(all.flatMap((id) => [id, ...(riskOfEntity(id, snapshot) ? membersOf(id, snapshot) : [])]))];
}

function callOutsOf(action: string, target: Config, snapshot: HomeSnapshot): string[] {
  if (isTemplate(action)) return ['Runs an action that a template chooses at the time.'];
  const isReached = (id: string) => isGeneric(action) || domainOf(id) === domainOf(action);
  const entities = entitiesOf(target, snapshot).filter(isReached);
  const names = new Map<Risk | undefined, string[]>();
  for (const id of entities) {
    const risk = riskOfAction(action) ?? riskToTell(id, snapshot);
    names.set(risk, [...(names.get(risk) ?? []), nameOf(id, snapshot)]);
  }
  if (entities.length === 0) names.set(riskOfAction(action), []);

  const sentences = [...names].flatMap(([risk, those]) =>
    risk && risk !== 'group' ? SENTENCES[risk](those.length ? `${someOf(those)} (${action})` : action) : [],
  );
  const values = TARGET_KEYS.flatMap((key) => listed(target[key]));
  if (values.some(isTemplate) && (isGeneric(action) || ['cover', 'switch', 'valve'].includes(domainOf(action)))) {
    sentences.push(`Runs ${action} on something that a template chooses at the time.`);
  }
  // An integration's own action is free to ignore a target.
  const isPlain = values.length > 0 && (isGeneric(action) || ENTITY_DOMAINS.has(domainOf(action)));
  if (!isPlain && sentences.length === 0 && !HARMLESS.has(action)) {
    sentences.push(`Runs ${action}, whose effect cannot be told from here.`);
  }
  return sentences;
}

function targetOf(step: Config): Config {
  if (typeof step.target === 'string') return { entity_id: step.target };
  const places = [step, step.data, step.data_template, step.service_data, step.target].filter(isConfig);
  return Object.fromEntries(TARGET_KEYS.map((key) => [key, places.flatMap((place) => listed(place[key]))]));
}

/** A scene's members take on their stored states. */
function sceneCallOuts(entities: Config, snapshot: HomeSnapshot): string[] {
  return Object.keys(entities).flatMap((id) => {
    const risk = riskToTell(id, snapshot);
    return risk && risk !== 'group' ? SENTENCES[risk](nameOf(id, snapshot)) : [];
  });
}

function stepCallOuts(step: Config, snapshot: HomeSnapshot): string[] {
  const action = step.perform_action ?? step.service ?? step.service_template ?? step.action;
  if (typeof action === 'string' && (action.includes('.') || isTemplate(action))) {
    return callOutsOf(action.toLowerCase(), targetOf(step), snapshot);
  }
  if (step.device_id && typeof step.domain === 'string' && step.type && !step.condition && !step.trigger) {
    const action = step.domain === 'mobile_app' ? 'notify.mobile_app' : `${step.domain}.${step.type}`;
    return callOutsOf(action, step.entity_id ? { entity_id: step.entity_id } : { device_id: step.device_id }, snapshot);
  }
  if (typeof step.scene === 'string') return callOutsOf('scene.turn_on', { entity_id: step.scene }, snapshot);
  if (typeof step.event === 'string' && !step.trigger) return [SENTENCES.indirect(`the event ${step.event}`)];
  if (isConfig(step.entities)) return sceneCallOuts(step.entities, snapshot);
  if (!isConfig(step.use_blueprint)) return [];
  const given = Object.fromEntries(entitiesWrittenIn(step.use_blueprint.input, snapshot).map((id) => [id, null]));
  return [SENTENCES.indirect(`the blueprint ${step.use_blueprint.path}`), ...sceneCallOuts(given, snapshot)];
}

/** What an automation, script, scene, template entity or card could later do that a person should be told of. */
export function sensitiveIn(config: unknown, snapshot: HomeSnapshot): string[] {
  const sentences = new Set<string>();
  function walk(value: unknown): void {
    if (Array.isArray(value)) for (const each of value) walk(each);
    if (!isConfig(value) || value.enabled === false) return;
    for (const sentence of stepCallOuts(value, snapshot)) sentences.add(sentence);
    for (const [key, inner] of Object.entries(value)) if (!NO_STEPS.has(key)) walk(inner);
  }
  walk(config);
  return [...sentences];
}
