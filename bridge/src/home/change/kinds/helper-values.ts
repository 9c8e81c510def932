// Home Assistant clamps or resets a helper's value when its settings no longer allow it.

import { someOf } from '../../model/config.ts';
import type { ItemEdit } from '../../model/home-files.ts';

type Edit = Pick<ItemEdit, 'kind' | 'ref' | 'beforeConfig' | 'afterConfig'>;

const HOLDS_VALUE = /^(?:counter|input_(?:boolean|datetime|number|select|text))$/;

export const helpersAmong = (items: { kind: unknown; ref: unknown }[]): string[] =>
  items.flatMap(({ kind, ref }) => (HOLDS_VALUE.test(String(kind)) ? `${kind}.${ref}` : []));

function mayLoseCount({ kind, beforeConfig: before, afterConfig: after }: Edit): boolean {
  if (kind !== 'counter' || !before) return false;
  if (!after) return true;
  const isNarrowed = (limit: string, way: number) =>
    after[limit] != null &&
    after[limit] !== before[limit] &&
    !(way * (Number(after[limit]) - Number(before[limit] ?? Number.NaN)) <= 0);
  return isNarrowed('minimum', 1) || isNarrowed('maximum', -1) || (after.restore === false && before.restore !== false);
}

/** A counter in YAML takes its settings only at a restart, so no Undo is there to see to its count. */
export function countsLost(edits: Edit[]): string[] {
  const names = edits.filter(mayLoseCount).map(({ ref }) => `“${ref}”`);
  if (names.length === 0) return [];
  return [`The next restart may change or drop the count of ${someOf(names)}. Undo cannot bring that count back.`];
}
