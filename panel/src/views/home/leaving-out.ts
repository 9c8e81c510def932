import { html, nothing } from 'lit';
import { live } from 'lit/directives/live.js';
import { revealed } from '../../components/exact-text.ts';
import type { ChangedItem } from '../../data/contract.ts';
import { t } from '../../strings/index.ts';
import { fold } from './fold.ts';

/** An item, and all that `next` leads to from it. */
function reached(start: number, next: (place: number) => number[]): Set<number> {
  const found = new Set([start]);
  for (const place of found) for (const other of next(place)) found.add(other);
  return found;
}

const withDependants = (items: ChangedItem[], start: number) =>
  reached(start, (place) => items.flatMap(({ needs }, other) => (needs?.includes(place) ? other : [])));

/** Leaving an item out takes along what depends on it, and keeping one brings back what it depends on. */
function toggled(items: ChangedItem[], leftOut: number[], start: number): number[] {
  if (!leftOut.includes(start)) return [...new Set([...leftOut, ...withDependants(items, start)])];
  const needed = reached(start, (place) => items[place]?.needs ?? []);
  return leftOut.filter((place) => !needed.has(place));
}

/** Some item must be able to stay without all the others. */
const isDivisible = (items: ChangedItem[]) =>
  items.every(({ needs }) => needs) &&
  items.some((_, start) => reached(start, (place) => items[place]?.needs ?? []).size < items.length);

export function leavingOut(items: ChangedItem[], leftOut: number[], choose: (leftOut: number[]) => void) {
  if (!isDivisible(items)) return nothing;
  const choice = ({ title }: ChangedItem, place: number) => html`<label class="row">
    <input type="checkbox" .checked=${live(!leftOut.includes(place))} @change=${() => choose(toggled(items, leftOut, place))}>
    <span class="grow">${revealed(title)}</span>
  </label>`;
  return fold(t('proposed.leave_out'), () => html`<small>${t('proposed.leave_out_help')}</small>${items.map(choice)}`);
}
