import type { HomeChange } from '../../contract/home-changes.ts';
import { Refusal } from '../../contract/refusal.ts';

const refusal = (why: string) => new Refusal(400, 'invalid_selection', `Nothing was changed. ${why}`);

/** The places to leave out, in order. Refuses a selection that would break the rest. */
export function checkedSelection({ items }: HomeChange, given: number[] = []): number[] {
  const leftOut = new Set(given);
  if (leftOut.size === 0) return [];
  if (given.some((place) => place >= items.length)) throw refusal(`The items count from 0 to ${items.length - 1}.`);
  if (leftOut.size === items.length) throw refusal('To leave out everything, deny the proposal.');
  for (const [place, { title, needs }] of items.entries()) {
    if (!needs) throw refusal('This proposal can only be approved as a whole.');
    const missing = leftOut.has(place) ? undefined : needs.find((other) => leftOut.has(other));
    if (missing === undefined) continue;
    throw refusal(`Keep both or leave out both: “${title}” depends on “${items[missing]?.title}”.`);
  }
  return [...leftOut].sort((one, other) => one - other);
}
