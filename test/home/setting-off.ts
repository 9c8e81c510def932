// Works out a scenario that sets off each trigger of an automation, while its plain conditions hold.
import type { ScenarioStep } from '../../bridge/src/contract/home-scenarios.ts';

// biome-ignore lint/suspicious/noExplicitAny: other people's configuration
type Part = any;

const HOUR = 3600;
/** What such an event carries beyond the fields that a trigger asks for. */
const EVENT_FIELDS: Record<string, object> = {
  'ios.action_fired': { sourceDeviceName: 'basnijholt-iphone-13' },
  call_service: { service_data: { entity_id: 'light.hall' } },
  deconz_event: { event: 1002 },
};
const listed = (value: Part): Part[] => [value ?? []].flat();
const first = (value: Part): string | undefined => listed(value).map(String)[0];

/** A state before and after. */
function change(trigger: Part): [string, string] {
  const { above, below } = trigger;
  if (above !== undefined) return [String(above - 1), String(above + 0.5)];
  if (below !== undefined) return [String(below + 1), String(below - 0.5)];
  const isNumber = /^(?:sensor|input_number)\./.test(first(trigger.entity_id) ?? '');
  const [low, high] = isNumber ? ['20', '21'] : ['off', 'on'];
  const from = first(trigger.from);
  const to = first(trigger.to) ?? (from === high ? low : high);
  return [from ?? (to === low ? high : low), to];
}

function stepsFor(trigger: Part, after_seconds: number): ScenarioStep[] {
  if (trigger.trigger === 'event') {
    const event = first(trigger.event_type) ?? '';
    if (event === 'state_changed') return [{ after_seconds, entity_id: 'light.hall', state: 'on' }];
    return [{ after_seconds, event, data: { ...EVENT_FIELDS[event], ...trigger.event_data } }];
  }
  if (!trigger.entity_id) return [];
  return change(trigger).map((state, place) => ({
    after_seconds: after_seconds + place,
    entity_id: first(trigger.entity_id),
    ...(trigger.attribute ? { state: 'on', attributes: { [trigger.attribute]: state } } : { state }),
  }));
}

export function scenarioFor(automation: Part) {
  const triggers = listed(automation.triggers ?? automation.trigger);
  const held = listed(automation.conditions ?? automation.condition)
    .filter(({ condition, attribute }) => condition === 'state' && !attribute)
    .flatMap(({ entity_id, state }) => listed(entity_id).map((id) => [id, first(state)]));
  const isDaily = triggers.some(({ trigger }) => ['time', 'sun', 'template'].includes(trigger));
  return {
    start: '2027-01-04T12:00:00',
    states: Object.fromEntries(held),
    steps: triggers.flatMap((trigger, place) => stepsFor(trigger, 1 + place * HOUR)),
    seconds: (isDaily ? 25 : triggers.length + 1) * HOUR,
  };
}
