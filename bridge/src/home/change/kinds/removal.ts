// Takes an orphaned entity or device out of its registry, and deletes or merges an area, floor, label or category.
import { hash } from 'node:crypto';
import { Refusal } from '../../../contract/refusal.ts';
import type { HomeSnapshot } from '../../../link/home.ts';
import type { Args, Result } from '../../../link/wire/requests.ts';
import { type Config, isConfig, listed, someOf } from '../../model/config.ts';
import { nameOfDevice } from '../../model/entities.ts';
import { findPlace } from '../../model/places.ts';
import type { Common } from '../drafts.ts';
import { type Kind, type Reach, requireWorking } from './kind.ts';

type Target = Args<'removal_read'>['targets'][number];
type Reading = Exclude<Result<'removal_read'>[number], { refused: unknown }>;

export interface RemovalStep extends Omit<Reading, 'shown'> {
  store: 'removal';
  target: Target;
  before: Config | null;
  after: Config | null;
  name: string;
  /** The name of the one that takes its members. */
  into?: string | undefined;
  /** Of all that the person was shown, which must still hold at the approval. */
  fingerprint: string;
}

type RemovalDraft = Common & { step: RemovalStep; batch: Config[] };

declare module '../steps.ts' {
  interface Steps {
    removal: RemovalStep;
  }
}
declare module '../drafts.ts' {
  interface Drafts {
    removal: RemovalDraft;
  }
}

const review = () => import('../review/housekeeping.ts');

/** An entity goes by its entity id. */
export const addressOf = ({ registry, id }: Config) => [registry === 'device' ? registry : `${registry} id`, id];

export function removalDraft(target: Target, name: string, batch: Config[], into?: string): RemovalDraft {
  const unread = { before: {}, after: null, sealed: '', casualties: [], in_hidden: false, fingerprint: '' };
  const step: RemovalStep = { store: 'removal', target, name, into, ...unread };
  const isEntity = target.registry === 'entity';
  return {
    address: isEntity ? ['entity', name] : addressOf(target),
    entityId: isEntity ? name : undefined,
    step,
    batch,
  };
}

/** Without empty fields, and without the members that the batch puts elsewhere first. */
function whatGoes({ step: { target }, batch }: RemovalDraft, shown: Config, snapshot: HomeSnapshot): Config {
  const moving = batch.filter((change) => (target.registry === 'label' ? 'labels' : target.registry) in change);
  const leaving: Record<string, unknown[]> = {
    entities: moving.map(({ entity_id }) => entity_id),
    devices: moving.map(({ device_id }) => nameOfDevice(snapshot, String(device_id))),
    areas: moving.map(({ id }) => findPlace({ registry: 'area' }, String(id), snapshot)?.name),
  };
  function staying(field: string, value: unknown) {
    const gone = leaving[field];
    // Two devices may share a name, and only one of them leave.
    const takeOne = (member: unknown) => gone?.includes(member) && gone.splice(gone.indexOf(member), 1);
    return gone ? listed(value).filter((member) => !takeOne(member)) : value;
  }
  const fields = Object.entries(shown).map(([field, value]) => [field, staying(field, value)] as const);
  return Object.fromEntries(fields.filter(([, value]) => listed(value).length > 0));
}

/** What each step would remove now, or why it cannot. */
async function readings(steps: RemovalStep[], reach: Reach) {
  const read = await reach.home.operation('removal_read', { targets: steps.map(({ target }) => target) });
  const now = steps.map((step, at) => ({ ...step, before: read[at] && 'shown' in read[at] ? read[at].shown : {} }));
  const users = await (await review()).userCounts(now, reach);
  return read.map((each, at) => {
    if ('refused' in each) return new Refusal(409, each.refused.code, each.refused.message);
    const { sealed, ...told } = each;
    return { ...each, fingerprint: hash('sha256', JSON.stringify([told, users[at]])) };
  });
}

function titleOf({ target: { registry }, name, into, after }: RemovalStep): string {
  const subject = registry === 'entity' ? name : `the ${registry} “${name}”`;
  if (after) return into ? `Take ${subject} out of “${into}” again` : `Bring back ${subject}`;
  if (into) return `Merge ${subject} into “${into}”`;
  if (registry === 'entity') return `Remove the orphaned entity ${name}`;
  return registry === 'device' ? `Remove the orphaned device “${name}”` : `Delete ${subject}`;
}

export const removalKind: Kind<RemovalStep, RemovalDraft> = {
  store: 'removal',
  isAtomic: true,
  // A device takes its entities with it, and they need it back first.
  arrange: (drafts) =>
    drafts.toSorted((one, other) => Number(other.entityId !== undefined) - Number(one.entityId !== undefined)),
  follow: async (drafts, asked, sources) => (await import('../follow-places.ts')).followPlaces(drafts, asked, sources),
  async check(drafts, sources) {
    requireWorking(sources, 'removal_swap');
    const read = await readings(
      drafts.map(({ step }) => step),
      sources,
    );
    const stillWritten = await (await review()).writtenEntities(drafts, sources);
    return drafts.map((draft, at) => {
      const reading = stillWritten.get(draft.entityId) ?? read[at];
      if (!reading || reading instanceof Refusal) return reading;
      const { shown, ...rest } = reading;
      return { ...draft.step, ...rest, before: whatGoes(draft, shown, sources.snapshot) };
    });
  },
  describe(step) {
    const { target, name, before, after, casualties } = step;
    const isEntity = target.registry === 'entity';
    const lost = `Home Assistant also deletes a helper that is built on it, and takes it from a person whom it tracks: ${someOf(casualties)}. Undo does not put that back.`;
    return {
      ...{ title: titleOf(step), before, after, kind: 'entity', file: null, line: null },
      address: isEntity ? ['entity', name] : [...addressOf(target), ...listed(target.into)],
      entityId: isEntity ? name : undefined,
      ...(before && casualties.length > 0 && { irreversible: lost }),
    };
  },
  examine: async (step, sources, batch) => (await review()).notesOnRemoval(step, sources, batch),
  turned: (step) => ({ ...step, before: step.after, after: step.before }),

  compare: (steps, _expected, { home }) =>
    home.operation('removal_state', { steps: steps.map(({ target, sealed }) => ({ target, sealed })) }),
  overtaken: async (steps, reach) =>
    (await readings(steps, reach)).map(
      (now, at) => now instanceof Refusal || now.fingerprint !== steps[at]?.fingerprint,
    ),
  // What has come alive, or has taken the place of what was removed, is never written over.
  overwrite: async () => undefined,
  async note(moves, { home }) {
    if (moves[0]?.to !== 'after') return [];
    const read = await home.operation('removal_read', { targets: moves.map(({ step }) => step.target) });
    return read.map((each) => ('sealed' in each ? { sealed: each.sealed } : null));
  },
  async apply(moves, { home }) {
    const steps = moves.map(({ step: { target, sealed }, to, seen }) => ({
      target,
      sealed: to === 'before' && isConfig(seen) ? String(seen.sealed) : sealed,
    }));
    if (moves[0]) await home.operation('removal_swap', { steps, to: moves[0].to });
  },
};
