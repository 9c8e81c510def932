import type { Home } from '../../../link/home.ts';
import { isConfig } from '../../model/config.ts';
import { blueprintSlips, causedBy } from './blueprints.ts';
import { claimsOf } from './claims.ts';
import { factsFor } from './facts.ts';
import { Judge } from './judge.ts';
import type { Prospect, Slip, Written } from './slip.ts';

export async function blueprintsOf(items: Written[], home: Pick<Home, 'operation'>) {
  const users = items.flatMap((item) => {
    const { use_blueprint } = item.config;
    return isConfig(use_blueprint) ? { item, asked: { kind: item.kind, use_blueprint } } : [];
  });
  const asked = users.map((user) => user.asked);
  const expanded = asked.length > 0 ? await home.operation('blueprints_expand', { items: asked }) : [];
  return new Map(users.map(({ item }, index) => [item, expanded[index]]));
}

/** Each item's slips, once for each place in which they stand. It takes two requests at most, for any number of items. */
export async function slipsIn(items: Written[], home: Pick<Home, 'operation'>, prospect: Prospect): Promise<Slip[][]> {
  if (items.length === 0) return [];
  const blueprints = await blueprintsOf(items, home);
  const gathered = items.map((item) => {
    const blueprint = blueprints.get(item);
    const inherited = blueprint ? claimsOf(item.kind, blueprint.config) : [];
    return { item, blueprint, inherited, own: claimsOf(item.kind, item.config) };
  });
  const facts = await factsFor(
    gathered.flatMap(({ own, inherited }) => [...own, ...inherited]),
    home,
  );
  return gathered.map(({ item, blueprint, own, inherited }) => {
    const { config } = item;
    const judge = new Judge({ ...blueprint?.config, ...config }, facts, prospect);
    const slips = own.flatMap((claim) => judge.slipsOf(claim));
    if (!blueprint) return slips;
    const given = JSON.stringify(config.use_blueprint);
    // A blueprint's branch may be for another kind of entity. Steps that are themselves an input count anywhere.
    const reached = inherited.filter(
      (claim) => !claim.isOptional || (claim.is === 'use' && given.includes(`"${claim.use.name}"`)),
    );
    const caused = reached
      .flatMap((claim) => judge.slipsOf(claim))
      .filter(item.answersForBlueprint ? () => true : causedBy(config));
    return [...blueprintSlips(item, blueprint, prospect), ...slips, ...caused];
  });
}
