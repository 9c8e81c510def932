import type { DigestedChange } from '../../../contract/home-changes.ts';
import type { Records } from '../records.ts';
import { digestOf } from './digest.ts';

/** A stored change with its digest, whichever release stored it. */
export function digested(records: Pick<Records, 'get' | 'stepsOf' | 'rehearsalOf'>, id: string): DigestedChange {
  const change = records.get(id);
  const steps = records.stepsOf(id);
  const shown = change.items.flatMap((item, place) => (steps[place] ? { item, step: steps[place] } : []));
  const digest = digestOf(shown);
  if (!change.left_out?.some((place) => steps[place])) return { ...change, digest, rehearsal: records.rehearsalOf(id) };
  // The whole was rehearsed, which says nothing sure of a part.
  return { ...change, items: change.items.map((item) => ({ ...item, replay: null })), digest, rehearsal: null };
}
