import type { HomeSnapshot } from '../../../link/home.ts';
import { someOf } from '../../model/config.ts';
import type { ItemKind } from '../../model/home-files.ts';
import { entityFinder } from '../../model/item-entities.ts';
import { isAmong } from '../../model/items.ts';
import type { Sources } from '../drafts.ts';
import { losesEntityId } from '../kinds/identities.ts';
import type { Checked } from './edits.ts';
import { endedByFiles } from './file-entities.ts';

function isEnd({ step }: Checked): boolean {
  if (step.store === 'yaml') return !step.edit.afterConfig || losesEntityId(step.edit);
  return step.store === 'entity' ? step.after?.enabled === false : step.store === 'helper' && !step.after;
}

/** An item with no id is not in the registry, so its draft names no entity. */
function entityIds(snapshot: HomeSnapshot) {
  const finders = new Map<ItemKind, ReturnType<typeof entityFinder>>();
  return ({ draft, step }: Checked) => {
    if (draft.entityId || step.store !== 'yaml' || !step.edit.beforeConfig) return draft.entityId;
    const { kind, ref, beforeConfig: config } = step.edit;
    const find = finders.get(kind) ?? entityFinder(kind, snapshot);
    finders.set(kind, find);
    return find({ ref, config });
  };
}

/** A script that was renamed is still called by its key. */
function namesOf(entityId: string, { entities }: HomeSnapshot): string[] {
  const entry = entities.get(entityId);
  return [...new Set([entityId, ...(entry?.platform === 'script' ? [`script.${entry.unique_id}`] : [])])];
}

/** For each step that deletes or disables an entity, or costs it its id, where that entity is still named. */
export async function leftBehind(
  checked: Checked[],
  { home, files, snapshot }: Sources,
): Promise<Map<Checked, string[]>> {
  const idOf = entityIds(snapshot);
  const ends = checked.filter(isEnd).flatMap((of) => {
    const id = idOf(of);
    return id ? { of, ids: namesOf(id, snapshot) } : [];
  });
  ends.push(...endedByFiles(checked, snapshot));
  if (ends.length === 0) return new Map();
  const { entries, lines } = await home.operation('entity_mentions', { entity_ids: ends.flatMap(({ ids }) => ids) });
  // What the same batch rewrites or deletes is judged by what it will say.
  const edits = checked.flatMap(({ step }) => (step.store === 'yaml' && step.edit.before ? step.edit : []));
  const items = (await Promise.all([...new Set(edits.map(({ kind }) => kind))].map((kind) => files.list(kind)))).flat();
  const rewritten = edits.map(({ kind, ref, after }) => ({
    after,
    holds: isAmong(items.filter((item) => item.kind === kind && item.ref === ref)),
  }));
  const written = checked.flatMap(({ step }) => (step.store === 'file' ? step.edit : []));
  const staying = lines.map((place) => {
    const edit = rewritten.find(({ holds }) => holds(place));
    const writer = edit ?? written.find(({ path }) => path === place.file);
    return { ...place, ids: place.ids.filter((id) => !writer || writer.after?.includes(id)) };
  });
  const mentions = [
    ...staying.flatMap(({ file, line, ids }) => ids.map((id) => ({ id, place: `${file}, line ${line}` }))),
    ...entries.flatMap(({ title, ids }) => ids.map((id) => ({ id, place: `“${title}”` }))),
  ];
  const byId = Map.groupBy(mentions, ({ id }) => id);
  function warningOf(id: string): string[] {
    const places = byId.get(id)?.map(({ place }) => place);
    return places ? [`${id} is still named in: ${someOf(places)}.`] : [];
  }
  return new Map(ends.map(({ of, ids }) => [of, ids.flatMap(warningOf)]));
}
