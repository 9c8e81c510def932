// The home that is frozen, the changes that Codex proposes to it, and how to see what they touch.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { HomeAssistant } from '../../dev/stack/home-assistant.ts';
import { setHomeOptions, withSocket } from '../../dev/stack/home-assistant-api.ts';

const DASHBOARD = 'wall-tablet';
const PIN = 'input_text.shed_pin';
export const HIDDEN = 'light.bedroom';

export const CONFIGURATION = 'input_text:\ntimer:\n';
export const FILES = {
  'secrets.yaml': 'porch_delay: "00:05:00"\n',
  'scripts.yaml': `# The shed, côté jardin
open_shed:
  alias: Open the shed
  sequence:
    - action: lock.unlock
      target:
        entity_id: lock.front_door
      data:
        code: "4711" # as on the keypad
    - delay: !secret porch_delay
`,
};

const card = (entity: string) => ({
  kind: 'dashboard',
  dashboard: DASHBOARD,
  path: 'views/0/cards',
  config: { type: 'tile', entity },
});

/** Between them, they touch YAML and each kind of thing that Home Assistant stores, some of it beside a secret. */
export const APPLIED = [
  { kind: 'automation', ref: 'hall_light_on_motion', replace: [{ old: 'below: 5', new: 'below: 20' }] },
  { kind: 'scene', ref: 'scene.film_night', delete: true },
  { kind: 'helper', domain: 'timer', config: { name: 'Tea', duration: '00:04:00' } },
  { kind: 'helper', entity_id: PIN, config: { icon: 'mdi:key' } },
  { kind: 'entity', entity_id: 'switch.coffee_machine', name: 'Coffee', area: 'Pantry', labels: ['Hot'] },
  card('light.kitchen'),
];
export const WAITING = [
  { kind: 'automation', ref: 'kitchen_light_off', replace: [{ old: '00:10', new: '00:20' }] },
  { kind: 'script', ref: 'open_shed', replace: [{ old: 'Open the shed', new: 'Unlock the shed' }] },
  { kind: 'helper', domain: 'template', config: { template_type: 'sensor', name: 'Answer', state: '{{ 42 }}' } },
  { kind: 'entity', entity_id: 'light.porch', name: 'Lantern' },
  card('light.hall'),
];

export async function prepareHome({ url, adminToken }: HomeAssistant): Promise<void> {
  const hidden_label = await withSocket(url, adminToken, async (socket) => {
    const send = socket.sendMessagePromise.bind(socket);
    const camera = { type: 'iframe', url: 'http://cam.local/?token=abcdef123456' };
    await send({ type: 'lovelace/dashboards/create', url_path: DASHBOARD, title: 'Wall tablet' });
    await send({ type: 'lovelace/config/save', url_path: DASHBOARD, config: { views: [{ cards: [camera] }] } });
    await send({ type: 'input_text/create', name: 'Shed PIN', initial: '4711' });
    const { label_id } = await send<{ label_id: string }>({ type: 'config/label_registry/create', name: 'Ours' });
    await send({ type: 'config/entity_registry/update', entity_id: HIDDEN, labels: [label_id] });
    return label_id;
  });
  await setHomeOptions(url, adminToken, { access: 'change', hidden_label });
}

/** What the changes touch, read from Home Assistant itself. */
export function lookAtHome({ url, adminToken, config }: HomeAssistant) {
  return withSocket(url, adminToken, async (socket) => {
    const send = socket.sendMessagePromise.bind(socket);
    const names = async (type: string) => (await send<{ name: string }[]>({ type })).map(({ name }) => name).sort();
    const entity = async (entity_id: string) => {
      const entry = await send<Record<string, unknown>>({ type: 'config/entity_registry/get', entity_id });
      return { name: entry.name, area_id: entry.area_id, labels: entry.labels };
    };
    const read = (name: string) => readFileSync(join(config, `${name}.yaml`), 'utf8');
    return {
      automations: read('automations'),
      scripts: read('scripts'),
      scenes: read('scenes'),
      dashboard: await send({ type: 'lovelace/config', url_path: DASHBOARD }),
      texts: await send({ type: 'input_text/list' }),
      timers: await names('timer/list'),
      templates: (await send<unknown[]>({ type: 'config_entries/get', domain: 'template' })).length,
      areas: await names('config/area_registry/list'),
      labels: await names('config/label_registry/list'),
      coffee: await entity('switch.coffee_machine'),
      porch: await entity('light.porch'),
    };
  });
}

/** The kinds that came with 0.2.0. They touch nothing that `lookAtHome` sees. */
export const TIDIED = [
  { kind: 'file', path: 'custom_templates/greet.jinja', text: '{% macro greet() %}Hello{% endmacro %}\n' },
  { kind: 'dashboard', dashboard: 'on-the-phone', path: '', config: { views: [{ title: 'Phone' }] } },
  { kind: 'entity', entity_id: 'light.kitchen', aliases: ['Big light'] },
  { kind: 'floor', name: 'Loft' },
  { kind: 'category', scope: 'script', name: 'Garden' },
  { kind: 'energy', edits: [{ type: 'device', config: { stat_consumption: 'utility:kettle' } }] },
  { kind: 'call', action: 'light.turn_off', target: { entity_id: 'light.kitchen' } },
];

export function lookAtTidied({ url, adminToken, config }: HomeAssistant) {
  return withSocket(url, adminToken, async (socket) => {
    const send = socket.sendMessagePromise.bind(socket);
    const each = async (field: string, message: { type: string; scope?: string }) =>
      (await send<Record<string, string>[]>(message)).map((item) => item[field]).sort();
    const kitchen = await send<{ aliases: unknown }>({
      type: 'config/entity_registry/get',
      entity_id: 'light.kitchen',
    });
    return {
      hasMacro: existsSync(join(config, 'custom_templates/greet.jinja')),
      dashboards: await each('url_path', { type: 'lovelace/dashboards/list' }),
      aliases: kitchen.aliases,
      floors: await each('name', { type: 'config/floor_registry/list' }),
      categories: await each('name', { type: 'config/category_registry/list', scope: 'script' }),
      meters: (await send<{ device_consumption: unknown }>({ type: 'energy/get_prefs' })).device_consumption,
    };
  });
}
