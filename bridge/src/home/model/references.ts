// What a piece of configuration names. Home Assistant and Jinja say so; this asks them once for each content.
import { hash } from 'node:crypto';
import type { Home } from '../../link/home.ts';
import type { Reference } from '../../link/wire/references.ts';
import { type Config, domainOf, idsIn, isConfig, isTemplate } from './config.ts';
import { ENTITY_DOMAINS } from './entities.ts';

export type { Reference };

/** `kind` is an item's, or `helper`, or `dashboard` for any part of one. It need not exist yet. */
export interface Subject {
  kind: string;
  config: Config;
}

const MOST_KNOWN = 20_000;
/** A part of what one request may hold, and little enough that others get their turn in Home Assistant. */
const REQUEST_CHARACTERS = 500_000;
const CERTAIN = new Set<Reference['role']>(['trigger', 'condition', 'action', 'template', 'setting']);

/** By content, the longest unused first. */
const known = new Map<string, Reference[]>();
/** A listing keeps its objects until a file changes, so each is hashed once. */
const digests = new WeakMap<Config, { digest: string; size: number }>();

function keyed({ kind, config }: Subject) {
  let measured = digests.get(config);
  if (!measured) {
    const text = JSON.stringify(config);
    measured = { digest: hash('sha256', text, 'base64'), size: text.length };
    digests.set(config, measured);
  }
  return { subject: { kind, config }, key: `${kind} ${measured.digest}`, size: measured.size };
}

function inRequests<Each extends { size: number }>(all: Iterable<Each>): Each[][] {
  const requests: Each[][] = [];
  let room = 0;
  for (const each of all) {
    if (each.size > room) {
      requests.push([]);
      room = REQUEST_CHARACTERS;
    }
    requests.at(-1)?.push(each);
    room -= each.size;
  }
  return requests;
}

/** For each subject, what it names, with its blueprint filled in. An id that depends on a state cannot be seen. */
export async function referencesOf(home: Pick<Home, 'operation'>, subjects: Subject[]): Promise<Reference[][]> {
  const wanted = subjects.map(keyed);
  const found = new Map(wanted.map(({ key }) => [key, known.get(key)]));
  const unknown = new Map(wanted.filter(({ key }) => !found.get(key)).map((each) => [each.key, each]));
  for (const request of inRequests(unknown.values())) {
    const answers = await home.operation('references', { subjects: request.map(({ subject }) => subject) });
    for (const [index, { key }] of request.entries()) found.set(key, answers[index]);
  }
  for (const { key, subject } of wanted) {
    known.delete(key);
    // A blueprint can change while the item does not, so the integration remembers these.
    if (!('use_blueprint' in subject.config)) known.set(key, found.get(key) ?? []);
  }
  for (const key of known.keys().take(Math.max(0, known.size - MOST_KNOWN))) known.delete(key);
  return wanted.map(({ key }) => found.get(key) ?? []);
}

/** Whether Home Assistant will look the id up, so that it is a fault if there is no such thing. */
export const isCertain = ({ role }: Reference) => CERTAIN.has(role);

export const idsOf = (references: Reference[], kind: Reference['kind']): string[] => [
  ...new Set(references.flatMap((each) => (each.kind === kind ? each.id : []))),
];

interface References {
  entities: string[];
  actions: string[];
  devices: string[];
}

const ID = /^[a-z][a-z\d_]*\.[a-z\d_]+$/;
const ENTITY_KEY = /(?:^|_)entit(?:y|y_id|y_ids|ies)$/;
const ACTION_KEYS = new Set(['action', 'service', 'service_template', 'perform_action']);
/** Below these, `action` and `device_id` are somebody else's words. */
const PAYLOAD_KEYS = new Set(['data', 'data_template', 'service_data', 'event_data', 'variables']);
/** These hold names that only look like ids, such as `timer.finished` and `light.turned_on`. */
const NAME_KEYS = new Set(['trigger', 'platform', 'condition', 'event', 'event_type', 'id', 'path', 'topic']);
const PROSE_KEYS = new Set(['alias', 'description', 'note', 'default_entity_id']);

const TEMPLATE_CODE = /\{\{[\s\S]*?\}\}|\{%[\s\S]*?%\}/g;
/** A quoted id that is not the start of a longer, computed one. */
const QUOTED_ID = /(\(\s*)?(['"])([a-z][a-z\d_]*\.[a-z\d_]*[a-z\d])\2(?!\s*[~+])/g;
const STATES_PATH = /\bstates\.([a-z][a-z\d_]*\.[a-z\d_]+)/g;

function entitiesInTemplate(template: string, namesAction: boolean): string[] {
  const code = (template.match(TEMPLATE_CODE) ?? []).join('\n');
  const quoted = [...code.matchAll(QUOTED_ID)].filter(([, isArgument]) => isArgument || !namesAction);
  return [
    ...quoted.map(([, , , id = '']) => id).filter((id) => ENTITY_DOMAINS.has(domainOf(id))),
    ...[...code.matchAll(STATES_PATH)].map(([, id = '']) => id),
  ].filter((id) => !/\.(?:turn_on|turn_off|toggle)$/.test(id));
}

/**
 * What an automation, script, scene, helper or dashboard names, in its templates too. An id that a template computes
 * cannot be seen. With `enabledOnly`, steps that are switched off are left out.
 */
export function referencesIn(config: unknown, { enabledOnly = false } = {}): References {
  const entities = new Set<string>();
  const actions = new Set<string>();
  const devices = new Set<string>();

  function read(text: string, key: string, inPayload: boolean): void {
    const namesAction = ACTION_KEYS.has(key) && !inPayload;
    if (PROSE_KEYS.has(key)) return;
    if (isTemplate(text)) for (const id of entitiesInTemplate(text, namesAction)) entities.add(id);
    else if (key === 'device_id' && /^[\da-f]{32}$/.test(text)) devices.add(text);
    else if (ENTITY_KEY.test(key)) for (const id of idsIn(text)) ID.test(id) && entities.add(id);
    else if (namesAction && ID.test(text.toLowerCase())) actions.add(text.toLowerCase());
    else if (NAME_KEYS.has(key) || ACTION_KEYS.has(key)) return;
    else if (ID.test(text) && ENTITY_DOMAINS.has(domainOf(text))) entities.add(text);
  }

  function walk(value: unknown, key: string, inPayload: boolean): void {
    if (typeof value === 'string') read(value, key, inPayload);
    else if (Array.isArray(value)) for (const each of value) walk(each, key, inPayload);
    else if (isConfig(value) && !(enabledOnly && value.enabled === false)) {
      for (const [name, inner] of Object.entries(value)) {
        // A scene lists its entities as keys.
        if (key === 'entities' && ID.test(name)) entities.add(name);
        walk(inner, name, inPayload || PAYLOAD_KEYS.has(name));
      }
    }
  }

  walk(config, '', false);
  return { entities: [...entities], actions: [...actions], devices: [...devices] };
}
