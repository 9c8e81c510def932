// The views that a proposal leaves, for the card to draw.
import { isDeepStrictEqual } from 'node:util';
import type { ChangedView, ChangedViews } from '../../../contract/home-views.ts';
import { nameOfView, type Path, viewsOf } from '../../model/dashboard-parts.ts';
import type { Sources } from '../drafts.ts';
import { type BoardEdit, boardEditsIn, outcomesOf } from './boards.ts';
import type { Checked } from './edits.ts';

const MOST_VIEWS = 12;
const MOST_CHARACTERS = 500_000;

const indexOfView = ({ of: { step } }: BoardEdit) =>
  step.store === 'dashboard' ? ((step.target.path as Path)[1] ?? step.target.index) : undefined;

/** Null if it leaves none. A card that only follows a rename looks as it did. */
export async function viewsAfter(checked: Checked[], sources: Sources): Promise<ChangedViews | null> {
  const edits = (await boardEditsIn(checked, sources)).filter(({ of }) => !of.draft.follows);
  const changed = (await outcomesOf(edits, sources)).flatMap(({ id, title, before, after, edits: its }) => {
    const [old, fresh] = [viewsOf(before), viewsOf(after)];
    const replaced = old.filter((view) => !fresh.some((each) => isDeepStrictEqual(each, view)));
    return fresh.flatMap((config, index): ChangedView[] => {
      const edit = its.find((each) => indexOfView(each) === index) ?? its[0];
      if (!edit || old.some((view) => isDeepStrictEqual(view, config))) return [];
      const isSame = (view: typeof config) =>
        config.path ? view.path === config.path : config.title ? view.title === config.title : view === old[index];
      const names = { dashboard: id, dashboard_title: title, title: nameOfView(config, index) };
      return [{ ...names, item: checked.indexOf(edit.of), config, before: replaced.find(isSame) ?? null }];
    });
  });
  const items: ChangedView[] = [];
  let room = MOST_CHARACTERS;
  for (const view of changed) {
    const size = JSON.stringify(view).length;
    if (size > room || items.length === MOST_VIEWS) continue;
    items.push(view);
    room -= size;
  }
  return changed.length > 0 ? { items, more: changed.length - items.length } : null;
}
