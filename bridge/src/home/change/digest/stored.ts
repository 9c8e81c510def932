import type { DigestedChange } from '../../../contract/home-changes.ts';
import type { Records } from '../records.ts';
import { digestOf } from './digest.ts';

/** A stored change with its digest, whichever release stored it. */
export function digested(records: Pick<Records, 'get' | 'stepsOf' | 'rehearsalOf'>, id: string): DigestedChange {
  const change = records.get(id);
  const steps = records.stepsOf(id);
  const shown = change.items.flatMap((item, place) => (steps[place] ? { item, step: steps[place] } : []));
  return { ...change, digest: digestOf(shown), rehearsal: records.rehearsalOf(id) };
}
