import { isDeepStrictEqual } from 'node:util';
import { Refusal } from '../../../contract/refusal.ts';
import { type Config, listed } from '../../model/config.ts';
import { holdsMask, type Path } from '../../model/dashboard-parts.ts';
import { type Sources, type StoredDraft, verbOf } from '../drafts.ts';
import type { Step } from '../steps.ts';
import { DashboardChange, type DashboardDraft, draftDashboard } from './dashboard-drafts.ts';
import { type Rearrangement, rearranged } from './dashboard-layout.ts';
import { checkedWhole } from './dashboard-whole.ts';
import { asAnswer, asked, type Kind } from './kind.ts';
import { type StoredKind, stored, withVerb } from './stored.ts';

/** A card is recognised by its content, so each step records how many just like it will stand beside it. */
function countTwins(drafts: StoredDraft[]): void {
  const lists = new Map<string, unknown[]>();
  for (const { step, siblings = [] } of drafts) {
    const key = JSON.stringify([step.target.dashboard, step.target.path]);
    const items = lists.get(key) ?? [...siblings];
    const at = items.findIndex((item) => isDeepStrictEqual(item, step.before));
    if (at >= 0) items.splice(at, 1);
    const count = (side: Config | null) => items.filter((item) => isDeepStrictEqual(item, side)).length;
    step.target.twins = { before: count(step.before), after: count(step.after) };
    lists.set(key, [...items, step.after ?? {}]);
  }
}

function rearrangementOf({ step: { target, before, after }, to, siblings = [] }: DashboardDraft): Rearrangement {
  const index = typeof target.index === 'number' && target.index < siblings.length ? target.index : null;
  const place = { path: target.path as Path, index };
  return to ? { ...place, to } : { ...place, removes: before !== null, adds: after };
}

/** A move or a new setting is a step for the whole dashboard, which the other edits to that dashboard must join. */
function folded(drafts: DashboardDraft[]): DashboardDraft[] {
  const setter = drafts.find(({ settings }) => settings !== undefined);
  const first = setter ?? drafts.find(({ to }) => to);
  // A rename cannot follow into a masked card, which that card's own check will say.
  const apart = drafts.filter(({ follows, step }) => follows && holdsMask(step.after));
  const joined = drafts.filter((draft) => draft !== setter && !apart.includes(draft));
  if (!first || joined.length === 0) return drafts;
  const { id, name, config } = first.dashboard;
  const after = rearranged(config ?? {}, joined.map(rearrangementOf));
  if (setter || joined.some(({ to }) => !to)) first.title = '';
  else if (joined.length > 1) first.title = `Move ${joined.length} items in the dashboard “${name}”`;
  const step = { store: 'dashboard', target: { dashboard: id }, before: null, after };
  return [Object.assign(first, { step, settings: setter?.settings ?? {} }), ...apart];
}

async function checkedPart(draft: DashboardDraft, sources: Sources) {
  const [step] = await stored.check([draft], sources);
  if (!step || step instanceof Refusal) return step;
  const voucher = await sources.home.operation('dashboard_vouch', step);
  return voucher ? { ...step, target: { ...step.target, voucher } } : step;
}

export const dashboardKind: Omit<StoredKind, 'arrange' | 'check'> &
  Pick<Kind<Step, DashboardDraft>, 'arrange' | 'check'> = {
  ...stored,
  store: 'dashboard',
  asked: asked(DashboardChange, async (change, sources) => [await draftDashboard(change, sources)]),
  arrange(drafts) {
    const joined = [...Map.groupBy(drafts, ({ dashboard }) => dashboard.id).values()].flatMap(folded);
    // The deepest goes first, before a neighbour's coming or going can move it.
    const arranged = joined.toSorted((one, other) => other.address.length - one.address.length);
    countTwins(arranged);
    return arranged;
  },
  async check(drafts, sources) {
    const steps = [];
    for (const draft of drafts) {
      const { dashboard, settings, step } = draft;
      if (settings === undefined) steps.push(await checkedPart(draft, sources).catch(asAnswer));
      else steps.push(await checkedWhole(dashboard, { settings, config: step.after }, sources).catch(asAnswer));
    }
    return steps;
  },
  describe: (step, title, snapshot) => ({
    ...stored.describe(step, withVerb(title, verbOf(step.before, step.after)), snapshot),
    kind: 'dashboard',
    address: ['dashboard', step.target.dashboard, ...listed(step.target.path), step.target.index],
  }),
  turned(step) {
    const { before, after } = step.target.twins as Config;
    return { ...stored.turned(step), target: { ...step.target, twins: { before: after, after: before } } };
  },
  async overwrite(step, standing) {
    // A card that was added and then edited looks just like one that was removed.
    if (standing !== 'changed' && step.after) return undefined;
    const message = 'A card or view that was edited since cannot be recognised. Keep that edit, or change it by hand.';
    throw new Refusal(409, 'cannot_overwrite', message);
  },
};
