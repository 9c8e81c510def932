// The home as a batch will leave it, as far as that can be told beforehand.

import type { HomeSnapshot } from '../../../link/home.ts';
import { type Known, type Prospect, presentHome } from '../../check/slips/slip.ts';
import { type Config, listed } from '../../model/config.ts';
import { entitiesOf } from '../../model/item-entities.ts';
import { HELPER_KINDS, type Item } from '../../model/items.ts';
import type { Checked } from './edits.ts';

export const slug = (name: unknown) =>
  String(name)
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .toLowerCase()
    .match(/[a-z\d]+/g)
    ?.join('_') ?? '';

/** What could give an entity its id in a file: a name, or a key with nothing after it. */
export const namesIn = (text: string | null) =>
  new Set(text?.matchAll(/\bname"?: *([^\n,}#]+)|^ *(\w+): *(?:$|[#{])/gm).map(([, name, key]) => name ?? key));

/** The last parts of the entity ids that the batch will bring. */
export function newcomersOf(checked: Checked[]): Set<string> {
  const names = checked.flatMap(({ step }): unknown[] => {
    if (step.store === 'file') return [...namesIn(step.edit.after).difference(namesIn(step.edit.before))];
    if (step.store === 'helper') return step.before ? [] : [step.target.id, step.after?.name];
    if (step.store !== 'yaml' || !step.edit.afterConfig) return [];
    const { ref, afterConfig } = step.edit;
    const chosen = JSON.stringify(afterConfig).matchAll(/"default_entity_id":"\w+\.(\w+)"/g);
    return [ref, ...entitiesOf(step.edit, afterConfig).map(({ name }) => name), ...chosen.map(([, name]) => name)];
  });
  return new Set(names.map(slug));
}

function helperOf({ step }: Checked): { domain: string; name: unknown; after: Config | null } | undefined {
  if (step.store === 'helper') return { domain: String(step.target.domain), name: step.after?.name, after: step.after };
  if (step.store !== 'yaml' || !HELPER_KINDS.some((kind) => kind === step.edit.kind)) return undefined;
  return { domain: step.edit.kind, name: step.edit.ref, after: step.edit.afterConfig };
}

/** The entities that the batch makes or alters. Of some, nothing can be told until they are loaded. */
function statesAfter(checked: Checked[], { states, entities }: HomeSnapshot): Map<string, Known | undefined> {
  const after = new Map<string, Known | undefined>();
  if (checked.some(({ step }) => step.store === 'yaml' && step.edit.kind === 'template' && step.edit.beforeConfig)) {
    for (const [id, { platform }] of entities) if (platform === 'template') after.set(id, undefined);
  }
  for (const each of checked) {
    const helper = helperOf(each);
    const id = each.draft.entityId ?? (helper && `${helper.domain}.${slug(helper.name)}`);
    if (!helper || !id) continue;
    // A new helper whose name is taken gets another id.
    if (!each.draft.entityId && states.has(id)) continue;
    const { options, min, max } = helper.after ?? {};
    const attributes = { ...states.get(id)?.attributes, min, max, options: options && listed(options) };
    after.set(id, helper.after && id.startsWith(`${helper.domain}.`) ? { state: 'unknown', attributes } : undefined);
  }
  return after;
}

export function prospectOf(checked: Checked[], items: Item[], snapshot: HomeSnapshot): Prospect {
  const written = checked.flatMap(({ step }) => (step.store === 'yaml' && step.edit.after) || []);
  const present = presentHome(snapshot, [...items.map(({ text }) => text), ...written]);
  const states = statesAfter(checked, snapshot);
  const refilled = written.filter((text) => text.includes('input_select.set_options'));
  const made = (kind: string) =>
    checked.flatMap(({ step }) =>
      step.store !== 'yaml' && (step.store === 'place' ? step.target.registry : step.store) === kind && step.after?.name
        ? String(step.after.name)
        : [],
    );
  return {
    snapshot,
    stateOf(id) {
      if (!states.has(id)) return present.stateOf(id);
      return refilled.some((text) => text.includes(id)) ? undefined : states.get(id);
    },
    placesOf: (kind) => [...present.placesOf(kind), ...made(kind).map((name) => ({ id: slug(name), names: [name] }))],
    isRearranged: checked.some(
      ({ step }) =>
        step.store === 'removal' ||
        (step.store !== 'yaml' &&
          ['area', 'floor', 'labels', 'enabled', 'hidden_by'].some((key) => key in (step.after ?? {}))),
    ),
  };
}
