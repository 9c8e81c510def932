import * as z from 'zod';
import type { HomeSnapshot } from '../../../link/home.ts';
import { type Config, domainOf, listed } from '../../model/config.ts';
import { ASSISTANTS, exposureIn } from '../../model/exposure.ts';
import type { StoredStep } from '../../model/stored.ts';
import { type Draft, type Sources, slip } from '../drafts.ts';
import { EntityId, Name } from './fields.ts';
import { asked } from './kind.ts';
import { Aliases, Placement, PlaceNames } from './placement.ts';
import { removalDraft } from './removal.ts';
import { differences, type StoredKind, settingTitle, stored } from './stored.ts';
import { userCounter } from './users.ts';

const Switch = z.boolean().optional();

const EntityChange = z
  .strictObject({
    kind: z.literal('entity'),
    entity_id: EntityId.describe('As it is now'),
    new_entity_id: EntityId.optional().describe('References are updated for you'),
    ...Placement.shape,
    category: Name.nullable()
      .optional()
      .describe('Of an automation, script, scene or helper. A missing one is created'),
    icon: Name.nullable().optional().describe('Such as mdi:lamp. null brings back its original icon'),
    aliases: Aliases.describe('The whole list of other names for voice assistants. Its own name stays'),
    enabled: Switch.describe('Also the way to disable an automation'),
    hidden: Switch.describe('From generated dashboards, and from actions on its area or device'),
    exposed_to_assist: Switch.describe("To Home Assistant's own voice assistant"),
    exposed_to_alexa: Switch.describe('To Amazon Alexa'),
    exposed_to_google: Switch.describe('To Google Assistant'),
    delete: z.literal(true).optional().describe('Only an orphan (home_search, only: orphaned)'),
  })
  .describe('Its id, name, area, labels, aliases, enabled, hidden, voice exposure, removal');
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
  const { gained, lost } = exposureIn(after);
  if (gained.length > 0) return `Expose ${entityId} to ${gained.join(' and ')}`;
  if (lost.length > 0) return `Stop exposing ${entityId} to ${lost.join(' and ')}`;
  if ('hidden_by' in after) return `${after.hidden_by ? 'Hide' : 'Show'} ${entityId}`;
  return settingTitle(entityId, after);
}

/**
 * Null stands for the entity's own name, as does an empty list. Without it, only the aliases would be understood.
 * Home Assistant may have written an older name in its place, as the first alias.
 */
function withOwnName(aliases: string[], now: unknown[]): unknown[] {
  const wanted: unknown[] = [...new Set(aliases)];
  if (now.includes(null)) return wanted.toSpliced(now.indexOf(null), 0, null);
  return wanted.length === 0 || wanted.includes(now[0]) ? wanted : [null, ...wanted];
}

function settingsOf(change: EntityChange, now: Config, names: PlaceNames): Config {
  const { kind, entity_id: entityId, new_entity_id, aliases, hidden, category, ...plain } = change;
  if (category && !('category' in now)) throw slip('Only an automation, a script, a scene or a helper has a category.');
  const scope = ['automation', 'script', 'scene'].find((domain) => domain === domainOf(entityId)) ?? 'helpers';
  return {
    entity_id: new_entity_id,
    ...plain,
    ...names.placement(change),
    category: 'category' in now ? names.one({ registry: 'category', scope }, category) : undefined,
    aliases: aliases && withOwnName(aliases, listed(now.aliases)),
    hidden_by: hidden === undefined ? undefined : hidden ? (now.hidden_by ?? 'user') : null,
  };
}

async function draftEntity(change: EntityChange, sources: Sources, batch: Config[]): Promise<Draft[]> {
  const { kind, entity_id: entityId, ...given } = change;
  const entry = sources.snapshot.entities.get(entityId);
  if (!entry) {
    if (!sources.snapshot.states.has(entityId)) throw slip(`There is no entity ${entityId}.`);
    const isKept = (field: string) =>
      field in ASSISTANTS || (field === 'enabled' && domainOf(entityId) === 'automation');
    if (!Object.keys(given).every(isKept)) {
      throw slip(`${entityId} has no unique id, so Home Assistant keeps no settings for it.`);
    }
  }
  if (entry && given.delete) {
    if (Object.keys(given).length > 1) throw slip('Give delete with nothing else.');
    return [removalDraft({ registry: 'entity', id: entry.id }, entityId, batch)];
  }
  if (given.new_entity_id && given.new_entity_id !== entityId) checkNewId(entityId, given.new_entity_id, sources);
  const names = new PlaceNames(sources.snapshot, batch);
  const target = { entity_id: entityId, id: entry?.id ?? null };
  const step = await differences('entity', target, (now) => settingsOf(change, now, names), sources);
  if (!step) return [];
  const title = titleOf(entityId, step.after);
  return [...names.created, { address: [kind, entityId], entityId, title, step: names.pinned(step) }];
}

const readable = (side: Config | null) =>
  side?.aliases ? { ...side, aliases: listed(side.aliases).map((alias) => alias ?? '(its own name)') } : side;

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
    const { gained, lost } = exposureIn(step.after ?? {});
    const [told, dropped] = [gained, lost].map((names) => names.filter((name) => name !== 'Assist').join(' and '));
    const irreversible = [
      ...(told ? [`Its name and states are sent to ${told}, and Undo cannot take them back.`] : []),
      ...(dropped ? [`It drops out of its groups and routines in ${dropped}, and Undo cannot put it back there.`] : []),
    ].join(' ');
    return {
      ...stored.describe(step, titleOf(entityId, step.after ?? {}), snapshot),
      ...{ entityId, warnings, before: readable(step.before), after: readable(step.after) },
      ...(irreversible && { irreversible }),
    };
  },
  async examine(step, sources, batch) {
    if (!step.after?.aliases && exposureIn(step.after ?? {}).gained.length === 0) return {};
    const { warnings = [] } = entityKind.describe(step, '', sources.snapshot);
    const notes = await (await import('../review/voice.ts')).notesOnVoice(step, sources, batch);
    return { ...notes, warnings: [...warnings, ...notes.warnings] };
  },
};
