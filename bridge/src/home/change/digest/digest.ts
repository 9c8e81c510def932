import type { ChangedItem } from '../../../contract/home-changes.ts';
import type { ChangeDigest, EditGroup } from '../../../contract/home-digest.ts';
import { MASK } from '../../../secrets/redact.ts';
import type { Config } from '../../model/config.ts';
import { ASSISTANTS } from '../../model/exposure.ts';
import type { Renames } from '../../model/renames.ts';
import type { Step } from '../steps.ts';
import { type Edit, editsBetween } from './edits.ts';
import { groupNotes, shapeOf } from './notes.ts';

const LEAST_GROUPED = 3;
const MOST_READ_ONE_BY_ONE = 5;
/** What the card marks in a diff, and what stands for a value that cannot be compared. */
const UNSEEN = /(?![\t ])[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]|\[hidden\]/u;

/** An item as it is shown, and the step that it shows. */
interface Shown {
  step: Step;
  item: ChangedItem;
}

const sidesOf = (step: Step): [Config | null, Config | null] =>
  step.store === 'yaml' ? [step.edit.beforeConfig, step.edit.afterConfig] : [step.before ?? null, step.after ?? null];

const linesOf = (diff: string, sign: '+' | '-') =>
  diff.split(/\r?\n/).flatMap((line) => (line.startsWith(sign) ? line.slice(1).replace(/\r$/, '') : []));

/** Comments are in no parsed content, and their loss should not pass unseen either. */
function commentEdits(diff: string): Edit[] {
  const commentsIn = (sign: '+' | '-') => linesOf(diff, sign).flatMap((line) => /(?<=^|\s)#.*/.exec(line)?.[0] ?? []);
  const [old, fresh] = [new Set(commentsIn('-')), new Set(commentsIn('+'))];
  const said = (verb: string, comments: Set<string>) =>
    [...comments].map((text): Edit => ({ sentence: `${verb} the comment ${JSON.stringify(text)}`, effect: 'upkeep' }));
  return [...said('Remove', old.difference(fresh)), ...said('Add', fresh.difference(old))];
}

/** What is done to an item. Gives nothing if only its diff can say that. */
function actionOf({ step, item }: Shown, renames: Renames): { edits: Edit[]; named: boolean } | undefined {
  const [before, after] = sidesOf(step);
  const named = (sentence: string) => ({ edits: [{ sentence, effect: 'behaviour' as const }], named: true });
  // A card has no name to know it by.
  if (!before || (!after && step.store === 'dashboard') || step.store === 'whole_dashboard') return undefined;
  if (step.store === 'removal') {
    return step.into || item.irreversible ? undefined : named(`Remove the ${step.target.registry}`);
  }
  if (!after) return named(`Delete the ${step.store === 'yaml' ? item.kind : step.store}`);
  const changed = [...linesOf(item.diff, '-'), ...linesOf(item.diff, '+')];
  if (changed.some((line) => UNSEEN.test(line) || line.includes(MASK))) return undefined;
  if (step.store === 'entity' && after.entity_id) {
    return Object.keys(after).length === 1 ? named('Give each a new entity id') : undefined;
  }
  const edits = editsBetween(before, after, renames, step.store === 'yaml' ? step.edit.kind : undefined);
  if (edits.length === 0) edits.push({ sentence: 'Change only the layout', effect: 'spelling' });
  const isSwitched = step.store === 'entity' && ['enabled', ...Object.keys(ASSISTANTS)].some((key) => key in after);
  return { edits: [...edits, ...commentEdits(item.diff)], named: isSwitched };
}

function sentencesOf(edits: Edit[]): string[] {
  return [...Map.groupBy(edits, ({ sentence }) => sentence)].map(([sentence, all]) =>
    all.length > 1 && all[0]?.effect === 'behaviour' ? `${sentence}, in ${all.length} places` : sentence,
  );
}

/** The same new setting weighs more in what opens a lock than in what dims a lamp. */
const stakesOf = ({ sensitive }: ChangedItem, edits: Edit[]) =>
  edits.some(({ effect }) => effect === 'behaviour') ? [...new Set(sensitive.map(shapeOf))].sort() : [];

/** Equal for items that may share a group. */
function likenessOf(item: ChangedItem, edits: Edit[]): string {
  const others = edits.filter(({ effect }) => effect !== 'spelling');
  const isRespelled = others.length < edits.length;
  const { before = null, after = null } = item.replay ?? {};
  const trend = before === null || after === null ? 0 : Math.sign(after - before);
  return JSON.stringify([item.kind, sentencesOf(others).sort(), isRespelled, stakesOf(item, edits), trend]);
}

function renamesIn(shown: Shown[]): Renames {
  return new Map(
    shown.flatMap(({ step }): [string, string][] =>
      step.store === 'entity' && step.after?.entity_id
        ? [[String(step.before?.entity_id), String(step.after.entity_id)]]
        : [],
    ),
  );
}

function groupsOf(shown: Shown[]): EditGroup[] {
  const renames = renamesIn(shown);
  const described = shown.flatMap((each, place) => {
    const action = actionOf(each, renames);
    return action ? { ...action, place, item: each.item } : [];
  });
  return [...Map.groupBy(described, ({ item, edits }) => likenessOf(item, edits)).values()]
    .filter((members) => members.length >= LEAST_GROUPED)
    .map((members) => ({
      edits: [...new Set(members.flatMap(({ edits }) => sentencesOf(edits)))],
      sensitive: members.slice(0, 1).flatMap(({ item, edits }) => stakesOf(item, edits)),
      named: members.some(({ named }) => named),
      items: members.map(({ place }) => place),
    }));
}

function sizeOf(total: number, alone: number, groups: number): string | null {
  if (groups === 0) return total > MOST_READ_ONE_BY_ONE ? `${total} edits, each to be read by itself.` : null;
  const alike = groups === 1 ? 'alike' : `in ${groups} groups of like ones`;
  if (alone === 0) return `${total} edits, ${groups === 1 ? 'all alike' : alike}.`;
  return `${total} edits: ${total - alone} ${alike}, and ${alone} that ${alone === 1 ? 'differs' : 'differ'}.`;
}

/** Folds what repeats in a change, so that what does not stands out. */
export function digestOf(shown: Shown[]): ChangeDigest {
  const items = shown.map(({ item }) => item);
  const weightOf = (place: number) => (items[place]?.sensitive.length ? 2 : items[place]?.warnings.length ? 1 : 0);
  const groups = groupsOf(shown).sort(
    (one, other) => other.sensitive.length - one.sensitive.length || one.items.length - other.items.length,
  );
  const grouped = new Set(groups.flatMap((group) => group.items));
  const alone = [...items.keys()].filter((place) => !grouped.has(place));
  const size = sizeOf(items.length, alone.length, groups.length);
  const risky = items.filter(({ sensitive }) => sensitive.length > 0).length;
  return {
    gist: size && risky > 0 ? `${size} ${risky} of the items can do something sensitive.` : size,
    alone: alone.sort((one, other) => weightOf(other) - weightOf(one)),
    groups,
    sensitive: groupNotes(items.map(({ sensitive }) => sensitive)),
    warnings: groupNotes(items.map(({ warnings }) => warnings)),
  };
}
