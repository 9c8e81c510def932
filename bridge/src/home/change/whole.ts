// Rounds off a planned batch: what it creates, the calls that follow it, and what each item needs.
import { planCalls } from './calls/plan.ts';
import type { Draft, Sources } from './drafts.ts';
import { kindOf } from './kinds/index.ts';
import type { Change } from './manual.ts';
import { type Linked, needsOf } from './needs.ts';
import type { plan } from './plan.ts';
import { newcomersIn } from './review/newcomers.ts';

type Batch = Pick<Awaited<ReturnType<typeof plan>>, 'checked' | 'renames'> & { origins: Map<Draft, number> };

export async function wholeOf(changes: Change[], { checked, renames, origins }: Batch, sources: Sources) {
  const steps = checked.map(({ step }) => step);
  const described = checked.map(({ draft, step }) => {
    const description = kindOf(step).describe(step, '', sources.snapshot);
    return { ...description, entityId: description.entityId ?? draft.entityId };
  });
  const deleted = described.flatMap(({ entityId, after }) => (after === null && entityId) || []);
  const newcomers = await newcomersIn(steps, [...deleted, ...renames.keys()], sources);
  const calls = await planCalls(changes, { steps, described, renames, newcomers }, sources);

  const edits = checked.flatMap(({ draft, step }, place): Linked[] => {
    const description = described[place];
    if (!description) return [];
    const { entityId } = description;
    const made = newcomers.filter((each) => each.place === place).map((each) => each.entityId);
    const isRename = kindOf(step).renameOf?.(step);
    // A script that was renamed is still called by its key.
    const key = description.kind === 'script' ? [`script.${description.address[1]}`] : [];
    const entityIds = [...(isRename ?? (entityId ? [entityId] : [])), ...made, ...key];
    // What several changes may bring belongs to none of them.
    const isBrought = kindOf(step).isShared && description.before === null;
    return [{ ...description, entityIds, origin: isBrought ? undefined : origins.get(draft) }];
  });
  const following = calls.map(
    ({ names }): Linked => ({ kind: 'call', address: [], file: null, before: null, after: { names }, entityIds: [] }),
  );
  const needs = needsOf([...edits, ...following]);
  return {
    needs,
    creates: newcomers.map(({ entityId }) => entityId),
    calls: calls.map(({ planned, item }, at) => ({ planned, item: { ...item, needs: needs[edits.length + at] } })),
  };
}
