// Automations, scripts, scenes, template entities, and the helpers that are written in YAML.
import * as z from 'zod';
import type { ChangedItem } from '../../../contract/home-changes.ts';
import { Refusal } from '../../../contract/refusal.ts';
import type { ItemEdit, SourceItem } from '../../model/home-files.ts';
import { entitiesOf, registeredEntityOf } from '../../model/item-entities.ts';
import { HELPER_KINDS } from '../../model/items.ts';
import { verbOf, type YamlDraft } from '../drafts.ts';
import { type Move, nameOf, opposite, type Side, sealedSide, type YamlStep } from '../steps.ts';
import { Name } from './fields.ts';
import { countsLost, helpersAmong } from './helper-values.ts';
import { departedIn, heirsOf, identitiesOf, identityWarnings, lossesIn, madeOn } from './identities.ts';
import { asked, type Kind, requireWorking } from './kind.ts';

const Text = z.string().max(100_000);

const YamlChange = z.strictObject({
  kind: z.enum(['automation', 'script', 'scene', 'template']).describe('Give replace, yaml or delete'),
  id: Name.optional().describe('Id or entity id. Omit to create'),
  replace: z
    .array(
      z.strictObject({
        old: Text.min(1).describe('Occurs exactly once in its YAML'),
        new: Text.describe('In its place'),
      }),
    )
    .max(50)
    .optional()
    .describe('Best for edits'),
  yaml: Text.optional().describe('The whole item, with no dash or script key in front. Keep its comments'),
  delete: z.literal(true).optional().describe('Remove it'),
  file: Name.optional().describe('For a new item, if not the usual file'),
});
export type YamlChange = z.infer<typeof YamlChange>;

/** The item that an edit is about, whatever has been written there since. Without an id, its name tells. */
function presentItem(edit: ItemEdit, items: SourceItem[]): SourceItem | undefined {
  const marks = [edit.beforeConfig, edit.afterConfig].flatMap((config) => (config ? entitiesOf(edit, config) : []));
  const isMarked = (item: SourceItem) =>
    item.file === edit.file &&
    entitiesOf(item, item.config).some(({ id, name }) =>
      marks.some((mark) => (mark.id ? mark.id === id : mark.name === name)),
    );
  const [marked, namesake] = items.filter(isMarked);
  return items.find(({ ref }) => ref === edit.ref) ?? (namesake ? undefined : marked);
}

function goneAfter(moves: Move<YamlStep>[]): string[] {
  const ids = (side: (to: Side) => Side) =>
    new Set(moves.flatMap(({ step, to }) => madeOn(step.edit, side(to)).flatMap(({ id }) => id ?? [])));
  return [...ids(opposite).difference(ids((to) => to))];
}

export const yamlKind: Kind<YamlStep, YamlDraft> = {
  store: 'yaml',
  isAtomic: true,
  asked: asked(YamlChange, async (change, sources) => {
    const { draftYaml } = await import('./draft-items.ts');
    return [await draftYaml(change, sources)];
  }),

  itemOf: ({ edit }) => edit,
  helpersOf: ({ edit }) => helpersAmong([edit]),

  async check(drafts, sources) {
    requireWorking(sources, 'yaml_write', 'reload_items', 'identities_read');
    const edits = await sources.files.planAll(
      drafts.map(({ request }) => request),
      { validate: true, overlay: sources.overlay },
    );
    return edits.map((edit) => {
      if (edit instanceof Refusal) return edit;
      return edit.before === edit.after ? undefined : { store: 'yaml', edit };
    });
  },

  describe({ edit, isTurned }, _title, snapshot) {
    const { file, line, before, after, beforeConfig, afterConfig } = edit;
    const kind = (HELPER_KINDS.some((each) => each === edit.kind) ? 'helper' : edit.kind) as ChangedItem['kind'];
    const title = `${verbOf(beforeConfig, afterConfig)} the ${kind} “${nameOf(edit)}”`;
    const id = madeOn(edit, 'before')[0]?.id;
    const entityId = id ? registeredEntityOf(edit.kind, id, snapshot) : undefined;
    const warnings = identityWarnings(edit, entityId, snapshot);
    const [irreversible] = isTurned ? [] : countsLost([edit]);
    const address = [edit.kind, edit.ref];
    return {
      kind,
      title,
      file,
      line,
      before,
      after,
      address,
      entityId,
      warnings,
      ...(irreversible && { irreversible }),
    };
  },

  turned: ({ store, edit, isTurned }) => ({
    store,
    edit: {
      ...edit,
      before: edit.after,
      after: edit.before,
      beforeConfig: edit.afterConfig,
      afterConfig: edit.beforeConfig,
    },
    isTurned: !isTurned,
  }),

  async compare(steps, expected, { files }) {
    const standings = new Map<YamlStep, Side | 'changed'>();
    for (const [side, alike] of Map.groupBy(steps, (step) => sealedSide(step, expected))) {
      const states = await files.statesOf(
        alike.map(({ edit }) => edit),
        side,
      );
      for (const [at, step] of alike.entries()) {
        const state = states[at] ?? 'changed';
        standings.set(step, state === 'changed' ? state : sealedSide(step, state));
      }
    }
    return steps.map((step) => standings.get(step) ?? 'changed');
  },

  async overwrite(step, standing, { files }) {
    if (standing !== 'changed') return undefined;
    const { edit } = step;
    const item = presentItem(edit, await files.list(edit.kind));
    const request = item && { kind: edit.kind, ref: item.ref, text: edit.after };
    const [over] = request ? await files.planAll([request], { validate: false }) : [];
    if (over instanceof Refusal) throw over;
    if (over) return { store: 'yaml', edit: over };
    // Without an id, an item that was deleted looks just like one that was renamed and would now run twice.
    const isDeleted = edit.after !== null && madeOn(edit, 'before').some(({ id }) => id !== null);
    const sealed = isDeleted && (await files.revived(edit, sealedSide(step, 'after')));
    if (sealed) return { store: 'yaml', edit: { ...edit, before: null, beforeConfig: null, sealed } };
    const message = `“${nameOf(edit)}” was deleted or renamed since. Keep that edit, or change it by hand.`;
    throw new Refusal(409, 'cannot_overwrite', message);
  },

  note: identitiesOf,
  apply: (moves, { files }) =>
    files.write(moves.map(({ step, to }) => ({ edit: step.edit, to: sealedSide(step, to) }))),

  async confirm(moves, mustWork, { home }) {
    const losses = [];
    for (const [kind, alike] of Map.groupBy(moves, ({ step }) => step.edit.kind)) {
      const made = mustWork ? alike.flatMap(({ step, to }) => madeOn(step.edit, to)) : [];
      const expected = made.flatMap(({ id, name }) => (name === null ? [] : { id, name }));
      const [heirs, departed] = [alike.flatMap(heirsOf), alike.flatMap(departedIn)];
      losses.push(
        ...lossesIn(await home.operation('reload_items', { kind, gone: goneAfter(alike), expected, heirs, departed })),
      );
    }
    return losses;
  },
};
