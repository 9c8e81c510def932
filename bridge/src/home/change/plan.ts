import { Refusal } from '../../contract/refusal.ts';
import { someOf } from '../model/config.ts';
import type { Renames } from '../model/renames.ts';
import { askedCall } from './calls/input.ts';
import { covers, type Draft, type Sources, slip } from './drafts.ts';
import { Followers } from './follow-renames.ts';
import { KINDS, kindOf, kindOfDraft } from './kinds/index.ts';
import type { Change } from './manual.ts';
import type { Planned } from './proposals.ts';
import { effectsOf, overlayOf, refuseFaults } from './review/file-effects.ts';
import { type Checked, reviewProposal } from './review.ts';
import type { Step } from './steps.ts';

/** Says which change of the batch was refused. What the home rejects here is the model's to correct. */
export function blame(index: number | undefined, error: unknown): never {
  if (!(error instanceof Refusal) || error.status >= 500) throw error;
  throw new Refusal(400, error.code, `Nothing was proposed. changes[${index}]: ${error.message}`);
}

/** Each draft, with the position of the change that asked for it. */
async function draftsOf(changes: Change[], sources: Sources): Promise<Map<Draft, number>> {
  const origins = new Map<Draft, number>();
  const batch = changes.map(({ input }) => input);
  for (const [index, { asked, input }] of changes.entries()) {
    for (const draft of await asked.draft(input, sources, batch).catch((error) => blame(index, error))) {
      const rival = origins.keys().find((other) => covers(other, draft) || covers(draft, other));
      if (!rival) origins.set(draft, index);
      else if (!kindOfDraft(draft).isShared) {
        throw slip(`changes[${origins.get(rival)}] and changes[${index}] touch the same item. Merge them.`);
      }
    }
  }
  return origins;
}

export function renamesIn(steps: Step[]): Renames {
  return new Map(steps.map((step) => kindOf(step).renameOf?.(step)).filter((rename) => rename !== undefined));
}

/** Tells each rename where its old id stays. */
export function warnOfUnreached(planned: Planned[], { unreached }: Followers): Planned[] {
  for (const { step, item } of planned) {
    const [old = ''] = kindOf(step).renameOf?.(step) ?? [];
    const places = unreached.get(old);
    if (places) item.warnings.push(`Change ${old} by hand in: ${someOf([...places], 30)}.`);
  }
  return planned;
}

/** Undo could not find the settings of an entity that is gone. */
function refuseSettingsOfDeleted(checked: Checked[], { snapshot }: Sources): void {
  const described = checked.map(({ step }) => kindOf(step).describe(step, '', snapshot));
  for (const [entityId, about] of Map.groupBy(described, (each) => each.entityId)) {
    if (!entityId || about.length === 1 || about.every(({ after }) => after !== null)) continue;
    throw slip(`One change deletes ${entityId}, and another changes it. Leave one of them out.`);
  }
}

/** Turns what the model asks for into checked steps, each with what a person needs to judge it. Writes nothing. */
export async function plan(changes: Change[], sources: Sources) {
  const origins = await draftsOf(changes, sources);
  const asked = [...origins.keys()];
  for (const [kind, own] of Map.groupBy(asked, kindOfDraft))
    asked.push(...((await kind.follow?.(own, asked, sources)) ?? []));
  const renames = renamesIn(asked.flatMap((draft) => ('step' in draft && !('file' in draft) ? draft.step : [])));
  if (new Set(renames.values()).size < renames.size) throw slip('Two entities cannot be given the same id.');
  const followers = new Followers(renames, sources);
  await followers.gather(asked);

  const checked: Checked[] = [];
  const byKind = Map.groupBy([...asked, ...followers.drafts], kindOfDraft);
  for (const kind of KINDS) {
    const given = byKind.get(kind);
    if (!given) continue;
    const drafts = kind.arrange?.(given) ?? given;
    const steps = await kind.check(drafts, { ...sources, overlay: overlayOf(checked.map(({ step }) => step)) });
    for (const [at, draft] of drafts.entries()) {
      const step = steps[at];
      if (step && !(step instanceof Refusal)) checked.push({ draft, step });
      else if (draft.follows) followers.giveUp(draft);
      else if (step) blame(origins.get(draft), step);
    }
  }
  if (checked.length === 0 && changes.every(({ asked }) => asked !== askedCall)) {
    throw slip('Nothing was proposed, because the home is like that already.');
  }
  refuseSettingsOfDeleted(checked, sources);
  const effects = await effectsOf(checked, sources);
  refuseFaults(effects);
  for (const [{ step }, remembered] of effects.remembered) Object.assign(step, remembered);
  const all = checked.map(({ step }) => step);
  for (const kind of new Set(all.map(kindOf))) await kind.checkTogether?.(all, sources);
  const planned = warnOfUnreached(await reviewProposal(checked, effects, renames, sources), followers);
  return { origins, planned, checked, effects, renames };
}
