import * as z from 'zod';
import type { HomeSnapshot } from '../../../link/home.ts';
import { type Config, domainOf } from '../../model/config.ts';
import type { StoredStep } from '../../model/stored.ts';
import { type Sources, type StoredDraft, slip } from '../drafts.ts';
import { EntityId, Name } from './fields.ts';
import { asked } from './kind.ts';
import { Placement, placed } from './place.ts';
import { differences, type StoredKind, settingTitle, stored } from './stored.ts';
import { userCounter } from './users.ts';

const EntityChange = z
  .strictObject({
    kind: z.literal('entity'),
    entity_id: EntityId,
    new_entity_id: EntityId.optional().describe('References are updated for you'),
    ...Placement.shape,
    icon: Name.nullable().optional(),
    enabled: z.boolean().optional().describe('Also the way to disable an automation'),
  })
  .describe('Its id, name, area, labels, icon, enabled');
type EntityChange = z.infer<typeof EntityChange>;

const ENTITY_ID = /^(?!.*__)[a-z\d_]+\.(?!_)[a-z\d_]+(?<!_)$/;

const isTaken = (id: string, { entities, states }: HomeSnapshot) => entities.has(id) || states.has(id);

function checkNewId(from: string, to: string, { snapshot }: Sources): void {
  if (!ENTITY_ID.test(to) || domainOf(to) !== domainOf(from)) {
    throw slip(`${to} must start with ${domainOf(from)}. and go on in a-z, 0-9 and single underscores.`);
  }
  if (isTaken(to, snapshot)) throw slip(`${to} is taken.`);
}

function titleOf(entityId: string, after: Config): string {
  if (after.entity_id) return `Rename ${entityId} to ${after.entity_id}`;
  if ('enabled' in after) return `${after.enabled ? 'Enable' : 'Disable'} ${entityId}`;
  return settingTitle(entityId, after);
}

async function draftEntity(change: EntityChange, sources: Sources): Promise<StoredDraft[]> {
  const { kind, entity_id: entityId, new_entity_id: newId, ...wanted } = change;
  const entry = sources.snapshot.entities.get(entityId);
  if (!entry) {
    if (!sources.snapshot.states.has(entityId)) throw slip(`There is no entity ${entityId}.`);
    const onlySwitched = domainOf(entityId) === 'automation' && !newId && Object.keys(wanted).join() === 'enabled';
    if (!onlySwitched) throw slip(`${entityId} has no unique id, so Home Assistant keeps no settings for it.`);
  }
  if (newId && newId !== entityId) checkNewId(entityId, newId, sources);
  const { fields, created } = placed(change, sources);
  const target = { entity_id: entityId, id: entry?.id ?? null };
  const step = await differences('entity', target, { entity_id: newId, ...wanted, ...fields }, sources);
  return step ? [...created, { address: [kind, entityId], entityId, title: titleOf(entityId, step.after), step }] : [];
}

const renameOf = ({ before, after }: StoredStep): [string, string] | undefined =>
  after?.entity_id ? [String(before?.entity_id), String(after.entity_id)] : undefined;

const renamesOf = (steps: StoredStep[]) => new Map(steps.map(renameOf).filter((rename) => rename !== undefined));

export const entityKind: StoredKind = {
  ...stored,
  store: 'entity',
  asked: asked(EntityChange, draftEntity),
  async check(drafts, sources) {
    const renames = drafts.map(({ step }) => step).filter(renameOf);
    const usersOf = await userCounter(sources, renamesOf(renames));
    for (const step of renames) step.target.users = usersOf(String(step.before?.entity_id));
    return stored.check(drafts, sources);
  },
  async overtaken(steps, reach) {
    const usersOf = await userCounter(reach, renamesOf(steps.filter(({ target }) => 'users' in target)));
    return steps.map(({ target }) => 'users' in target && usersOf(String(target.entity_id)) > Number(target.users));
  },
  renameOf,
  describe(step, _title, snapshot) {
    const entityId = String(step.before?.entity_id ?? step.target.entity_id);
    const [, wanted = entityId] = renameOf(step) ?? [];
    const warnings =
      wanted !== entityId && isTaken(wanted, snapshot)
        ? [`Another entity has taken ${wanted} since, so this will fail. Give that one another id first.`]
        : [];
    return { ...stored.describe(step, titleOf(entityId, step.after ?? {}), snapshot), entityId, warnings };
  },
};
