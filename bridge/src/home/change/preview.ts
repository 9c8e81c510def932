import type { Draft, Sources } from './drafts.ts';
import { Followers } from './follow-renames.ts';
import { kindOf } from './kinds/index.ts';
import type { Description } from './kinds/kind.ts';
import { renamesIn, warnOfUnreached } from './plan.ts';
import type { Planned } from './proposals.ts';
import { review } from './review.ts';
import type { Move } from './steps.ts';

/** For each move that brings an item back, the entity ids that it had and that something which stays has now. */
async function takenIds(moves: Move[], described: Description[], { home }: Sources): Promise<string[][]> {
  const sealed = moves.map(({ seen }, at) =>
    described[at]?.before === null ? [seen].flat().filter((each) => typeof each === 'string') : [],
  );
  const identities = sealed.flat();
  const taken = identities.length > 0 ? await home.operation('identities_taken', { identities }) : [];
  const leaving = new Set(described.flatMap(({ after, entityId }) => (after === null ? (entityId ?? []) : [])));
  return sealed.map(({ length }) => taken.splice(0, length).flatMap((id) => (id && !leaving.has(id) ? id : [])));
}

/** Reviews the moves of an Undo or a redo as if they were proposed. */
export async function previewOf(moves: (Move & { title: string })[], sources: Sources): Promise<Planned[]> {
  const checked = moves.map(({ step: moved, to, title: proposed }) => {
    const kind = kindOf(moved);
    const step = to === 'after' ? moved : kind.turned(moved);
    const description = kind.describe(step, proposed, sources.snapshot);
    const { address, title, entityId } = description;
    return { step, description, draft: { address, title, entityId, step: structuredClone(step) } as Draft };
  });
  const renames = renamesIn(checked.map(({ step }) => step));
  // What has taken up an id since it was renamed is no part of the change.
  const followers = new Followers(renames, sources);
  await followers.gather(checked.map(({ draft }) => draft));
  for (const draft of followers.drafts) followers.giveUp(draft);
  const planned = await review(checked, renames, sources);
  const described = checked.map(({ description }) => description);
  for (const [at, ids] of (await takenIds(moves, described, sources)).entries()) {
    planned[at]?.item.warnings.push(
      ...ids.map((id) => `Another entity has taken ${id} since, so this gets another id.`),
    );
  }
  return warnOfUnreached(planned, followers);
}
