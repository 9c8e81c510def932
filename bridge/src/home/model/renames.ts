import { type Config, domainOf } from './config.ts';
import type { Reference } from './references.ts';

/** New entity ids by old ones. */
export type Renames = Map<string, string>;

/** Where an old id is written. In a path such as `states.light['hall']`, it is only the part after the domain. */
export interface Spot {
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

export function spotsIn(text: string, renames: Renames): Spot[] {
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

export function withWords(text: string, spots: Spot[], wordAt: (spot: Spot, index: number) => string): string {
  const parts = spots.map(
    (spot, at) =>
      text.slice(spots[at - 1]?.end ?? 0, spot.start) + (spot.isPath ? '' : `${domainOf(spot.id)}.`) + wordAt(spot, at),
  );
  return parts.join('') + text.slice(spots.at(-1)?.end ?? 0);
}

export const rewritten = (text: string, spots: Spot[], renames: Renames) =>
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
