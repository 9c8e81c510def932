// Which values an entity's state or attribute can have.
import { domainOf } from '../../model/config.ts';
import type { Known, Prospect, Vocabulary } from './slip.ts';

export interface Subject extends Known {
  id: string;
  vocabulary: Vocabulary | undefined;
}

/** With `closed` there are no other values. With `usual` others are rare, and with `some` they are common. */
export type Takes = { are: 'closed' | 'usual' | 'some'; values: string[] } | { are: 'numbers' | 'times' };

/** Home Assistant's own code works out the state of these, so no integration can add to them. */
const CLOSED = new Set(
  `alarm_control_panel alert assist_satellite automation binary_sensor calendar camera cover fan humidifier input_boolean
   lawn_mower light lock plant remote schedule script siren sun switch timer update vacuum valve`.split(/\s+/),
);
const NUMBERS = new Set(['counter', 'input_number', 'number', 'todo', 'zone']);
const TIMES = new Set(['button', 'event', 'input_button', 'scene', 'date', 'datetime', 'time', 'input_datetime']);

export const isAbsent = (state: unknown) => state === 'unavailable' || state === 'unknown';
export const isNumber = (value: unknown) => String(value).trim() !== '' && !Number.isNaN(Number(value));
export const isMasked = (value: unknown) => /\[(?:redacted|hidden)\]|^!\w+ /.test(String(value));

const textsIn = (value: unknown) => (Array.isArray(value) && value.length > 0 ? value.map(String) : undefined);

function zonesOf({ snapshot }: Prospect): string[] {
  const zones = snapshot.states.values().filter(({ entity_id: id }) => id.startsWith('zone.') && id !== 'zone.home');
  return [...zones.map(({ entity_id, attributes }) => String(attributes.friendly_name ?? entity_id.slice(5)))];
}

function statesOf({ id, state, attributes, vocabulary }: Subject, prospect: Prospect): Takes {
  const domain = domainOf(id);
  const own = vocabulary?.states ?? [];
  const listed = textsIn(attributes.options ?? attributes.hvac_modes ?? attributes.operation_list);
  if (CLOSED.has(domain) && own.length > 0) return { are: 'closed', values: own };
  if (NUMBERS.has(domain)) return { are: 'numbers' };
  if (TIMES.has(domain)) return { are: 'times' };
  // An integration may change the options of a select at any time.
  if (listed && (domain === 'select' || domain === 'water_heater')) return { are: 'usual', values: listed };
  if (listed && (domain === 'input_select' || domain === 'climate' || attributes.device_class === 'enum')) {
    return { are: 'closed', values: listed };
  }
  if (domain === 'person' || domain === 'device_tracker') {
    return { are: domain === 'person' ? 'usual' : 'some', values: [...own, ...zonesOf(prospect)] };
  }
  if (['climate', 'media_player', 'weather', 'group'].includes(domain) && own.length > 0) {
    return { are: domain === 'media_player' ? 'closed' : 'usual', values: own };
  }
  if (domain === 'sensor' && /^(?:timestamp|date)$/.test(String(attributes.device_class))) return { are: 'times' };
  if (domain === 'sensor' && (attributes.unit_of_measurement || attributes.state_class)) return { are: 'numbers' };
  return { are: 'some', values: isAbsent(state) || isNumber(state) ? [] : [state] };
}

function valuesOf({ attributes, vocabulary }: Subject, attribute: string): Takes {
  const listed = textsIn(attributes[`${attribute}s`]);
  if (listed && /_(?:mode|type)$/.test(attribute)) return { are: 'usual', values: listed };
  const words = vocabulary?.words.filter((word) => word.attribute === attribute).map(({ value }) => value) ?? [];
  if (attribute === 'hvac_action' && words.length > 0) return { are: 'usual', values: [...new Set(words)] };
  return { are: 'some', values: textsIn(attributes[`${attribute}_list`]) ?? [] };
}

/** What the entity shows now outranks what it should show. */
export function takesOf(subject: Subject, attribute: string | null, prospect: Prospect): Takes {
  const takes = attribute ? valuesOf(subject, attribute) : statesOf(subject, prospect);
  const now = attribute ? subject.attributes[attribute] : subject.state;
  if ('values' in takes && takes.values.some(isMasked)) return { are: 'some', values: [] };
  if (typeof now !== 'string' || isAbsent(now) || isMasked(now)) return takes;
  if ('values' in takes) return takes.values.includes(now) ? takes : { are: 'some', values: [...takes.values, now] };
  return (takes.are === 'numbers' ? isNumber(now) : /^\d/.test(now)) ? takes : { are: 'some', values: [now] };
}
