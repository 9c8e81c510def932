import type { HassEntities, HassEntity } from 'home-assistant-js-websocket';

/** The state of one of these changes when it is edited, and when it runs. */
const CONFIGURED = /^(automation|script|scene)\./;

const bearsOnFindings = ({ entity_id, state, attributes }: HassEntity) =>
  state === 'unavailable' || attributes.device_class === 'battery' || CONFIGURED.test(entity_id);

/** Whether findings may differ between two moments. Home Assistant keeps the object of a state that has not changed. */
export function mayChangeFindings(before: HassEntities, after: HassEntities): boolean {
  if (before === after) return false;
  const entries = Object.entries(after);
  if (entries.length !== Object.keys(before).length) return true;
  return entries.some(([id, now]) => {
    const was = before[id];
    return was !== now && (!was || bearsOnFindings(was) || bearsOnFindings(now));
  });
}
