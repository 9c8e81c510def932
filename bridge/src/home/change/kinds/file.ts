// Whole configuration files. All of a proposal's are judged, checked and written together.
import * as z from 'zod';
import { Refusal } from '../../../contract/refusal.ts';
import type { Args, Result } from '../../../link/wire/requests.ts';
import { withinFolder } from '../../check/config-files.ts';
import { type Config, someOf } from '../../model/config.ts';
import { MAX_SEALED_BYTES } from '../../model/home-files.ts';
import { type Common, type Sources, slip } from '../drafts.ts';
import { type Move, nameOf, opposite, type Side, type Step, sealedSide, type YamlStep } from '../steps.ts';
import { refuseBreaking, unseenUsers } from './file-users.ts';
import { countsLost, helpersAmong } from './helper-values.ts';
import { asAnswer, asked, type Kind, type Reach, requireWorking } from './kind.ts';
import { yamlKind } from './yaml.ts';

type FileEdit = Result<'files_plan'>[number];

interface FileStep {
  store: 'file';
  edit: FileEdit;
  /** Its sides are texts, which the edit holds. */
  before?: never;
  after?: never;
  /** Set when the sealed edit runs the other way. */
  isTurned?: boolean;
  /** What Home Assistant objects to with or without it. */
  objections?: string[];
  /** The users of a blueprint or a macro that its review saw. */
  users?: string[];
}

interface FileDraft extends Common {
  step: Pick<FileStep, 'store' | 'after'>;
  file: Args<'files_plan'>['files'][number];
  /** The proposal also deletes an item by its own kind, perhaps to move it here. */
  mayTakeItem: boolean;
}

declare module '../steps.ts' {
  interface Steps {
    file: FileStep;
  }
}
declare module '../drafts.ts' {
  interface Drafts {
    file: FileDraft;
  }
}

// Files are judged by themselves, so an item that is deleted by its own kind still counts as being there.
const REFUSED_AS_COPY = new Set<string>(['invalid_config', 'config_secret', 'redacted_value']);
const HOW_TO_MERGE = 'Write that into the change of the file instead, and give a new automation or scene an id.';
const HOW_TO_MOVE =
  'If you meant to move an item, do not delete it by its own kind. Take it out of its present file with another ' +
  'change of kind file, in the same proposal: then it is there only once, and its secrets move with it.';

const Text = z
  .string()
  .max(1_000_000)
  .refine((text) => text.isWellFormed(), 'It holds half of a character');

const FileChange = z
  .strictObject({
    kind: z.literal('file'),
    path: z.string().min(1).max(300).describe('Within the configuration folder, such as packages/heating.yaml'),
    replace: z
      .array(
        z.strictObject({
          old: Text.min(1).describe('Occurs exactly once in the text that home_config shows'),
          new: Text.describe('In its place'),
        }),
      )
      .min(1)
      .max(100)
      .optional()
      .describe('Best for edits'),
    text: Text.optional().describe('The whole file, to create or replace it. Keep its comments'),
    delete: z.literal(true).optional().describe('Deletes the file'),
  })
  .describe(
    'A configuration file: YAML sensors, groups, recorder, packages, blueprints, custom_templates, themes, YAML dashboards. ' +
      'Read it first with home_config, kind file. Keep each line with [redacted] or [hidden] as it is: it keeps its real value. ' +
      'All files of a proposal are checked and applied together, so move an item by editing both files in one. ' +
      'For a single automation, script, scene, template entity or helper, use its own kind. ' +
      'Never allowed: what runs a program or loads code (shell_command, command_line, python_script), http, auth, secrets.yaml. ' +
      'Give the person that text to paste instead. ' +
      'Home Assistant reloads what it can, and the person is offered a restart for the rest.',
  );

async function draftFile(change: z.infer<typeof FileChange>, { home }: Sources, batch: Config[]): Promise<FileDraft[]> {
  const { text = null, replace } = change;
  const path = withinFolder(change.path);
  if ([change.text, replace, change.delete].filter((given) => given !== undefined).length !== 1) {
    throw slip('Give exactly one of text, replace and delete.');
  }
  if (batch.some((other) => typeof other.file === 'string' && withinFolder(other.file) === path)) {
    throw slip(`Another change adds an item to ${path}. ${HOW_TO_MERGE}`);
  }
  const file: FileDraft['file'] = { path, text };
  if (replace) {
    const { replaced } = await import('./draft-items.ts');
    file.from = (await home.operation('files_read', { path })).text;
    file.text = replaced(file.from, replace, path);
  }
  const mayTakeItem = batch.some((other) => other.kind !== 'file' && other.delete === true);
  return [{ address: ['file', path], step: { store: 'file' }, file, mayTakeItem }];
}

const sealedMoves = (moves: Move<FileStep | YamlStep>[]) =>
  moves.map(({ step, to }) => ({ sealed: step.edit.sealed, to: sealedSide(step, to) }));
const towards = <S>(to: Side, steps: S[]): Move<S>[] => steps.map((step) => ({ step, to }));
const itemsAmong = (moves: Move[]) => moves.filter((move): move is Move<YamlStep> => move.step.store === 'yaml');
const writtenBy = ({ step, to }: Move<FileStep>) => {
  const { path, sealed, [to]: text } = step.edit;
  return { path, sealed, side: sealedSide(step, to), users: step.users, isDeleted: text === null };
};
const filesAmong = (steps: Step[]) => steps.filter((step) => step.store === 'file');

const NO_TEXTS = { before: null, after: null, sealed: '' };

/** The items in a file keep their identities, and must load, just as if each had been edited alone. */
const itemMoves = ({ step, to, left, seen }: Move<FileStep>): Move<YamlStep>[] =>
  step.edit.items.map((item, at) => ({
    step: { store: 'yaml', edit: { ...item, ...NO_TEXTS } },
    to,
    left: (left as unknown[] | null | undefined)?.[at],
    seen: (seen as Record<number, unknown> | null | undefined)?.[at],
  }));

/** Until the later items are written too, one of these kinds would be there twice, or not fit its blueprint. */
function kindsThatWait(files: Move<FileStep>[], own: Move<YamlStep>[], later: Move<YamlStep>[]): Set<string> {
  const isTied = ({ step: { edit } }: Move<YamlStep>) =>
    files.some(({ step }) => step.edit.path.startsWith(`blueprints/${edit.kind}/`) && step.edit.before !== null) ||
    own.some(
      ({ step }) => step.edit.kind === edit.kind && (step.edit.ref === edit.ref || nameOf(step.edit) === nameOf(edit)),
    );
  return new Set(later.filter(isTied).map(({ step }) => step.edit.kind));
}

/** One line of a diff can drop an include, and with it all that the included files hold. */
function droppedElsewhere({ path, items }: FileEdit): string[] {
  const names = items.flatMap((item) =>
    item.afterConfig === null && item.file !== path ? `the ${item.kind} “${nameOf({ ...item, ...NO_TEXTS })}”` : [],
  );
  return names.length > 0 ? [`This also removes what other files hold: ${someOf(names)}.`] : [];
}

/** Whether Home Assistant has yet to restart for what these steps last wrote. */
export async function awaitsRestart(steps: Step[], { home }: Pick<Reach, 'home'>): Promise<boolean> {
  const sealed = filesAmong(steps).flatMap(({ edit }) => (edit.restart ? edit.sealed : []));
  return sealed.length > 0 && home.operation('files_written', { sealed });
}

export const fileKind: Kind<FileStep, FileDraft> = {
  store: 'file',
  isAtomic: true,
  asked: asked(FileChange, draftFile),

  async check(drafts, sources) {
    requireWorking(sources, 'files_write', 'reload_items', 'identities_read');
    const files = drafts.map(({ file }) => file);
    const edits = await sources.home.operation('files_plan', { files }).catch(asAnswer);
    if (edits instanceof Refusal) {
      const advice = drafts[0]?.mayTakeItem && REFUSED_AS_COPY.has(edits.code) ? `\n${HOW_TO_MOVE}` : '';
      throw new Refusal(400, edits.code, `Nothing was proposed. ${edits.message}${advice}`);
    }
    if (edits.reduce((sum, { sealed }) => sum + sealed.length, 0) > MAX_SEALED_BYTES / 2) {
      throw new Refusal(413, 'too_large', 'That is too much for one change. Split it into several.');
    }
    return edits.map((edit) => (edit.before === edit.after ? undefined : { store: 'file', edit }));
  },

  async checkTogether(steps, { home }) {
    const [files, items] = [filesAmong(steps), itemsAmong(towards('after', steps))];
    const shared = files.find(({ edit }) => items.some(({ step }) => step.edit.file === edit.path))?.edit.path;
    if (shared) {
      const names = items.flatMap(({ step: { edit } }) =>
        edit.file === shared ? `the ${edit.kind} “${nameOf(edit)}”` : [],
      );
      throw slip(
        `Nothing was proposed. ${shared} is changed as a file, and so cannot take a separate change to ${someOf(names)}. ` +
          `${HOW_TO_MERGE} If it only follows a renamed entity, rename in a proposal of its own.`,
      );
    }
    const seen = files.map(({ edit }) => edit.after).join('\n');
    const batch = { moves: sealedMoves(towards('after', files)), items: sealedMoves(items), seen };
    const objections = await home.operation('files_check', batch).catch(asAnswer);
    if (objections instanceof Refusal) {
      throw new Refusal(400, objections.code, `Nothing was proposed. ${objections.message}`);
    }
    if (files[0] && objections.length > 0) files[0].objections = objections;
  },

  describe({ edit, isTurned, objections = [] }) {
    const { path, before, after, restart, addresses, sensitive, unused } = edit;
    const irreversible = [...edit.irreversible, ...countsLost(edit.items)];
    const title = `${before === null ? 'Add' : after === null ? 'Delete' : 'Edit'} the file ${path}`;
    const either = { kind: 'file' as const, title, file: path, line: null, address: ['file', path], before, after };
    const effects = restart ? { ...either, restart } : either;
    if (isTurned) return { ...effects, warnings: droppedElsewhere(edit) };
    const warnings = [
      ...droppedElsewhere(edit),
      ...(unused && after !== null ? ['Nothing includes this file, so Home Assistant will not load it.'] : []),
      ...objections.map((objection) => `Home Assistant objects to this with or without the change: ${objection}`),
    ];
    return {
      ...effects,
      warnings,
      sensitive,
      ...(addresses.length > 0 && { addresses }),
      ...(irreversible.length > 0 && { irreversible: irreversible.join(' ') }),
    };
  },

  turned: ({ edit, ...step }) => ({
    ...step,
    edit: {
      ...edit,
      before: edit.after,
      after: edit.before,
      items: edit.items.map((item) => ({ ...item, beforeConfig: item.afterConfig, afterConfig: item.beforeConfig })),
    },
    isTurned: !step.isTurned,
  }),

  helpersOf: ({ edit }) => helpersAmong(edit.items),
  fileOf: (step) => ({ path: step.edit.path, sealed: step.edit.sealed, side: sealedSide(step, 'after') }),

  async compare(steps, expected, { home }) {
    const states = await home.operation('files_state', { moves: sealedMoves(towards(opposite(expected), steps)) });
    return steps.map((step, at) => {
      const state = states[at] ?? 'changed';
      return state === 'changed' ? state : sealedSide(step, state);
    });
  },

  async overwrite(step, standing, { home }) {
    if (standing !== 'changed') return undefined;
    const move = { sealed: step.edit.sealed, to: sealedSide(step, 'after') };
    const { text: before, sealed, items } = await home.operation('files_overwrite', move);
    return { ...step, edit: { ...step.edit, before, sealed, items } };
  },

  async note(moves, reach) {
    const noted = (await yamlKind.note?.(moves.flatMap(itemMoves), reach)) ?? [];
    return moves.map(({ step }) => {
      const own = noted.splice(0, step.edit.items.length);
      return own.some(Boolean) ? own : null;
    });
  },

  async overtaken(steps, reach) {
    const unseen = await unseenUsers(towards('after', steps).map(writtenBy), reach);
    return unseen.map(({ users, isHidden }) => isHidden || users.length > 0);
  },

  async apply(moves, { home }, later) {
    if (moves.length === 0) return;
    const [items, check] = [sealedMoves(itemsAmong(later)), !moves.some(({ isTakeBack }) => isTakeBack)];
    if (check) await refuseBreaking(moves.map(writtenBy), { home });
    await home.operation('files_write', { moves: sealedMoves(moves), items, check });
  },

  async confirm(moves, mustWork, reach, later) {
    if (moves.length === 0) return [];
    const own = moves.flatMap(itemMoves);
    const waiting = kindsThatWait(moves, own, itemsAmong(later));
    // Counters have no reload.
    const items = own.filter(({ step }) => step.edit.kind !== 'counter' && !waiting.has(step.edit.kind));
    const skipped = [...new Set([...waiting, ...items.map(({ step }) => step.edit.kind)])];
    await reach.home.operation('files_load', { moves: sealedMoves(moves), skipped, must_work: mustWork });
    return (await yamlKind.confirm?.(items, mustWork, reach, [])) ?? [];
  },
};
