// A file is no way round review: each item that it alters is looked at as if it had been changed by itself.
import { isDeepStrictEqual } from 'node:util';
import { Refusal } from '../../../contract/refusal.ts';
import type { Result } from '../../../link/wire/requests.ts';
import { someOf } from '../../model/config.ts';
import type { ItemEdit } from '../../model/home-files.ts';
import { entityFinder } from '../../model/item-entities.ts';
import type { Overlay } from '../../model/overlay.ts';
import type { Sources } from '../drafts.ts';
import { userKeyOf } from '../kinds/file-users.ts';
import { kindOf } from '../kinds/index.ts';
import { nameOf, runnablesIn, type Step } from '../steps.ts';
import type { Checked, Edit } from './edits.ts';

type Answer = Result<'file_effects'>;
type Effect = Answer['effects'][number];

const MOST_USERS_NAMED = 30;
const MOST_FAULTS_TOLD = 20;

/** An item as a step of its own, which is only looked at. */
interface Affected extends Checked {
  step: Extract<Step, { store: 'yaml' }>;
  /** The step that writes its file, blueprint or macros. */
  cause: Checked;
}

interface Fault {
  cause: Checked;
  code: Answer['refusals'][number]['code'];
  message: string;
}

export interface FileEffects {
  overlay: Overlay;
  /** The paths of the batch's files. */
  paths: Set<string>;
  /** What is reviewed as an item: the batch without what only moves, and then `affected`. */
  subjects: Checked[];
  affected: Affected[];
  /** What blueprints and files of macros hold. */
  contents: Edit[];
  /** The last parts of the ids of entities that no item stands for. */
  names: string[];
  /** The subjects whose blueprint or macros change. */
  reached: Set<Checked>;
  /** For each file: who uses it, and its faults. */
  notes: Map<Checked, string[]>;
  /** What each file's step keeps, for when it is applied and afterwards. */
  remembered: Map<Checked, Pick<Step, 'affects'> & { users: string[] }>;
  faults: Fault[];
}

export const overlayOf = (steps: Step[]): Overlay =>
  steps.flatMap((step) => kindOf(step).fileOf?.(step) ?? []).map(({ sealed, side }) => ({ sealed, side }));

const itemOf = ({ step }: Checked): ItemEdit | undefined => kindOf(step).itemOf?.(step);

const titleOf = (edit: ItemEdit) => `${edit.kind} “${nameOf(edit)}”`;

/** An item with no id goes by the ref under which it is listed, if it is there already. */
async function editOf(effect: Effect, at: number, { files }: Sources): Promise<ItemEdit> {
  const { kind, id, file, before, after } = effect;
  const items = id === null && before ? await files.list(kind) : [];
  const listed = items.find((item) => item.file === file && isDeepStrictEqual(item.config, before));
  const [old, fresh] = [before, after].map((config) => config && JSON.stringify(config));
  const texts = { before: old ?? null, after: fresh ?? null, beforeConfig: before, afterConfig: after };
  return { kind, ref: id ?? listed?.ref ?? `@file-${at}`, file, line: listed?.line ?? 1, ...texts, sealed: '' };
}

/** The step of the batch that changes the same item by itself. */
function rivalOf(edit: ItemEdit, checked: Checked[]): Checked | undefined {
  return checked.find((each) => {
    const own = itemOf(each);
    if (own?.kind !== edit.kind || !own.beforeConfig) return false;
    return own.ref === edit.ref || isDeepStrictEqual(own.beforeConfig, edit.beforeConfig ?? edit.afterConfig);
  });
}

function asStep(edit: ItemEdit, entityId: string | undefined) {
  const { kind, ref, after: text } = edit;
  return {
    draft: { address: [kind, ref], entityId, request: { kind, ref, text } },
    step: { store: 'yaml' as const, edit },
  };
}

export async function effectsOf(checked: Checked[], sources: Sources): Promise<FileEffects> {
  const overlay = overlayOf(checked.map(({ step }) => step));
  const byPath = new Map(
    checked.flatMap((each) =>
      [kindOf(each.step).fileOf?.(each.step) ?? []].flat().map(({ path }) => [path, each] as const),
    ),
  );
  const answer: Answer =
    overlay.length > 0
      ? await sources.home.operation('file_effects', { overlay })
      : { effects: [], contents: [], names: [], refusals: [] };
  const faults = answer.refusals.flatMap(({ file, code, message }): Fault[] => {
    const cause = byPath.get(file);
    return cause ? [{ cause, code, message: `${file}: ${message}` }] : [];
  });
  const finders = new Map<string, ReturnType<typeof entityFinder>>();
  const [moved, reached] = [new Set<Checked>(), new Set<Checked>()];
  const affected: Affected[] = [];
  const users: { of: Checked | undefined; name: string }[] = [];
  for (const [at, effect] of answer.effects.entries()) {
    const { kind, through, is_altered, is_id_taken } = effect;
    const edit = await editOf(effect, at, sources);
    const [cause, rival] = [byPath.get(effect.cause), rivalOf(edit, checked)];
    const departed = rival && !edit.beforeConfig ? itemOf(rival) : undefined;
    const isMove = rival && departed?.afterConfig === null;
    const isStaying = (rival && !isMove ? itemOf(rival) : edit)?.afterConfig;
    if (through && isStaying) users.push({ of: byPath.get(through), name: titleOf(edit) });
    if (rival && through && is_altered) reached.add(rival);
    // The batch's own version of a user is checked against the new file.
    if (!cause || (rival && edit.beforeConfig)) continue;
    const objection =
      is_id_taken && !isMove && effect.id ? `Another ${kind} has the id ${effect.id}.` : effect.objection;
    if (objection)
      faults.push({ cause, code: 'invalid_config', message: `The ${titleOf(edit)} in ${edit.file}: ${objection}` });
    if (isMove) {
      moved.add(rival);
      Object.assign(edit, { ref: departed.ref, before: departed.before, beforeConfig: departed.beforeConfig });
    }
    if (!is_altered || (!through && isDeepStrictEqual(edit.beforeConfig, edit.afterConfig))) continue;
    const find = finders.get(kind) ?? entityFinder(kind, sources.snapshot);
    finders.set(kind, find);
    const entityId = edit.beforeConfig ? find({ ref: edit.ref, config: edit.beforeConfig }) : undefined;
    const item = { ...asStep(edit, entityId), cause };
    affected.push(item);
    if (through) reached.add(item);
  }
  const notesOn = (file: Checked) => {
    const names = users.flatMap(({ of, name }) => (of === file ? name : []));
    const own = faults.flatMap(({ cause, message }) => (cause === file ? message : []));
    return [...own, ...(names.length > 0 ? [`Used by: ${someOf(names, MOST_USERS_NAMED)}.`] : [])];
  };
  return {
    overlay,
    paths: new Set(byPath.keys()),
    subjects: [...checked.filter((each) => !moved.has(each)), ...affected],
    affected,
    contents: answer.contents.flatMap(({ file, ...content }) => {
      const of = byPath.get(file);
      return of ? { of, kind: content.kind, before: content.before, after: content.after } : [];
    }),
    names: answer.names,
    reached,
    remembered: new Map(
      byPath.entries().map(([path, file]) => [
        file,
        {
          affects: affected.flatMap(({ cause, step }) => (cause === file ? runnablesIn(step.edit) : [])),
          users: answer.effects.filter(({ through }) => through === path).map(userKeyOf),
        },
      ]),
    ),
    notes: new Map(byPath.values().map((file) => [file, notesOn(file)])),
    faults,
  };
}

/** What is said of the items that a file alters, each sentence once. */
export function toldOfFile(file: Checked, { affected }: FileEffects, said: (of: Checked) => string[] | undefined) {
  const own = affected.filter(({ cause }) => cause === file);
  const all = own.flatMap((item) => (said(item) ?? []).map((text) => ({ text, title: titleOf(item.step.edit) })));
  return [...Map.groupBy(all, ({ text }) => text)].map(
    ([text, its]) =>
      `In the ${someOf(
        its.map(({ title }) => title),
        3,
      )}: ${text}`,
  );
}

export function refuseFaults({ faults }: FileEffects): void {
  const [first] = faults;
  if (!first) return;
  const lines = faults.slice(0, MOST_FAULTS_TOLD).map(({ message }) => `- ${message}`);
  const more = faults.length > lines.length ? [`And ${faults.length - lines.length} more.`] : [];
  const advice =
    first.code === 'hidden_entity' ? [] : ['Correct the file, or change those items in the same proposal.'];
  throw new Refusal(400, first.code, ['Nothing was proposed.', ...lines, ...more, ...advice].join('\n'));
}
