// What a piece of configuration names. Home Assistant and Jinja say so; this asks them once for each content.
import { hash } from 'node:crypto';
import type { Home } from '../../link/home.ts';
import type { Reference } from '../../link/wire/references.ts';
import type { Config } from './config.ts';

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
