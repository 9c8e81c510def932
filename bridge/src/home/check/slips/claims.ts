// What an item takes for granted about the home, gathered from its enabled parts.
import { type Config, idsIn, isConfig, isTemplate, listed } from '../../model/config.ts';
import type { Use } from './slip.ts';

export interface ValueClaim {
  /** As a template's reading, or `time` to take a time, or `set` to give a value, or `any` to compare whichever of the entities fired. */
  use: string;
  entities: string[];
  attribute: string | null;
  values: unknown[];
}

type Claimed =
  | ({ is: 'value' } & ValueClaim)
  | { is: 'use'; use: Use; wantsResponse: boolean }
  | { is: 'template'; text: string }
  | { is: 'range'; above: number; below: number }
  | { is: 'trigger id'; values: unknown[] };

/** `isOptional` is set in a branch, which may never be taken. */
export type Claim = Claimed & { isOptional: boolean };

const PROSE = new Set(['alias', 'description', 'note', 'example']);
const STEP_KEYS = ['action', 'service', 'condition', 'choose', 'if', 'repeat', 'sequence', 'parallel', 'device_id'];
/** Actions whose field must be one of the entity's states, or one of the values of this attribute. */
const SETTERS: Record<string, [field: string, attribute: string | null]> = {
  'input_select.select_option': ['option', null],
  'select.select_option': ['option', null],
  'climate.set_hvac_mode': ['hvac_mode', null],
  'climate.set_temperature': ['hvac_mode', null],
  'climate.set_preset_mode': ['preset_mode', 'preset_mode'],
  'climate.set_fan_mode': ['fan_mode', 'fan_mode'],
  'fan.set_preset_mode': ['preset_mode', 'preset_mode'],
  'media_player.select_source': ['source', 'source'],
  'input_number.set_value': ['value', null],
  'number.set_value': ['value', null],
};

const isEnabled = (part: Config) => part.enabled !== false;
const partsOf = (value: unknown) => listed(value).filter(isConfig).filter(isEnabled);
const configOf = (value: unknown): Config => (isConfig(value) ? value : {});

/** As Home Assistant numbers them, so with those that are disabled. */
export const triggersIn = (value: unknown): Config[] =>
  listed(value)
    .filter(isConfig)
    .flatMap((trigger) => (trigger.triggers ? triggersIn(trigger.triggers) : [trigger]));

/** Home Assistant hands a target's ids to the action as lists. */
function targetOf({ target, entity_id }: Config): Config {
  const fields = Object.entries({ ...configOf(target), ...(entity_id !== undefined && { entity_id }) });
  return Object.fromEntries(
    fields.map(([key, ids]) => {
      if (typeof ids !== 'string' || isTemplate(ids) || /^(?:all|none)$/i.test(ids)) return [key, ids ?? []];
      return [key, key === 'entity_id' ? idsIn(ids) : [ids]];
    }),
  );
}

class Gatherer {
  readonly claims: Claim[] = [];
  #branches = 0;

  #add(claim: Claimed): void {
    this.claims.push({ ...claim, isOptional: this.#branches > 0 });
  }

  #value(use: string, ids: unknown, attribute: unknown, values: unknown[] = []): void {
    const name = typeof attribute === 'string' ? attribute : null;
    this.#add({ is: 'value', use, entities: idsIn(ids), attribute: name, values });
  }

  /** The tests that triggers and conditions share. */
  #test(kind: 'trigger' | 'condition', name: unknown, part: Config, valueKeys: string[]): void {
    const { entity_id: ids, attribute, above, below } = part;
    if (typeof name !== 'string') return;
    if (attribute && (name === 'state' || name === 'numeric_state')) this.#value('read', ids, attribute);
    if (name === 'state') {
      for (const key of valueKeys) if (part[key] != null) this.#value('equal', ids, attribute, listed(part[key]));
    } else if (name === 'numeric_state') {
      if (!part.value_template) this.#value('number', ids, attribute);
      this.#value('number', [above, below], null);
      if (typeof above === 'number' && typeof below === 'number') this.#add({ is: 'range', above, below });
    } else if (name === 'time') {
      const times = listed(part.at ?? [part.after, part.before]);
      this.#value(
        'time',
        times.map((each) => (isConfig(each) ? each.entity_id : each)),
        null,
      );
    } else if (isConfig(part.target)) {
      this.#add({ is: 'use', use: { kind, name, target: targetOf(part), data: null }, wantsResponse: false });
    }
  }

  triggers(value: unknown): void {
    for (const part of triggersIn(value).filter(isEnabled)) {
      this.#test('trigger', part.trigger ?? part.platform, part, ['to', 'from', 'not_to', 'not_from']);
    }
  }

  conditions(value: unknown): void {
    for (const part of partsOf(value)) {
      if (part.condition === 'trigger') this.#add({ is: 'trigger id', values: listed(part.id).map(String) });
      this.#test('condition', part.condition, part, ['state']);
      for (const key of ['conditions', 'condition', 'and', 'or', 'not']) this.conditions(part[key]);
    }
  }

  scene(entities: unknown): void {
    for (const [id, given] of Object.entries(configOf(entities))) {
      const { state, ...attributes } = isConfig(given) ? given : { state: given };
      const value = typeof state === 'boolean' ? (state ? 'on' : 'off') : state;
      if (value != null) this.#value('set', id, null, [value]);
      for (const name of Object.keys(attributes)) this.#value('probe', id, name);
    }
  }

  #call(step: Config): void {
    const written = step.action ?? step.service ?? step.service_template;
    if (typeof written !== 'string') return;
    const name = isTemplate(written) ? '' : written.toLowerCase();
    const fields = { ...configOf(step.data), ...configOf(step.data_template) };
    // A target that a template gives is still a target.
    const target = typeof step.target === 'string' ? { entity_id: step.target } : targetOf(step);
    const data = [step.data, step.data_template].some((each) => typeof each === 'string') ? null : fields;
    this.#add({ is: 'use', use: { kind: 'action', name, target, data }, wantsResponse: 'response_variable' in step });
    const [field, attribute] = Object.hasOwn(SETTERS, name) ? (SETTERS[name] ?? []) : [];
    if (field && fields[field] != null) {
      this.#value('set', target.entity_id ?? fields.entity_id, attribute, [fields[field]]);
    }
    if (name === 'scene.apply' || name === 'scene.create') this.scene(fields.entities);
  }

  steps(value: unknown): void {
    const branches = this.#branches;
    for (const step of partsOf(value)) {
      const repeat = configOf(step.repeat);
      const options = partsOf(step.choose);
      this.#call(step);
      this.triggers(step.wait_for_trigger);
      for (const inner of [step.sequence, step.parallel]) this.steps(inner);
      this.#branches++;
      this.conditions([step.if, repeat.while, repeat.until, ...options.map((each) => each.conditions)].flat());
      for (const inner of [step.then, step.else, step.default, repeat.sequence]) this.steps(inner);
      for (const option of options) this.steps(option.sequence);
      // What follows a condition is a branch too.
      if (['condition', 'and', 'or', 'not'].some((key) => key in step)) this.conditions(step);
      else this.#branches--;
    }
    this.#branches = branches;
  }

  templates(value: unknown): void {
    if (typeof value === 'string') {
      if (isTemplate(value)) this.claims.push({ is: 'template', text: value, isOptional: true });
    } else if (Array.isArray(value)) for (const each of value) this.templates(each);
    else if (isConfig(value) && isEnabled(value)) {
      for (const [key, inner] of Object.entries(value)) if (!PROSE.has(key)) this.templates(inner);
    }
  }

  /** A template entity has steps under names of its own, such as `turn_on` and `press`. */
  entitySteps(block: Config): void {
    const { trigger, triggers, condition, conditions, action, actions, variables, use_blueprint, ...platforms } = block;
    for (const { attributes, variables, ...entity } of Object.values(platforms).flatMap(partsOf)) {
      const isStep = (part: Config) => STEP_KEYS.some((key) => key in part);
      for (const value of Object.values(entity)) if (partsOf(value).some(isStep)) this.steps(value);
    }
  }
}

export function claimsOf(kind: string, config: Config): Claim[] {
  const gatherer = new Gatherer();
  if (kind === 'scene') gatherer.scene(config.entities);
  else {
    gatherer.triggers(config.triggers ?? config.trigger);
    gatherer.conditions(config.conditions ?? config.condition);
    gatherer.steps(config.actions ?? config.action ?? config.sequence);
    if (kind === 'template') gatherer.entitySteps(config);
    gatherer.templates(config);
  }
  return gatherer.claims;
}
