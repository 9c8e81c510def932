import type { HomeSnapshot } from '../../../link/home.ts';
import type { Args, Result } from '../../../link/wire/requests.ts';
import { type Config, someOf } from '../../model/config.ts';
import { clip } from '../../results.ts';

/** Something that Home Assistant loads, and that does not do what it says. */
export interface Slip {
  /** `passing` is a doubt that rests on how things are at this moment. */
  grade: 'certain' | 'doubtful' | 'passing';
  /** Whole sentences that do not name the item, so that like slips read alike. */
  text: string;
  /** The ids and values that are at fault. */
  about: unknown[];
  /** Set when the index of references finds it too. */
  isMissing?: boolean;
}

export type Use = Args<'review_facts'>['uses'][number];
export type UseFacts = Result<'review_facts'>['uses'][number];
export type Reading = Result<'review_facts'>['templates'][number][number];
export type Vocabulary = Result<'review_facts'>['domains'][number];

export interface Written {
  kind: string;
  config: Config;
  /** Its blueprint is being written too, so the blueprint's own slips count. */
  answersForBlueprint?: boolean;
}

export interface Known {
  state: string;
  attributes: Record<string, unknown>;
}

/** The home that items are checked against: today's, or the one that a batch will leave. */
export interface Prospect {
  snapshot: HomeSnapshot;
  /** Nothing for an entity that is missing or hidden, or about to become something else. */
  stateOf(entityId: string): Known | undefined;
  /** The ids and names of a kind of place, with those that are about to be made. */
  placesOf(kind: string): { id: string; names: string[] }[];
  /** Whether entities are about to join or leave a place. */
  isRearranged: boolean;
}

/** `texts` are the home's items. One that replaces the options of a select makes today's options no guide. */
export function presentHome(snapshot: HomeSnapshot, texts: string[]): Prospect {
  const setters = texts.filter((text) => text.includes('input_select.set_options'));
  const { areas, floors, labels, devices, states } = snapshot;
  const tables: Record<
    string,
    Map<string, { name: string | null; name_by_user?: string | null; aliases?: string[] }>
  > = { area: areas, floor: floors, label: labels, device: devices };
  const isRefilled = (id: string) => id.startsWith('input_select.') && setters.some((text) => text.includes(id));
  return {
    snapshot,
    stateOf: (id) => (isRefilled(id) ? undefined : states.get(id)),
    placesOf: (kind) =>
      [...(tables[kind] ?? [])].map(([id, { name, name_by_user, aliases = [] }]) => ({
        id,
        names: [name_by_user, name, ...aliases].filter((each) => typeof each === 'string'),
      })),
    isRearranged: false,
  };
}

export const quoted = (value: unknown) => JSON.stringify(typeof value === 'string' ? clip(value, 80) : value);

/** The end of a slip: the nearest right value, or else some of those that there are. */
export function advice(nearest: string | undefined, choices: string[] = []): string {
  if (nearest !== undefined) return ` Use ${quoted(nearest)}.`;
  return choices.length > 0 ? ` It has: ${someOf(choices.map(quoted), 12)}.` : '';
}
