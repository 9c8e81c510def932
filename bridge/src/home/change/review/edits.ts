import type { Config } from '../../model/config.ts';
import { type Renames, renamedConfig } from '../../model/renames.ts';
import type { Draft } from '../drafts.ts';
import { kindOf } from '../kinds/index.ts';
import type { Step } from '../steps.ts';
import { type BoardEdit, newIn } from './boards.ts';

export interface Checked {
  draft: Draft;
  step: Step;
}

/** A step that holds configuration. */
export interface Edit {
  of: Checked;
  kind: string;
  before: Config | null;
  after: Config | null;
}

/** What only follows a rename is left out. The rest is given in the old ids, which the home and its history know. */
export function editsIn(checked: Checked[], renames: Renames, boards: BoardEdit[] = []): Edit[] {
  const oldIds = new Map([...renames].map(([old, fresh]) => [fresh, old]));
  const edit = (of: Checked, kind: string, before: Config | null, after: Config | null): Edit => {
    return { of, kind, before, after: after && oldIds.size > 0 ? renamedConfig(after, oldIds) : after };
  };
  return checked.flatMap((each) => {
    const { draft, step } = each;
    if (draft.follows) return [];
    const item = kindOf(step).itemOf?.(step);
    if (item) return edit(each, item.kind, item.beforeConfig, item.afterConfig);
    if (step.store === 'helper' || step.store === 'dashboard') return edit(each, step.store, step.before, step.after);
    const wholes = boards.filter(({ of }) => of === each).map(newIn);
    return wholes.length > 0 ? edit(each, 'dashboard', null, { wholes }) : [];
  });
}
