import { isDeepStrictEqual } from 'node:util';
import { type Config, isConfig, isTemplate, listed } from '../../model/config.ts';
import type { ItemKind } from '../../model/home-files.ts';
import type { Renames } from '../../model/renames.ts';
import { areSynonyms, isStructure, targetedLike } from './spelling.ts';
import { retouchesBetween } from './templates.ts';

/** One difference between an item's old and new content. Edits are alike only if their sentences are the same. */
export interface Edit {
  sentence: string;
  /** `spelling` and `upkeep` leave what the item does as it was. */
  effect: 'spelling' | 'upkeep' | 'behaviour';
}

interface Place {
  keys: string[];
  /** The keys, with the kind of each trigger, condition, step or card on the way. */
  trail: string[];
}

const ID = /(?<!\w)(?!states\.)([a-z_]\w*\.\w+)/;
const KIND_KEYS = ['action', 'service', 'trigger', 'platform', 'condition', 'type'];

const shown = (value: unknown) => JSON.stringify(value);
/** Quoted unless plain, so that no key can pass for a part of the sentence. */
const word = (key: string) => (/^[\w.-]+$/.test(key) ? key : shown(key));
const at = ({ trail }: Place) => trail.map(word).join(' › ');
const within = ({ keys, trail }: Place, key: string): Place => ({ keys: [...keys, key], trail: [...trail, key] });

/** The ids that were swapped, if the texts differ in nothing else. */
function swapsBetween(before: string, after: string): [string, string][] | undefined {
  const [old, fresh] = [before.split(ID), after.split(ID)];
  if (old.length !== fresh.length || old.some((part, index) => index % 2 === 0 && part !== fresh[index])) return;
  return old.flatMap((part, index): [string, string][] => (part === fresh[index] ? [] : [[part, fresh[index] ?? '']]));
}

class Comparison {
  readonly edits: Edit[] = [];
  readonly #renames: Renames;
  /** The ids that the new content still has. */
  readonly #kept: Set<string>;
  readonly #replaced: Renames = new Map();
  readonly #kind: ItemKind | undefined;

  constructor(after: Config, renames: Renames, kind?: ItemKind) {
    this.#renames = renames;
    this.#kept = new Set(
      JSON.stringify(after)
        .replace(/\\[nrt]/g, ' ')
        .split(ID),
    );
    this.#kind = kind;
  }

  compare(before: unknown, after: unknown, place: Place): void {
    if (shown(before) === shown(after)) return;
    if (isConfig(before) && isConfig(after)) this.#mappings(before, after, place);
    else if (Array.isArray(before) && Array.isArray(after)) this.#lists(before, after, place);
    else if (this.#kind && isStructure(place.keys) && [before, after].flat().every(isConfig)) {
      // One of them is a list by now, and Home Assistant takes one mapping for a list of one.
      this.#say(
        Array.isArray(after) ? 'Write a single entry as a list' : 'Write a list of one as its entry',
        'spelling',
      );
      this.#lists(listed(before), listed(after), place);
    } else if (!this.#swapped(before, after, place) && !this.#retouched(before, after, place)) {
      this.#say(`Change ${at(place)} from ${shown(before)} to ${shown(after)}`);
    }
  }

  #say(sentence: string, effect: Edit['effect'] = 'behaviour'): void {
    this.edits.push({ sentence, effect });
  }

  /** Where an id stood does not matter if it is renamed in the home, or replaced in the whole item. */
  #swapped(before: unknown, after: unknown, { keys }: Place): boolean {
    const swaps = typeof before === 'string' && typeof after === 'string' && swapsBetween(before, after);
    if (!swaps) return false;
    const isRenamed = ([old, fresh]: [string, string]) => this.#renames.get(old) === fresh;
    const isEntity = keys.at(-1) === 'entity_id' || keys.at(-1) === 'entity' || /\{[{%]/.test(String(before));
    if (!swaps.every((swap) => isRenamed(swap) || (isEntity && !this.#kept.has(swap[0])))) return false;
    for (const [old, fresh] of swaps) {
      const follow = this.#renames.size > 1 ? 'Follow the new entity ids' : `Follow the rename of ${old} to ${fresh}`;
      if (isRenamed([old, fresh])) this.#say(follow, 'upkeep');
      else if (this.#replaced.get(old) !== fresh) this.#say(`Use ${fresh} wherever it used ${old}`);
      this.#replaced.set(old, fresh);
    }
    return true;
  }

  #retouched(before: unknown, after: unknown, place: Place): boolean {
    const retouches = isTemplate(before) && isTemplate(after) && retouchesBetween(String(before), String(after));
    if (!retouches) return false;
    for (const each of retouches) {
      const where = each.isFilter ? 'templates' : `the template of ${at(place)}`;
      const sentence = `Change ${shown(each.before)} to ${shown(each.after)} in ${where}`;
      if (!each.isFilter || !this.edits.some((edit) => edit.sentence === sentence)) this.#say(sentence);
    }
    return true;
  }

  #lists(before: unknown[], after: unknown[], place: Place): void {
    if (before.length === after.length) {
      for (const [index, entry] of before.entries()) this.compare(entry, after[index], place);
      return;
    }
    const most = Math.min(before.length, after.length);
    let [head, tail] = [0, 0];
    while (head < most && shown(before[head]) === shown(after[head])) head++;
    while (head + tail < most && shown(before.at(-1 - tail)) === shown(after.at(-1 - tail))) tail++;
    const [gone, come] = [before, after].map((list) =>
      list
        .slice(head, list.length - tail)
        .map(shown)
        .join(', '),
    );
    const where = `${tail === 0 ? 'at the end' : head === 0 ? 'at the start' : `after entry ${head}`} of ${at(place)}`;
    this.#say(
      gone && come ? `Replace ${gone} with ${come} ${where}` : `${gone ? 'Remove' : 'Add'} ${gone || come} ${where}`,
    );
  }

  #mappings(written: Config, wanted: Config, outer: Place): void {
    const [before, after] = this.#withTargetsAlike(written, wanted, outer);
    const kind = outer.keys.length > 0 && KIND_KEYS.map((key) => before[key]).find((each) => typeof each === 'string');
    const place = kind ? { ...outer, trail: [...outer.trail, kind] } : outer;
    const added = new Set(Object.keys(after).filter((key) => !Object.hasOwn(before, key)));
    for (const [key, value] of Object.entries(before)) {
      const successor = Object.hasOwn(after, key) ? key : this.#successorOf(key, value, added, after, place);
      if (successor === undefined) this.#keyed('Remove', key, value, place);
      else this.compare(value, after[successor], within(place, successor));
    }
    for (const key of added) this.#keyed('Add', key, after[key], place);

    // Variables are worked out from top to bottom.
    const orderOf = (one: Config, other: Config) => shown(Object.keys(one).filter((key) => Object.hasOwn(other, key)));
    if (place.keys.at(-1)?.endsWith('variables') && orderOf(before, after) !== orderOf(after, before)) {
      this.#say(`Reorder ${at(place)} from ${orderOf(before, after)} to ${orderOf(after, before)}`);
    }
  }

  #withTargetsAlike(before: Config, after: Config, { keys }: Place): [Config, Config] {
    if (!this.#kind) return [before, after];
    const [moved, movedBack] = [targetedLike(before, after, keys), targetedLike(after, before, keys)];
    if (moved || movedBack) this.#say(`Move entity_id ${moved ? 'under' : 'out of'} target`, 'spelling');
    return [moved ?? before, movedBack ?? after];
  }

  /** Takes from `added` the key that now stands for this one. */
  #successorOf(key: string, value: unknown, added: Set<string>, after: Config, place: Place): string | undefined {
    const synonym = added.values().find((other) => this.#kind && areSynonyms(key, other, place.keys));
    const renamed = this.#renames.get(key);
    const successor =
      synonym ??
      added.values().find((other) => other === renamed) ??
      added.values().find((other) => isDeepStrictEqual(value, after[other]));
    if (successor === undefined) return undefined;
    added.delete(successor);
    if (synonym) this.#say(`Write “${key}:” as “${synonym}:”`, 'spelling');
    else if (successor === renamed) this.#swapped(key, successor, place);
    else this.#say(`Rename the key ${at(within(place, key))} to ${word(successor)}`);
    return successor;
  }

  #keyed(verb: 'Add' | 'Remove', key: string, value: unknown, place: Place): void {
    const [outer = '', ...deeper] = place.keys;
    const isOwnId =
      this.#kind === 'template'
        ? key === 'unique_id' && deeper.length === 0 && !outer.endsWith('variables')
        : key === 'id' && !outer && (this.#kind === 'automation' || this.#kind === 'scene');
    if (isOwnId) {
      this.#say(verb === 'Add' ? `Give each its own ${key}` : `Remove the ${key} of each`, 'upkeep');
    } else this.#say(`${verb} ${at(within(place, key))}: ${shown(value)}`);
  }
}

/**
 * Every difference between two versions of an item. `renames` are those that the same change makes in the home.
 * Only an item in YAML has a `kind`.
 */
export function editsBetween(before: Config, after: Config, renames: Renames, kind?: ItemKind): Edit[] {
  const comparison = new Comparison(after, renames, kind);
  comparison.compare(before, after, { keys: [], trail: [] });
  return comparison.edits;
}
