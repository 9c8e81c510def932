// A dashboard's new content, in which each masked part is a pointer to the real one.
import { isDeepStrictEqual } from 'node:util';
import { type Config, isConfig } from '../../model/config.ts';
import { holdsMask, PART_LISTS, type Path, partsIn, valueAt } from '../../model/dashboard-parts.ts';
import { slip } from '../drafts.ts';

/** A list, and the item in it. With no index, its end. */
export interface Place {
  path: Path;
  index: number | null;
}

export type Rearrangement = Place & ({ to: Place } | { removes: boolean; adds: Config | null });

class Kept {
  readonly from: Path;

  constructor(from: Path) {
    this.from = from;
  }
}

const startsWith = (path: Path, start: Path) => start.every((part, at) => part === path[at]);
const isFrame = (path: Path) => path.every((key) => key !== 'cards' && key !== 'badges');

/** Every path is read as the dashboard is now, so no edit shifts another. */
export function rearranged(config: Config, edits: Rearrangement[]): Config {
  const waiting = new Set(edits);
  const landing = (edit: Rearrangement) => ('to' in edit ? edit.to : edit);
  const isAt = (place: Place, path: Path, index: number | null) =>
    place.index === index && isDeepStrictEqual(place.path, path);

  function arriving(path: Path, index: number | null): unknown[] {
    return edits.flatMap((edit) => {
      if (!isAt(landing(edit), path, index) || (!('to' in edit) && edit.removes)) return [];
      waiting.delete(edit);
      return 'to' in edit ? itemAt(edit.path, edit.index ?? -1) : [edit.adds];
    });
  }
  function itemAt(path: Path, index: number): unknown[] {
    const edit = edits.find((each) => !('to' in each) && each.removes && isAt(each, path, index));
    if (!edit || 'to' in edit) return [rebuilt([...path, index])];
    waiting.delete(edit);
    return edit.adds ? [edit.adds] : [];
  }
  function listAt(path: Path): unknown[] {
    const items = [valueAt(config, path) ?? []].flat().flatMap((_, index) => {
      const leaves = edits.some((edit) => 'to' in edit && isAt(edit, path, index));
      return [...arriving(path, index), ...(leaves ? [] : itemAt(path, index))];
    });
    return [...items, ...arriving(path, null)];
  }
  function rebuilt(path: Path): unknown {
    const value = valueAt(config, path);
    const lists = edits.flatMap((edit) => [edit.path, landing(edit).path]).filter((list) => startsWith(list, path));
    if (lists.length === 0 || !isConfig(value)) return holdsMask(value) ? new Kept(path) : value;
    const edited = new Set(lists.map((list) => String(list[path.length])));
    const field = (key: string) => {
      if (edited.has(key) || (PART_LISTS.has(key) && Array.isArray(value[key]))) return listAt([...path, key]);
      return isFrame(path) ? rebuilt([...path, key]) : value[key];
    };
    return Object.fromEntries([...new Set([...Object.keys(value), ...edited])].map((key) => [key, field(key)]));
  }

  const result = rebuilt([]) as Config;
  if (waiting.size === 0) return result;
  throw slip('Something would move into itself, or into a part that another change removes or replaces.');
}

/** The content without its masks, and where each masked part comes from. One that was written out is found by content. */
export function withoutMasks(config: Config, present: Config | null) {
  const kept: { from: Path; to: Path }[] = [];
  const masked = holdsMask(present) ? [...partsIn(present)].filter(({ part }) => holdsMask(part)) : [];
  const used = new Set<unknown>();
  const viewName = (root: unknown, path: Path) => {
    const { path: name, title } = (valueAt(root, path.slice(0, 2)) ?? {}) as Config;
    return name ?? title ?? path[1];
  };

  /** Of parts that look alike, those of the same view come first, and each in turn. */
  function originOf(path: Path, fits: (part: unknown) => boolean): Path | undefined {
    const alike = masked.filter((each) => each.path.at(-2) === path.at(-2) && !used.has(each) && fits(each.part));
    const found = alike.find((each) => viewName(present, each.path) === viewName(config, path)) ?? alike[0];
    used.add(found);
    return found?.path;
  }
  function keep(from: Path, to: Path): null {
    kept.push({ from, to });
    return null;
  }
  function ownFields(value: Config, path: Path): Config {
    const fields = Object.keys(value).filter((key) => !PART_LISTS.has(key) && holdsMask(value[key]));
    if (fields.length === 0) return value;
    const fits = (part: unknown) => fields.every((key) => isDeepStrictEqual(valueAt(part, [key]), value[key]));
    const origin = path.length === 0 ? fits(present) && [] : isFrame(path) && originOf(path, fits);
    if (!origin) throw maskedAt([...path, fields[0] ?? '']);
    return { ...value, ...Object.fromEntries(fields.map((key) => [key, new Kept([...origin, key])])) };
  }
  function walk(value: unknown, path: Path): unknown {
    if (value instanceof Kept) return keep(value.from, path);
    const origin = path.length > 0 && holdsMask(value) && originOf(path, (part) => isDeepStrictEqual(part, value));
    if (origin) return keep(origin, path);
    if (!isConfig(value)) {
      if (holdsMask(value)) throw maskedAt(path);
      return value;
    }
    const field = (key: string, inner: unknown) => {
      if (inner instanceof Kept) return keep(inner.from, [...path, key]);
      if (!PART_LISTS.has(key) || !Array.isArray(inner)) return inner;
      return inner.map((part, index) => walk(part, [...path, key, index]));
    };
    return Object.fromEntries(Object.entries(ownFields(value, path)).map(([key, inner]) => [key, field(key, inner)]));
  }
  return { config: walk(config, []) as Config, kept };
}

const maskedAt = (path: Path) =>
  slip(
    `${path.join('/')} holds a mask. A card with a secret or something hidden can be moved, left out, or kept once and exactly as you read it. Only a person can edit it.`,
  );
