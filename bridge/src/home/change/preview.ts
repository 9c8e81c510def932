import type { Draft, Sources } from './drafts.ts';
import { Followers } from './follow-renames.ts';
import { kindOf } from './kinds/index.ts';
import { renamesIn, warnOfUnreached } from './plan.ts';
import type { Planned } from './proposals.ts';
import { review } from './review.ts';
import type { Move } from './steps.ts';

/** Reviews the moves of an Undo or a redo as if they were proposed. */
export async function previewOf(moves: (Move & { title: string })[], sources: Sources): Promise<Planned[]> {
  const checked = moves.map(({ step: moved, to, title: proposed }) => {
    const kind = kindOf(moved);
    const step = to === 'after' ? moved : kind.turned(moved);
    const { address, title, entityId } = kind.describe(step, proposed, sources.snapshot);
    return { step, draft: { address, title, entityId, step: structuredClone(step) } as Draft };
  });
  const renames = renamesIn(checked.map(({ step }) => step));
  // What has taken up an id since it was renamed is no part of the change.
  const followers = new Followers(renames, sources);
  await followers.gather(checked.map(({ draft }) => draft));
  for (const draft of followers.drafts) followers.giveUp(draft);
  return warnOfUnreached(await review(checked, renames, sources), followers);
}
