import * as z from 'zod';
import type { StoredStep } from '../../model/stored.ts';
import { verbOf } from '../drafts.ts';
import { type Move, opposite } from '../steps.ts';
import { EntityId, Name, Settings } from './fields.ts';
import { helpersAmong } from './helper-values.ts';
import { heirOf, lossesIn } from './identities.ts';
import { asked, type Reach } from './kind.ts';
import { type StoredKind, stored, withVerb } from './stored.ts';

const HelperChange = z.strictObject({
  kind: z.literal('helper').describe('Give config or delete'),
  entity_id: EntityId.optional().describe('Omit to create'),
  domain: Name.optional().describe('To create: input_*, counter, timer, schedule, template, group, utility_meter...'),
  config: Settings.optional().describe(
    'Settings to set; null removes one. A template sensor: {template_type:"sensor",name,state,unit_of_measurement}',
  ),
  delete: z.literal(true).optional().describe('Remove it'),
});
export type HelperChange = z.infer<typeof HelperChange>;

const itemOf = ({ target }: StoredStep) => ({ id: String(target.id), name: null });

/** A helper that comes back takes up the identity that it had. */
async function keepIdentity({ step, to, seen }: Move<StoredStep>, loaded: boolean, { home }: Reach) {
  if (!seen || !step[to]) return [];
  const heirs = [heirOf(itemOf(step), [seen])];
  return lossesIn(await home.operation('identities_keep', { kind: String(step.target.domain), heirs, loaded }));
}

export const helperKind: StoredKind = {
  ...stored,
  store: 'helper',
  asked: asked(HelperChange, async (change, sources) => {
    const { draftHelper } = await import('./draft-items.ts');
    return [await draftHelper(change, sources)];
  }),
  helpersOf: ({ target }) => helpersAmong([{ kind: target.domain, ref: target.id }]),
  describe(step, title, snapshot) {
    const { domain, id } = step.target;
    const entry = snapshot.entities.values().find((each) => each.platform === domain && each.unique_id === id);
    const description = stored.describe(step, withVerb(title, verbOf(step.before, step.after)), snapshot);
    return { ...description, kind: 'helper', entityId: entry?.entity_id };
  },
  note: (moves, { home }) =>
    Promise.all(
      moves.map(async ({ step, to }) => {
        if (step[to] || !step[opposite(to)]) return null;
        return (
          await home.operation('identities_read', { kind: String(step.target.domain), items: [itemOf(step)] })
        )[0];
      }),
    ),
  async apply(moves, reach, later) {
    for (const move of moves) await keepIdentity(move, false, reach);
    await stored.apply(moves, reach, later);
  },
  confirm: async (moves, _mustWork, reach) =>
    (await Promise.all(moves.map((move) => keepIdentity(move, true, reach)))).flat(),
};
