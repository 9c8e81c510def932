// Which actions and entities are sensitive. Control asks for these every time, and a proposal calls them out.

import type { HomeSnapshot } from '../../link/home.ts';
import { domainOf } from '../model/config.ts';
import { directMembersOf } from '../model/entities.ts';

export type Risk = 'lock' | 'alarm' | 'door' | 'message' | 'system' | 'capture' | 'indirect' | 'group';

const DOMAIN_RISKS = new Map<string, Risk>([
  ['lock', 'lock'],
  ['alarm_control_panel', 'alarm'],
  ['siren', 'alarm'],
  ['notify', 'message'],
  ['persistent_notification', 'message'],
  ['tts', 'message'],
  ['assist_satellite', 'message'],
  ['update', 'system'],
  ['hassio', 'system'],
  ['script', 'indirect'],
  ['scene', 'indirect'],
  ['button', 'indirect'],
  ['input_button', 'indirect'],
  ['group', 'group'],
]);

const ACTION_RISKS = new Map<string, Risk>([
  ['homeassistant.restart', 'system'],
  ['homeassistant.stop', 'system'],
  ['automation.trigger', 'indirect'],
  ['remote.send_command', 'indirect'],
  ['camera.snapshot', 'capture'],
  ['camera.record', 'capture'],
  ['camera.play_stream', 'capture'],
  ['image.snapshot', 'capture'],
]);

const DOOR_CLASSES = new Set(['garage', 'gate', 'door']);
const SHADE_CLASSES = new Set(['awning', 'blind', 'curtain', 'damper', 'shade', 'shutter', 'window']);
export const RELAY_DOMAINS = new Set(['switch', 'valve']);

/** These work on an entity of any domain, as that domain's own action would. */
export const isGeneric = (action: string) => /^homeassistant\.(?:turn_on|turn_off|toggle)$/.test(action);

export const riskOfAction = (action: string) => ACTION_RISKS.get(action) ?? DOMAIN_RISKS.get(domainOf(action));

/** It may be wired to anything, a garage door or the water main included, and no name can rule that out. */
export function isRelay(id: string, { states }: HomeSnapshot): boolean {
  if (domainOf(id) !== 'cover') return RELAY_DOMAINS.has(domainOf(id));
  return !SHADE_CLASSES.has(states.get(id)?.attributes.device_class ?? '');
}

export function riskOfEntity(id: string, snapshot: HomeSnapshot): Risk | undefined {
  const domain = domainOf(id);
  const kind = snapshot.states.get(id)?.attributes.device_class;
  if (domain === 'cover' && kind && DOOR_CLASSES.has(kind)) return 'door';
  const isGroup = snapshot.entities.get(id)?.platform === 'group' || directMembersOf(id, snapshot).length > 0;
  return DOMAIN_RISKS.get(domain) ?? (isGroup ? 'group' : undefined);
}
