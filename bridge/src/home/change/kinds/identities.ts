// An entity's identity is its id, whether it is on, its settings and its exposure. Home Assistant keeps that only while
// the item keeps its own id, so otherwise it is noted before a move, and handed over as the item loads.
import type { HomeSnapshot } from '../../../link/home.ts';
import type { Args, Result } from '../../../link/wire/requests.ts';
import type { ItemEdit } from '../../model/home-files.ts';
import { entitiesOf } from '../../model/item-entities.ts';
import { type Move, opposite, type Side, type YamlStep } from '../steps.ts';
import type { Reach } from './kind.ts';

type Heir = Args<'reload_items'>['heirs'][number];
type Made = Heir['item'];
/** Sealed identities, in the order of the entities that one side makes. */
type Noted = (string | null)[] | null | undefined;

/** The entities that one side of an edit makes. */
export function madeOn(edit: ItemEdit, side: Side): Made[] {
  const config = edit[`${side}Config`];
  if (!config) return [];
  if (edit.kind === 'template') {
    return Object.entries(config).flatMap(([domain, value]) =>
      entitiesOf(edit, { unique_id: config.unique_id, [domain]: value }).map(({ id, name }) => ({ id, name, domain })),
    );
  }
  const [{ id, name } = { id: null, name: null }] = entitiesOf(edit, config);
  return [{ id, name, ...(id === null && { config }) }];
}

/** Which of the old entities a new one carries on: by its id, by its name, or as the only one left over. */
function forerunnerOf(made: Made, old: Made[], fresh: Made[]): number {
  const hasId = (one: Made, other: Made) => one.id !== null && one.id === other.id;
  const isLike = (one: Made, other: Made) =>
    one.domain === other.domain && (hasId(one, other) || one.name === other.name);
  const spare = (these: Made[], those: Made[]) =>
    these.filter((one) => one.domain === made.domain && !those.some((other) => isLike(one, other)));
  const [[left, another], newcomers] = [spare(old, fresh), spare(fresh, old)];
  const like = old.filter((each) => isLike(each, made));
  const found =
    like.find((each) => hasId(each, made)) ?? like[0] ?? (another || newcomers.length > 1 ? undefined : left);
  return found ? old.indexOf(found) : -1;
}

/** A reload sets an automation with an `initial_state` back to that. */
function isAtRisk(edit: ItemEdit): boolean {
  const [before, after] = [madeOn(edit, 'before'), madeOn(edit, 'after')];
  const keepsIds = before.length === after.length && before.every(({ id }, at) => id !== null && id === after[at]?.id);
  return !keepsIds || [edit.beforeConfig, edit.afterConfig].some((config) => config?.initial_state !== undefined);
}

export async function identitiesOf(moves: Move<YamlStep>[], { home }: Reach): Promise<Noted[]> {
  const noted = new Map<Move<YamlStep>, Noted>();
  const atRisk = moves.filter(({ step, to }) => step.edit[`${opposite(to)}Config`] && isAtRisk(step.edit));
  for (const [kind, alike] of Map.groupBy(atRisk, ({ step }) => step.edit.kind)) {
    const items = alike.map(({ step, to }) => madeOn(step.edit, opposite(to)));
    const sealed = await home.operation('identities_read', { kind, items: items.flat() });
    for (const [at, move] of alike.entries()) noted.set(move, sealed.splice(0, items[at]?.length));
  }
  return moves.map((move) => noted.get(move) ?? null);
}

export const heirOf = (item: Made, identities: unknown[]): Heir => ({
  item,
  identities: identities.filter((each) => typeof each === 'string'),
  replaces_unregistered: false,
  switch_of: null,
});

export function heirsOf({ step: { edit }, to, left, seen }: Move<YamlStep>): Heir[] {
  const [old, fresh] = [madeOn(edit, opposite(to)), madeOn(edit, to)];
  const [was, is] = [edit[`${opposite(to)}Config`], edit[`${to}Config`]];
  // An edit of `initial_state` asks for that state, and undoing the edit asks for the state from before it.
  const isReset = was && was.initial_state !== is?.initial_state;
  return fresh
    .map((made, at) => {
      const from = forerunnerOf(made, old, fresh);
      const [latest, earlier] = [(left as Noted)?.[from], (seen as Noted)?.[at]];
      const switch_of = (isReset ? earlier : (latest ?? earlier)) ?? null;
      return { ...heirOf(made, [latest, earlier]), replaces_unregistered: old[from]?.id === null, switch_of };
    })
    .filter(({ identities }) => identities.length > 0);
}

/** Home Assistant's editor may have given an id to an item that had none. That id goes when the item does. */
export function departedIn({ step: { edit }, to, left }: Move<YamlStep>): string[] {
  const hadNoId = madeOn(edit, opposite(to)).every(({ id }) => id === null);
  return hadNoId && !edit[`${to}Config`] ? ((left as Noted) ?? []).filter((sealed) => sealed !== null) : [];
}

export const lossesIn = (lost: Result<'reload_items'>): string[] =>
  lost.map(({ was, now }) => (now ? `${was} is now ${now}` : `${was} did not load`));

const slugged = (name: string | null) =>
  name
    ?.toLowerCase()
    .match(/[\p{L}\p{N}]+/gu)
    ?.join('_');

/** Without an id, an entity takes its entity id from its name. */
export function losesEntityId(edit: ItemEdit): boolean {
  const [[before], [after, another]] = [madeOn(edit, 'before'), madeOn(edit, 'after')];
  return !!before && after?.id === null && !another && slugged(before.name) !== slugged(after.name);
}

/** What Home Assistant cannot keep for an entity that has no id of its own. */
export function identityWarnings(edit: ItemEdit, entityId: string | undefined, snapshot: HomeSnapshot): string[] {
  const [[before], [after, another]] = [madeOn(edit, 'before'), madeOn(edit, 'after')];
  if (!before || !after || another || after.id !== null) return [];
  const entry = snapshot.entities.get(entityId ?? '');
  return [
    ...(losesEntityId(edit) ? ['Without an id, its entity id follows its name.'] : []),
    ...(entry?.area_id || entry?.labels.length ? ['Without an id, it cannot keep its area and labels.'] : []),
  ];
}
