// Rehearses a batch's steps, exactly as they would be applied.
import type { Scenario } from '../../../contract/home-scenarios.ts';
import type { Config } from '../../model/config.ts';
import { entityFinder } from '../../model/item-entities.ts';
import { HELPER_KINDS } from '../../model/items.ts';
import { type Renames, renamedConfig } from '../../model/renames.ts';
import type { Edited } from '../../rehearse/batch.ts';
import { addressesOf, type KeptScenarios } from '../../rehearse/kept.ts';
import { rehearseProposal } from '../../rehearse/proposal.ts';
import type { Sources } from '../drafts.ts';
import { nameOf } from '../steps.ts';
import type { Checked } from './edits.ts';
import type { FileEffects } from './file-effects.ts';

function editedIn(checked: Checked[], effects: FileEffects, oldIds: Renames, { snapshot }: Sources): Edited[] {
  const viewed = (config: Config | null) => (config && oldIds.size > 0 ? renamedConfig(config, oldIds) : config);
  const finders = new Map<string, ReturnType<typeof entityFinder>>();
  const causes = new Map<Checked, Checked>(effects.affected.map((each) => [each, each.cause]));
  const places = new Map(checked.map((each, place) => [each, place]));
  return effects.subjects.flatMap((each): Edited[] => {
    const { draft, step } = each;
    const place = places.get(causes.get(each) ?? each) ?? 0;
    const common = { place, follows: draft.follows !== undefined, isReached: effects.reached.has(each) };
    if (step.store === 'helper') {
      const [kind, ref] = [String(step.target.domain), String(step.target.id)];
      const address = (config: Config | null) => (config ? [`${kind} ${ref}`] : []);
      const name = String((step.after ?? step.before)?.name);
      const item = {
        kind,
        ref,
        name,
        entity_id: draft.entityId,
        is_entry: !HELPER_KINDS.some((each) => each === kind),
      };
      const addresses = { before: address(step.before), after: address(step.after) };
      return [{ ...common, ...item, before: step.before, after: viewed(step.after), addresses }];
    }
    if (step.store !== 'yaml' || !('request' in draft)) return [];
    const { kind, beforeConfig: before, afterConfig: after } = step.edit;
    const ref = draft.request.ref ?? step.edit.ref;
    const finder = finders.get(kind) ?? entityFinder(kind, snapshot);
    finders.set(kind, finder);
    const entity_id = draft.entityId ?? (before ? finder({ ref, config: before }) : undefined);
    const addresses = {
      before: before ? addressesOf(kind, ref, before) : [],
      after: after ? addressesOf(kind, step.edit.ref, after) : [],
    };
    return [{ ...common, kind, ref, name: nameOf(step.edit), entity_id, before, after: viewed(after), addresses }];
  });
}

/** All is played in the old entity ids, which the home and its history know. */
export async function rehearsed(
  { checked, effects, renames }: { checked: Checked[]; effects: FileEffects; renames: Renames },
  scenarios: Scenario[],
  sources: Sources,
  kept: KeptScenarios,
) {
  const { home, files, snapshot } = sources;
  const oldIds = new Map([...renames].map(([old, fresh]) => [fresh, old]));
  kept.pinAgain([...renames.keys()], snapshot);
  const given = scenarios.map((scenario) => renamedConfig(scenario, oldIds) as Scenario);
  const parts = { home, files, snapshot, kept, overlay: effects.overlay };
  const result = await rehearseProposal(editedIn(checked, effects, oldIds, sources), given, parts);
  // A replay is about one automation, and a file may hold many.
  for (const { cause } of effects.affected) result.replays.delete(checked.indexOf(cause));
  return result;
}
