// Which calls leave nothing behind, because Undo deletes all that they touch.
import type { ResolvedCall } from '../../control/targets.ts';
import type { Config } from '../../model/config.ts';
import { idsWrittenIn } from '../../model/entities.ts';
import { indexOf } from '../../model/home-index.ts';
import { HELPER_KINDS } from '../../model/items.ts';
import type { Sources } from '../drafts.ts';
import type { Description } from '../kinds/kind.ts';
import type { Newcomer } from '../review/newcomers.ts';
import type { Step } from '../steps.ts';

interface Batch {
  steps: Step[];
  described: Description[];
  newcomers: Newcomer[];
}

const withoutRun = ({ condition, conditions, action, actions, ...rest }: Config) => rest;

/** The part of an item that follows the entities it names. A condition or an action only looks when it runs. */
function watchingPartOf(step: Step, description: Description | undefined): unknown {
  if (step.store === 'helper') return step.after;
  if (step.store === 'file') return description?.after;
  if (step.store !== 'yaml' || ['script', 'scene'].includes(step.edit.kind)) return null;
  const { kind, afterConfig } = step.edit;
  return kind === 'automation' && afterConfig ? withoutRun(afterConfig) : afterConfig;
}

/** A call lasts if the helper's new value may set something off, since Undo does not take back what that does. */
export function undoneWith({ steps, described, newcomers }: Batch, sources: Sources) {
  const watched = idsWrittenIn(steps.map((step, place) => watchingPartOf(step, described[place])));
  const unwatched = newcomers
    .filter(({ platform, isGuessed }) => !isGuessed && HELPER_KINDS.some((kind) => kind === platform))
    .map(({ entityId }) => entityId)
    .filter((id) => !watched.has(id) && !sources.snapshot.states.has(id));
  let present: ReturnType<typeof indexOf> | undefined;
  return async ({ isPlain, entities }: ResolvedCall): Promise<boolean> => {
    if (!isPlain || !entities.every((id) => unwatched.includes(id))) return false;
    if (!sources.home.works('yaml_list', 'references', 'macro_references')) return false;
    // Something in the home may have been waiting for an entity with that id.
    present ??= indexOf(sources, sources.snapshot);
    const { index, problems } = await present;
    return problems.length === 0 && !index.some(({ references }) => references.some(({ id }) => entities.includes(id)));
  };
}
