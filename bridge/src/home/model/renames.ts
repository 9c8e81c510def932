import { parseDocument, Scalar, visit } from 'yaml';
import type { Home } from '../../link/home.ts';
import { type Config, domainOf, isConfig } from './config.ts';
import { isCertain, type Reference, referencesOf } from './references.ts';

/** New entity ids by old ones. */
export type Renames = Map<string, string>;

/** Where an old id is written. In a path such as `states.light['hall']`, it is only the part after the domain. */
interface Spot {
  start: number;
  end: number;
  id: string;
  isPath: boolean;
  /** Written as `light.hall`, and not as the end of something longer. */
  isWhole: boolean;
}

/** A word after `domain.`, `domain['` or `domain'].`, with the quotes escaped as YAML or JSON may have them. */
const STEP = /\b(?<=(?<!\w)(\w+)(\.|['"\\ ]*\]\.|(?:['"\\ ]*\])?\[['"\\ ]+))\w+/g;
const AFTER_ACTION_KEY = /(?:action|service)["']?: *["']?$/;
const FILE_ENDING = /^\.(?:png|jpe?g|gif|svg|mp[34]|ya?ml|jinja)\b/;
/** These name an action after an entity, which keeps its name when the entity gets another. */
const ACTION_DOMAINS = new Set(['script', 'notify']);

function spotsIn(text: string, renames: Renames): Spot[] {
  return [...text.matchAll(STEP)].flatMap(({ 0: name, 1: word = '', 2: joint = '', index: start }) => {
    const from = start - joint.length - word.length;
    // An escaped line break, as in "\nlight.hall".
    const domain = text[from - 1] === '\\' ? word.slice(1) : word;
    const id = `${domain}.${name}`.toLowerCase();
    if (!renames.has(id)) return [];
    const before = text.slice(Math.max(0, from - 40), from);
    const end = start + name.length;
    if (AFTER_ACTION_KEY.test(before) || FILE_ENDING.test(text.slice(end, end + 8))) return [];
    const isWhole = joint === '.' && (!before.endsWith('.') || /\bstates\.$/.test(before));
    return { start: joint === '.' ? start - domain.length - 1 : start, end, id, isPath: joint !== '.', isWhole };
  });
}

function withWords(text: string, spots: Spot[], wordAt: (spot: Spot, index: number) => string): string {
  const parts = spots.map(
    (spot, at) =>
      text.slice(spots[at - 1]?.end ?? 0, spot.start) + (spot.isPath ? '' : `${domainOf(spot.id)}.`) + wordAt(spot, at),
  );
  return parts.join('') + text.slice(spots.at(-1)?.end ?? 0);
}

const rewritten = (text: string, spots: Spot[], renames: Renames) =>
  withWords(text, spots, ({ id }) => renames.get(id)?.split('.')[1] ?? '');

/** By spelling alone, which is good for looking at a draft under other ids. What is saved goes through `followed`. */
export function renamedConfig(config: Config, renames: Renames): Config {
  const text = JSON.stringify(config);
  return JSON.parse(rewritten(text, spotsIn(text, renames), renames));
}

/** The old ids that may be written in a value. */
export const oldIdsIn = (value: unknown, renames: Renames): string[] =>
  spotsIn(JSON.stringify(value ?? null), renames).map(({ id }) => id);

function fits(id: string, fragment: string): boolean {
  // The marks at both ends hold the first and the last part in place.
  const whole = `<${id}>`;
  let from = 0;
  return `<${fragment}>`.split('*').every((part) => {
    const at = whole.indexOf(part, from);
    from = at + part.length;
    return at >= 0;
  });
}

/** The old ids that references still name, or match with a pattern that the new id does not fit. */
export function oldIdsAmong(references: Reference[], renames: Renames): string[] {
  return references.flatMap(({ kind, id, role }) => {
    if (kind !== 'entity' && kind !== 'fragment') return [];
    if (renames.has(id)) return id;
    if (role !== 'pattern') return [];
    const pattern = kind === 'entity' ? `${id}*` : id;
    return [...renames].flatMap(([old, fresh]) => (fits(old, pattern) && !fits(fresh, pattern) ? old : []));
  });
}

/** An item's text may use an anchor from outside it. */
function configOf(yaml: string): Config {
  const document = parseDocument(yaml, { logLevel: 'silent', uniqueKeys: false });
  visit(document, { Alias: (_, alias) => (alias.resolve(document) ? undefined : new Scalar(null)) });
  try {
    const config: unknown = JSON.parse(JSON.stringify(document.toJS()));
    return isConfig(config) ? config : {};
  } catch {
    // It holds itself, or grows without bound, and is refused when it is planned.
    return {};
  }
}

const markOf = (index: number) => `spot${index}mark`;

function verdictOn({ id, isWhole }: Spot, meanings: Reference[]): 'follow' | 'keep' | 'ask' {
  const asEntity = meanings.filter(({ kind }) => kind === 'entity');
  const isMeant = asEntity.some(isCertain);
  if (asEntity.some(({ role }) => role === 'pattern' || role === 'made')) return 'ask';
  if (meanings.some(({ kind }) => kind === 'action' || kind === 'name')) return isMeant ? 'ask' : 'keep';
  if (isMeant) return 'follow';
  // A comment or a description has no meaning, and follows too.
  if (asEntity.length > 0 && ACTION_DOMAINS.has(domainOf(id))) return 'ask';
  return isWhole ? 'follow' : 'keep';
}

/** YAML or JSON. With its `config`, a text in which nothing has to change is not parsed again. */
export interface Written {
  kind: string;
  text: string;
  config?: Config;
}

/**
 * Each text with the new ids and no other byte moved, and the old ids in it that a person has to look at. Each place
 * that spells an old id gets a mark of its own, and the index says what it takes that mark for.
 */
export async function followed(home: Pick<Home, 'operation'>, all: Written[], renames: Renames) {
  const found = all.map((each) => ({ ...each, spots: spotsIn(each.text, renames) }));
  const marked = found.map(({ kind, text, config, spots }) => ({
    kind,
    config: (spots.length === 0 && config) || configOf(withWords(text, spots, (_, at) => markOf(at))),
  }));
  const named = await referencesOf(home, marked);
  return found.map(({ text, spots }, index) => {
    const references = named[index] ?? [];
    const meanings = Map.groupBy(references, ({ id }) => id.slice(id.indexOf('.') + 1));
    const { follow = [], ask = [] } = Object.groupBy(spots, (spot, at) =>
      verdictOn(spot, meanings.get(markOf(at)) ?? []),
    );
    const left = new Set([...ask.map(({ id }) => id), ...oldIdsAmong(references, renames)]);
    return { text: rewritten(text, follow, renames), left: [...left] };
  });
}
