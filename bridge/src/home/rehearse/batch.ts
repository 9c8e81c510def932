// Which of a change's items are worth a rehearsal, and which there is room for.
import { isDeepStrictEqual } from 'node:util';
import { type Config, isConfig, listed } from '../model/config.ts';
import type { Cast, Subject } from './cast.ts';

const MOST_RUNNERS = 20;
const LABELS = new Set(['id', 'alias', 'description', 'icon', 'trace']);
/** The recorder has states and events, and none of what these listen to. */
const UNRECORDED = new Set(['webhook', 'mqtt', 'conversation', 'homeassistant']);

/** One item of a change. */
export interface Edited extends Subject {
  /** In the change's items. */
  place: number;
  /** Under which its scenarios are kept, before and after. */
  addresses: { before: string[]; after: string[] };
  /** It only follows a rename. */
  follows: boolean;
  /** Its blueprint or its macros change. */
  isReached?: boolean;
}

export const runs = ({ kind }: Subject) => kind === 'automation' || kind === 'script';

const substanceOf = (config: Config | null) => config && Object.entries(config).filter(([key]) => !LABELS.has(key));

export const behavesOtherwise = ({ before, after, follows, isReached }: Edited) =>
  isReached || (!follows && !isDeepStrictEqual(new Map(substanceOf(before)), new Map(substanceOf(after))));

const triggersOf = (config: Config | null) => listed(config?.triggers ?? config?.trigger);

export function hasPast({ kind, before, after }: Subject): boolean {
  const isRecorded = (trigger: unknown) =>
    !isConfig(trigger) || !UNRECORDED.has(String(trigger.trigger ?? trigger.platform));
  return (
    kind === 'automation' &&
    [before, after].some((config) => config?.use_blueprint || triggersOf(config).some(isRecorded))
  );
}

/** The past gives an input its values, whatever its settings are. */
const shapesPast = ({ kind, entity_id }: Subject) =>
  entity_id !== undefined && kind !== 'automation' && !kind.startsWith('input_');

/** Whether the past would set off anything that the change alters. */
export function isPastTelling({ subjects, neighbours }: Cast): boolean {
  const used = subjects.flatMap(({ item }) => (shapesPast(item) && item.entity_id) || []);
  return (
    subjects.some(({ item }) => hasPast(item)) ||
    neighbours.some(({ item, reads, sets }) => hasPast(item) && used.some((id) => reads.has(id) || sets.has(id)))
  );
}

/** Scripts, helpers and the like all stay, since an automation may need them. `isTried` ones come first. */
export function withinBounds(all: Edited[], isTried: (item: Edited) => boolean): Edited[] {
  const isRetimed = ({ before, after }: Edited) => !isDeepStrictEqual(triggersOf(before), triggersOf(after));
  const weightOf = (item: Edited) => 4 * Number(isTried(item)) + 2 * Number(hasPast(item)) + Number(isRetimed(item));
  const automations = all.filter(({ kind }) => kind === 'automation');
  const spare = new Set(automations.toSorted((one, other) => weightOf(other) - weightOf(one)).slice(MOST_RUNNERS));
  return all.filter((item) => !spare.has(item));
}
