import { type Fault, faultsIn } from '../../check/cards/faults.ts';
import { addressesIn, graveTapsIn } from '../../check/cards/reach.ts';
import type { Sources } from '../drafts.ts';
import type { BoardEdit } from './boards.ts';
import type { Checked } from './edits.ts';

type Notes = Record<'refusals' | 'warnings' | 'addresses' | 'sensitive', string[]>;

/** What was there already is no news. One more of the same is. */
function beyond<Each>(now: Each[], earlier: Each[], keyOf: (each: Each) => string = String): Each[] {
  const had = Map.groupBy(earlier, keyOf);
  return now.filter((each) => had.get(keyOf(each))?.pop() === undefined);
}

/** What each step's cards bring: what cannot be drawn, what they fetch, and what a tap sets off. */
export async function notesOnCards(edits: BoardEdit[], { home, snapshot }: Sources): Promise<Map<Checked, Notes>> {
  const judged = edits.filter(({ of, after }) => after && !of.draft.follows);
  const sides = judged.flatMap(({ part, before, after }) => [before, after].map((config) => ({ part, config })));
  const faults = await faultsIn(sides, home);
  const notes = new Map<Checked, Notes>();
  for (const [at, { of, before, after }] of judged.entries()) {
    const fresh = beyond<Fault>(faults[2 * at + 1] ?? [], faults[2 * at] ?? [], ({ text }) => text);
    const earlier = notes.get(of);
    const joined = (name: keyof Notes, texts: string[]) => [...new Set([...(earlier?.[name] ?? []), ...texts])];
    const graded = (isCertain: boolean) =>
      fresh.flatMap(({ grade, text }) => ((grade === 'certain') === isCertain ? text : []));
    notes.set(of, {
      refusals: joined('refusals', graded(true)),
      warnings: joined('warnings', graded(false)),
      addresses: joined('addresses', beyond(addressesIn(after), addressesIn(before))),
      sensitive: joined('sensitive', beyond(graveTapsIn(after, snapshot), graveTapsIn(before, snapshot))),
    });
  }
  return notes;
}
