// What a person should know before something leaves a registry, or a place gets another name.
import type { Refusal } from '../../../contract/refusal.ts';
import type { HomeSnapshot } from '../../../link/home.ts';
import { doorsAmong } from '../../check/sensitive.ts';
import { listed, someOf } from '../../model/config.ts';
import { entitiesReached } from '../../model/home-index.ts';
import { allItems } from '../../model/items.ts';
import { foldedName } from '../../model/places.ts';
import type { Reference } from '../../model/references.ts';
import type { StoredStep } from '../../model/stored.ts';
import { type Draft, type Sources, slip } from '../drafts.ts';
import type { Description, Reach } from '../kinds/kind.ts';
import type { RemovalStep } from '../kinds/removal.ts';
import type { Step } from '../steps.ts';
import { Users } from './users.ts';

type Notes = Pick<Description, 'warnings' | 'sensitive'>;

const MOST_NAMED = 30;

function entityIdsOf({ target, name, before }: RemovalStep): string[] {
  if (target.registry === 'entity') return [name];
  return target.registry === 'device' ? listed(before?.entities).map(String) : [];
}

const removedBy = (steps: Step[]) => [
  ...new Set(steps.flatMap((step) => (step.store === 'removal' && step.before ? entityIdsOf(step) : []))),
];

function usersOf(step: RemovalStep, users: Users): string[] {
  const { registry, id } = step.target;
  const places = [
    ...users.of(registry, id),
    ...users.of('entity', entityIdsOf(step)),
    ...users.of('action', entityIdsOf(step)),
    ...users.byName(registry, [step.name, ...listed(step.before?.aliases)], id),
    ...(step.in_hidden ? ['something that is hidden from Codex'] : []),
  ];
  return [...new Set(places)];
}

/** For each step, how many name what it removes, as the home is now. */
export async function userCounts(steps: RemovalStep[], reach: Reach): Promise<number[]> {
  const users = await Users.after([], removedBy(steps), reach);
  return steps.map((step) => usersOf(step, users).length);
}

/** A refusal for each entity that is missing only because its item does not load. */
export async function writtenEntities(drafts: Draft[], sources: Sources): Promise<Map<string | undefined, Refusal>> {
  const wanted = new Set(drafts.flatMap(({ entityId }) => entityId ?? []));
  const { items } = wanted.size > 0 ? await allItems(sources, sources.snapshot) : { items: [] };
  return new Map(
    items
      .filter(({ entity_id }) => entity_id && wanted.has(entity_id))
      .map(({ entity_id, kind, file, line }) => [
        entity_id,
        slip(`${entity_id} is no orphan: it is written in ${file}, line ${line}. Repair or delete that ${kind}.`),
      ]),
  );
}

/** One search serves a whole batch. */
const searches = new WeakMap<Step[], Promise<Users>>();

function usersAfter(batch: Step[], sources: Sources): Promise<Users> {
  const search = searches.get(batch) ?? Users.after(batch, removedBy(batch), sources);
  searches.set(batch, search);
  return search;
}

/** What targeted either of two places reaches the members of both once they are one. */
function notesOnMerge({ target, name, into }: RemovalStep, users: Users, snapshot: HomeSnapshot): Required<Notes> {
  const targeting = users.of(target.registry, target.into);
  if (targeting.length === 0) return { warnings: [], sensitive: [] };
  const both = [target.id, target.into].map((id) => ({ kind: target.registry, id, role: 'action', enabled: true }));
  const doors = doorsAmong(entitiesReached(snapshot)(both as Reference[]), snapshot);
  return {
    warnings: [`These will reach all that is in “${name}” or “${into}”: ${someOf(targeting, MOST_NAMED)}.`],
    sensitive:
      doors.length > 0 ? [`What targets either one can then reach a lock, door or alarm: ${someOf(doors)}.`] : [],
  };
}

export async function notesOnRemoval(step: RemovalStep, sources: Sources, batch: Step[]): Promise<Notes> {
  const { target, name, into, before } = step;
  if (!before) return {};
  const users = await usersAfter(batch, sources);
  const left = usersOf(step, users);
  const { warnings, sensitive } = notesOnMerge(step, users, sources.snapshot);
  const subject = target.registry === 'entity' ? name : `“${name}”`;
  if (left.length > 0) warnings.unshift(`${subject} is still named in: ${someOf(left, MOST_NAMED)}.`);
  if (into && ['area', 'floor'].includes(target.registry)) {
    const survivor = batch.find((other) => other.store === 'place' && other.target.id === target.into);
    const { aliases } = sources.snapshot[target.registry === 'area' ? 'areas' : 'floors'].get(target.into ?? '') ?? {};
    const known = listed((survivor?.store === 'place' && survivor.after?.aliases) || aliases);
    if (!known.some((alias) => foldedName(String(alias)) === foldedName(name))) {
      warnings.push(`Voice assistants will no longer know “${name}”, unless “${into}” gets it as an alias.`);
    }
  }
  return { warnings, sensitive };
}

export async function notesOnPlace(step: StoredStep, sources: Sources, batch: Step[]): Promise<Notes> {
  const [registry, id] = [String(step.target.registry), String(step.target.id)];
  const namesOn = (side: StoredStep['after']) => [...listed(side?.name), ...listed(side?.aliases)].map(String);
  const kept = new Set(namesOn(step.after).map(foldedName));
  const lost = namesOn(step.before).filter((name) => !kept.has(foldedName(name)));
  const users = lost.length > 0 && registry !== 'category' ? await usersAfter(batch, sources) : undefined;
  const warnings = lost.flatMap((name) => {
    const left = users?.byName(registry, [name], id) ?? [];
    return left.length > 0 ? `“${name}” is still named in: ${someOf(left, MOST_NAMED)}.` : [];
  });
  const others = registry === 'area' || registry === 'floor' ? sources.snapshot[`${registry}s`] : [];
  for (const [otherId, { name, aliases }] of others) {
    const shared = otherId !== id && [name, ...aliases].find((each) => kept.has(foldedName(each)));
    if (shared)
      warnings.push(`The ${registry} “${name}” is called “${shared}” too, so a voice command may reach both.`);
  }
  return { warnings };
}
