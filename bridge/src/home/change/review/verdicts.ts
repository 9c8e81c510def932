// Which slips send a proposal back to the model, and which are warnings.
import { Refusal } from '../../../contract/refusal.ts';
import { type Missing, missingAmong } from '../../check/missing.ts';
import { nearest } from '../../check/slips/nearest.ts';
import type { Prospect, Slip } from '../../check/slips/slip.ts';
import { slipsIn } from '../../check/slips/slips.ts';
import { type Peer, peerOf, Twins } from '../../check/slips/twins.ts';
import { placeSlips } from '../../check/slips/uses.ts';
import { domainOf } from '../../model/config.ts';
import { allItems, type Item, YAML_KINDS } from '../../model/items.ts';
import { foreseen } from '../../model/overlay.ts';
import { referencesOf } from '../../model/references.ts';
import type { Sources } from '../drafts.ts';
import type { Checked, Edit } from './edits.ts';
import type { FileEffects } from './file-effects.ts';
import { namedByFiles } from './file-entities.ts';
import { usersOfLostOptions } from './lost-options.ts';
import { hasProposedBlueprint } from './marks.ts';
import { newcomersOf, prospectOf } from './prospect.ts';

interface Verdict {
  refusals: string[];
  warnings: string[];
}

type ByEdit = Map<Edit, Slip[]>;

/** Each one compares an id with all of its domain. */
const MOST_HINTS = 20;
/** Spares asking about every item in the home. */
const MAKES_ENTITY = /scene\.create|group\.set|device_tracker\.see|use_blueprint/;

const doubt = (text: string): Slip => ({ grade: 'doubtful', text, about: [] });
const isItem = ({ kind }: Edit) => YAML_KINDS.some((each) => each === kind);

/** An entity or an action may be about to be set up, or belong to an integration that is not loaded just now. */
async function unknownsIn(
  edits: Edit[],
  others: Item[],
  newcomers: Set<string>,
  prospect: Prospect,
  sources: Sources,
): Promise<ByEdit> {
  const { home, snapshot } = sources;
  const subjects = edits.map(({ kind, after }) => ({ kind, config: after ?? {} }));
  const named = await referencesOf(foreseen(home, sources.overlay), [
    ...subjects,
    ...others.filter(({ text }) => MAKES_ENTITY.test(text)),
  ]);
  const made = named.slice(edits.length).flatMap((references) => references.filter(({ role }) => role === 'made'));
  const missing = await missingAmong(home, snapshot, [...named.slice(0, edits.length), made]);
  const lastPart = (id: string) => id.slice(id.indexOf('.') + 1);
  const byDomain = Map.groupBy(snapshot.states.keys(), domainOf);
  const hints = new Map<string, string>();
  function hintFor(id: string): string {
    if (hints.size >= MOST_HINTS && !hints.has(id)) return '';
    const near = hints.get(id) ?? nearest(lastPart(id), (byDomain.get(domainOf(id)) ?? []).map(lastPart), 0.7) ?? '';
    hints.set(id, near);
    return near && ` The nearest is ${domainOf(id)}.${near}.`;
  }
  function slipsOf({ kind, id, role, disabled }: Missing): Slip[] {
    if (kind !== 'entity' && kind !== 'action') {
      return placeSlips(kind, id, prospect, role === 'template').map(({ text }) => doubt(text));
    }
    if (newcomers.has(lastPart(id)) && (kind === 'entity' || domainOf(id) === 'script')) return [];
    return [
      doubt(disabled ? `${id} is disabled.` : `There is no ${kind} ${id}.${kind === 'entity' ? hintFor(id) : ''}`),
    ];
  }
  const isEntity = ({ kind }: Missing) => Number(kind === 'entity');
  const ordered = (index: number) => (missing[index] ?? []).toSorted((one, other) => isEntity(other) - isEntity(one));
  return new Map(edits.map((edit, index) => [edit, ordered(index).flatMap(slipsOf)]));
}

/** A slip that the item had already is no reason to refuse an edit. One more of the same is. */
function eased(slips: Slip[], earlier: Slip[]): Slip[] {
  const had = Map.groupBy(earlier, ({ text }) => text);
  return slips.flatMap((slip) => {
    if (!had.get(slip.text)?.pop()) return slip;
    return slip.grade === 'passing' ? [] : { ...slip, grade: 'doubtful' };
  });
}

async function slipsOfItems(
  edits: Edit[],
  effects: FileEffects,
  prospect: Prospect,
  { home }: Sources,
): Promise<ByEdit> {
  const side = (name: 'before' | 'after') =>
    edits.map((edit) => ({
      kind: edit.kind,
      config: edit[name] ?? {},
      answersForBlueprint: hasProposedBlueprint(edit.kind, edit.after ?? {}, effects),
    }));
  try {
    const [old, fresh] = await Promise.all([
      slipsIn(side('before'), home, prospect),
      slipsIn(side('after'), foreseen(home, effects.overlay), prospect),
    ]);
    return new Map(edits.map((edit, at) => [edit, eased(fresh[at] ?? [], old[at] ?? [])]));
  } catch (error) {
    if (!(error instanceof Refusal) || error.status >= 500) throw error;
    return new Map(
      edits.map((edit) => [edit, [doubt(`This could not be checked against the home. ${error.message}`)]]),
    );
  }
}

/** Only a likeness that the batch brings about. */
function twinsOf(edits: Edit[], items: Item[], { snapshot }: Sources): ByEdit {
  const keyOf = ({ kind, ref }: Pick<Peer, 'kind' | 'ref'>) => `${kind} ${ref}`;
  const present = new Map(items.map((item) => [keyOf(item), peerOf(item, snapshot)]));
  const twins = new Twins();
  for (const peer of present.values()) twins.add(peer);
  const written = edits.flatMap((edit) => {
    const { draft, step } = edit.of;
    if (step.store !== 'yaml') return [];
    // An edit can give an item another ref.
    const { kind } = step.edit;
    const ref = ('request' in draft && draft.request.ref) || step.edit.ref;
    return { edit, kind, ref, old: edit.before ? present.get(keyOf({ kind, ref })) : undefined };
  });
  const replaced = new Set(written.map(({ old }) => old));
  const hadTwin = new Set(written.filter(({ old }) => old && twins.slipsOf(old, (other) => other !== old).length > 0));
  const found: ByEdit = new Map();
  for (const each of written) {
    const { edit, kind, ref, old } = each;
    if (!edit.after) continue;
    const peer = { kind, ref, config: edit.after };
    const isKnown = old ? !hadTwin.has(each) : !edit.before;
    if (isKnown)
      found.set(
        edit,
        twins.slipsOf(peer, (other) => !replaced.has(other)),
      );
    twins.add(peer);
  }
  return found;
}

function namesakesOf({ of: { step } }: Edit, { snapshot }: Sources): Slip[] {
  if (step.store !== 'helper' || step.before) return [];
  const name = String(step.after?.name).toLowerCase();
  const twin = snapshot.states
    .values()
    .find(
      ({ entity_id, attributes }) =>
        domainOf(entity_id) === step.target.domain && String(attributes.friendly_name).toLowerCase() === name,
    );
  return twin ? [doubt(`${twin.entity_id} has the same name.`)] : [];
}

export async function verdictsOn(
  edits: Edit[],
  effects: FileEffects,
  sources: Sources,
): Promise<Map<Checked, Verdict>> {
  const { subjects: checked, overlay } = effects;
  const contents = [...effects.contents, ...namedByFiles(checked)];
  const kept = edits.filter(({ after }) => after);
  if (kept.length + contents.length === 0) return new Map();
  const { items } = await allItems(sources, sources.snapshot);
  const rewritten = new Set(
    checked.flatMap(({ step }) => (step.store === 'yaml' ? `${step.edit.kind} ${step.edit.ref}` : [])),
  );
  const others = items.filter(({ kind, ref }) => !rewritten.has(`${kind} ${ref}`));
  const prospect = prospectOf(checked, items, sources.snapshot);
  const newcomers = newcomersOf(checked).union(new Set(effects.names));
  // A blueprint's slips depend on its inputs, and so are sought in its users.
  const macros = contents.filter(({ kind }) => kind === 'macros');
  const found = await Promise.all([
    unknownsIn([...kept, ...contents], others, newcomers, prospect, { ...sources, overlay }),
    slipsOfItems([...kept.filter(isItem), ...macros], effects, prospect, sources),
    twinsOf(edits.filter(isItem), items, sources),
    usersOfLostOptions(kept, others, prospect, sources),
  ]);
  // Home Assistant spells such a name in Latin letters to make its id, in a way that cannot be foreseen here.
  const isUnsure = checked.some(
    ({ step }) => (step.store === 'area' || step.store === 'label') && /[^ -~]/.test(String(step.after?.name)),
  );
  const isRefused = ({ grade, isMissing }: Slip) => grade === 'certain' && !(isMissing && isUnsure);
  return new Map(
    [...kept, ...contents].map((edit) => {
      const slips = [...found.flatMap((byEdit) => byEdit.get(edit) ?? []), ...namesakesOf(edit, sources)];
      const refusals = new Set(slips.filter(isRefused).map(({ text }) => text));
      const warnings = new Set(slips.map(({ text }) => text)).difference(refusals);
      return [edit.of, { refusals: [...refusals], warnings: [...warnings] }];
    }),
  );
}
