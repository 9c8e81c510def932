import { type Config, isConfig } from '../../model/config.ts';

const TRIGGER_LISTS = ['triggers', 'trigger', 'wait_for_trigger'];
const STEP_LISTS = ['actions', 'action', 'sequence', 'default', 'then', 'else', 'parallel'];
/** Under any other key lies data, where `platform` and `service` are only words. */
const STRUCTURE = new Set([...TRIGGER_LISTS, ...STEP_LISTS, 'conditions', 'condition', 'choose', 'repeat', 'if']);

type Pair = [string, string];
const IN_ITEM: Pair[] = [
  ['trigger', 'triggers'],
  ['condition', 'conditions'],
  ['action', 'actions'],
];
const IN_TRIGGER: Pair[] = [['platform', 'trigger']];
const IN_STEP: Pair[] = [
  ['service', 'action'],
  ['service_template', 'action'],
  ['data_template', 'data'],
];

export const isStructure = (keys: string[]) => keys.every((key) => STRUCTURE.has(key));

const isStep = (keys: string[]) => isStructure(keys) && STEP_LISTS.includes(keys.at(-1) ?? '');

/** Whether Home Assistant takes these two keys for the same, in the mapping that `keys` lead to. */
export function areSynonyms(one: string, other: string, keys: string[]): boolean {
  const isTrigger = isStructure(keys) && TRIGGER_LISTS.includes(keys.at(-1) ?? '');
  const pairs = keys.length === 0 ? IN_ITEM : isTrigger ? IN_TRIGGER : isStep(keys) ? IN_STEP : [];
  return pairs.some((pair) => pair.includes(one) && pair.includes(other));
}

/** The step with its `entity_id` under `target`, if that is where `other` has it. */
export function targetedLike(step: Config, other: Config, keys: string[]): Config | undefined {
  const { entity_id, ...rest } = step;
  const isCall = isStep(keys) && ('action' in step || 'service' in step);
  const hasMoved = entity_id && !('target' in step) && !('entity_id' in other) && isConfig(other.target);
  return isCall && hasMoved ? { ...rest, target: { entity_id } } : undefined;
}
