import { isDeepStrictEqual } from 'node:util';
import { Refusal } from '../../contract/refusal.ts';
import { someOf } from '../model/config.ts';
import type { Renames } from '../model/renames.ts';
import { countTwins, draftDashboard } from './draft-dashboard.ts';
import { draftHelper, draftYaml } from './draft-items.ts';
import { draftDevice, draftEntity } from './draft-registry.ts';
import { covers, type Draft, type Sources, type StoredDraft, slip } from './drafts.ts';
import { Followers, unlessRefused } from './follow-renames.ts';
import type { Change } from './input.ts';
import type { Planned } from './proposals.ts';
import { type Checked, review } from './review.ts';
import type { Step } from './steps.ts';

/** What others refer to comes first. */
const ORDER: Step['store'][] = ['area', 'label', 'device', 'entity', 'helper', 'yaml', 'dashboard'];

const storeOf = (draft: Draft) => ('step' in draft ? draft.step.store : 'yaml');
const isIn =
  (store: Step['store']) =>
  (draft: Draft): draft is StoredDraft =>
    storeOf(draft) === store;

async function draftsOf(change: Change, sources: Sources): Promise<Draft[]> {
  if (change.kind === 'entity') return draftEntity(change, sources);
  if (change.kind === 'device') return draftDevice(change, sources);
  if (change.kind === 'helper') return [await draftHelper(change, sources)];
  if (change.kind === 'dashboard') return [await draftDashboard(change, sources)];
  return [await draftYaml(change, sources)];
}

/** Says which change of the batch was refused. What the home rejects here is the model's to correct. */
const blaming = (index: number | undefined) => (error: unknown) => {
  if (!(error instanceof Refusal) || error.status >= 500) throw error;
  throw new Refusal(400, error.code, `Nothing was proposed. changes[${index}]: ${error.message}`);
};

function renamesIn(drafts: Draft[]): Renames {
  const steps = drafts.filter(isIn('entity')).filter(({ step }) => step.after?.entity_id);
  const renames = new Map(steps.map(({ step }) => [String(step.before?.entity_id), String(step.after?.entity_id)]));
  if (new Set(renames.values()).size < renames.size) throw slip('Two entities cannot be given the same id.');
  return renames;
}

/** Has Home Assistant check a draft. Gives no step if it would change nothing. */
async function stepOf(draft: Draft, { home, files }: Sources): Promise<Step | undefined> {
  const writers = 'request' in draft ? ['yaml_write', 'reload_items'] : ['stored_swap'];
  const [reason] = writers.flatMap((name) => home.status.broken[name] ?? []);
  if (reason) throw new Refusal(409, 'operation_broken', `This kind of change is disabled. ${reason}`);
  if ('request' in draft) {
    const { kind, ref, text } = draft.request;
    const edit = await files.plan(draft.request);
    if (edit.before === edit.after) return undefined;
    if (text !== null) await files.validate(kind, ref, text);
    return { store: 'yaml', edit };
  }
  const { step } = draft;
  if (isDeepStrictEqual(step.before, step.after)) return undefined;
  if ((await home.operation('stored_state', step)) === 'before') return step;
  throw slip('This holds a secret or something hidden from Codex, so a person has to change it.');
}

/** Turns what the model asks for into checked steps, each with what a person needs to judge it. Writes nothing. */
export async function plan(changes: Change[], sources: Sources): Promise<Planned[]> {
  const origins = new Map<Draft, number>();
  for (const [index, change] of changes.entries()) {
    for (const draft of await draftsOf(change, sources).catch(blaming(index))) {
      const rival = origins.keys().find((other) => covers(other, draft) || covers(draft, other));
      if (!rival) origins.set(draft, index);
      else if (!['area', 'label'].includes(storeOf(draft))) {
        throw slip(`changes[${origins.get(rival)}] and changes[${index}] touch the same item. Merge them.`);
      }
    }
  }
  const asked = [...origins.keys()];
  const renames = renamesIn(asked);
  const followers = new Followers(renames, sources);
  await followers.gather(asked);

  // Within a dashboard the deepest goes first, before a neighbour's coming or going can move it.
  const rank = (draft: Draft) =>
    ORDER.indexOf(storeOf(draft)) * 100 - draft.address.length * Number(isIn('dashboard')(draft));
  const drafts = [...asked, ...followers.drafts].sort((one, other) => rank(one) - rank(other));
  countTwins(drafts.filter(isIn('dashboard')));

  const checked: Checked[] = [];
  for (const draft of drafts) {
    const refused = draft.follows ? unlessRefused : blaming(origins.get(draft));
    const step = await stepOf(draft, sources).catch(refused);
    if (step) checked.push({ draft, step });
    else if (draft.follows) followers.giveUp(draft);
  }
  if (checked.length === 0) throw slip('Nothing was proposed, because the home is like that already.');

  const planned = await review(checked, renames, sources);
  for (const { step, item } of planned) {
    const places = step.store === 'entity' && followers.unreached.get(String(step.before?.entity_id));
    if (places) item.warnings.push(`Change ${step.before?.entity_id} by hand in: ${someOf([...places], 30)}.`);
  }
  return planned;
}
