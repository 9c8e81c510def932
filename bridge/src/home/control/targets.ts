import * as z from 'zod';
import { Refusal } from '../../contract/refusal.ts';
import type { Home, HomeSnapshot } from '../../link/home.ts';
import { type Actions, descriptionOf } from '../model/actions.ts';
import { type Config, domainOf, idsIn, isConfig, listed, someOf } from '../model/config.ts';
import { entitiesWrittenIn } from '../model/entities.ts';
import { isGeneric } from './risk.ts';

const MAX_ENTITIES = 500;
const Ids = z
  .union([z.string(), z.array(z.string())])
  .optional()
  .describe('Ids');
export const Target = z.strictObject({ entity_id: Ids, device_id: Ids, area_id: Ids, floor_id: Ids, label_id: Ids });
const TARGET_KEYS = Target.keyof().options;

export const CallRequest = z.strictObject({
  action: z
    .string()
    .trim()
    .toLowerCase()
    .regex(/^\w+\.\w+$/, 'Write an action like light.turn_on')
    .describe('As light.turn_on'),
  target: Target.optional().describe('All in one call, up to 500 entities'),
  data: z.looseObject({}).optional().describe('Its fields, from home_actions'),
});
export type CallRequest = z.infer<typeof CallRequest>;

/** What a call is resolved against. */
interface Setting {
  actions: Actions;
  snapshot: HomeSnapshot;
}

async function presentOf(home: Home): Promise<Setting> {
  const [actions, snapshot] = await Promise.all([home.command({ type: 'get_services' }), home.snapshot()]);
  return { actions, snapshot };
}

/** A call as it will be sent, and all that it touches. */
export interface ResolvedCall {
  action: string;
  target: Config | undefined;
  data: Config;
  /** What the target comes to. Empty when the action takes none. */
  entities: string[];
  /** Entities that it names in some other way, as `scene.apply` and `media_player.join` do. */
  named: string[];
  /** The script that the action itself is. */
  script: string | undefined;
  /** False when the entities do not say what it does, as with an integration's own actions. */
  isPlain: boolean;
  wantsResponse: boolean;
}

/** Whether the action applies to an entity, which is how Home Assistant picks from an area or a device. */
function appliesTo(id: string, action: string, actions: Actions, snapshot: HomeSnapshot): boolean {
  if (isGeneric(action)) {
    return domainOf(id) === 'group' || !!descriptionOf(actions, action.replace('homeassistant', domainOf(id)));
  }
  const filters = descriptionOf(actions, action)?.target?.entity ?? [];
  const features = snapshot.states.get(id)?.attributes.supported_features ?? 0;
  return (
    filters.length === 0 ||
    filters.some(
      ({ domain, integration, supported_features: sets }) =>
        (domain?.includes(domainOf(id)) ?? true) &&
        (!integration || integration === snapshot.entities.get(id)?.platform) &&
        (sets?.some((set) => typeof set === 'number' && (features & set) === set) ?? true),
    )
  );
}

async function entitiesOf(home: Home, action: string, target: Config, actions: Actions, snapshot: HomeSnapshot) {
  const given = idsIn(target.entity_id);
  const named = given.filter((id) => id !== 'all');
  const found = await home.command({
    type: 'extract_from_target',
    target: { ...target, entity_id: named },
  });
  const unknown = [
    ...named.filter((id) => !snapshot.states.has(id)),
    ...[found.missing_devices, found.missing_areas, found.missing_floors, found.missing_labels].flat(),
  ];
  if (unknown.length > 0) {
    throw new Refusal(404, 'unknown_target', `There is no ${someOf(unknown)}. Find the right id with home_search.`);
  }
  const applies = (id: string) => snapshot.states.has(id) && appliesTo(id, action, actions, snapshot);
  const unfit = named.filter((id) => domainOf(id) !== 'group' && !applies(id));
  if (unfit.length > 0) throw new Refusal(400, 'unfit_target', `${action} does not work on ${someOf(unfit)}.`);

  const reached = given.includes('all') ? [...snapshot.states.keys()] : found.referenced_entities;
  const entities = [...new Set([...named, ...reached.filter(applies)])].sort();
  if (entities.length === 0) throw new Refusal(400, 'no_target', `Give ${action} a target that it works on.`);
  if (entities.length > MAX_ENTITIES) {
    throw new Refusal(400, 'too_many_targets', `One call can act on ${MAX_ENTITIES} entities at most.`);
  }
  return entities;
}

/** Every word in a value, whatever its key, since each integration names its fields as it likes. */
function wordsIn(value: unknown): string[] {
  if (Array.isArray(value)) return value.flatMap(wordsIn);
  return isConfig(value) ? wordsIn(Object.entries(value)) : idsIn(value);
}

/** Turns areas, floors, labels, devices and `all` into entities, so that what is approved is what runs. */
export async function resolveCall(home: Home, request: CallRequest, foreseen?: Setting): Promise<ResolvedCall> {
  const { action } = request;
  const { actions, snapshot } = foreseen ?? (await presentOf(home));
  const description = descriptionOf(actions, action);
  if (!description) throw new Refusal(404, 'unknown_action', `There is no action ${action}. See home_actions.`);

  const data = { ...request.data };
  const target: Config = {};
  for (const key of TARGET_KEYS) {
    // Home Assistant reads a target from the data too.
    const ids = [...listed(request.target?.[key]), ...(description.target ? listed(data[key]) : [])];
    if (description.target) delete data[key];
    if (ids.length > 0) target[key] = key === 'entity_id' ? idsIn(ids) : ids;
  }
  if (!description.target && Object.keys(target).length > 0) {
    throw new Refusal(400, 'unfit_target', `${action} takes no target. Its fields belong in data.`);
  }
  if (description.target && 'exclude' in data) {
    throw new Refusal(400, 'unfit_target', 'Name the entities to act on, rather than those to exclude.');
  }

  const entities = description.target ? await entitiesOf(home, action, target, actions, snapshot) : [];
  const isOwn = (id: string) => isGeneric(action) || [domainOf(action), 'group'].includes(domainOf(id));
  const isPlain = entities.length > 0 && entities.every(isOwn);
  const inData = [...wordsIn(data), ...entitiesWrittenIn(data, snapshot)];
  const script = [...snapshot.entities.values()].find(
    ({ platform, unique_id }) => platform === 'script' && action === `script.${unique_id}`,
  );
  // An integration's own action may want the device itself, and needs consent by its own name anyway.
  const keepsDevice = !isPlain && target.device_id;
  return {
    action,
    target: keepsDevice ? target : description.target && { entity_id: entities },
    data,
    entities,
    named: [...new Set(inData)].filter((id) => snapshot.states.has(id) && !entities.includes(id)),
    script: script?.entity_id,
    isPlain,
    wantsResponse: !!description.response,
  };
}
