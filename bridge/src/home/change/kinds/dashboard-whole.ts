// A dashboard that is made, replaced, rearranged or deleted as one.
import { isDeepStrictEqual } from 'node:util';
import type { Result } from '../../../link/wire/requests.ts';
import { type Config, isConfig } from '../../model/config.ts';
import type { Dashboard } from '../../model/items.ts';
import { type Sources, slip } from '../drafts.ts';
import { withoutMasks } from './dashboard-layout.ts';
import { type Kind, requireWorking } from './kind.ts';

export interface WholeStep {
  store: 'whole_dashboard';
  dashboard: string;
  /** The settings and the `config`, masked. */
  before: Config | null;
  after: Config | null;
  sealed: { before: string; after: string };
}

declare module '../steps.ts' {
  interface Steps {
    wholeDashboard: WholeStep;
  }
}

/** Null settings delete the dashboard, and a null config leaves its content alone. */
export type Wanted = Record<'settings' | 'config', Config | null>;

type Sides = NonNullable<Result<'dashboard_plan'>>;

export const contentOf = (side: Config | null): Config | null => (isConfig(side?.config) ? side.config : null);

export const isGenerated = (config: Config | null): boolean => !config || 'strategy' in config;

const stepOf = (dashboard: string, { before, after }: Sides): WholeStep => ({
  store: 'whole_dashboard',
  dashboard,
  before: before.shown,
  after: after.shown,
  sealed: { before: before.sealed, after: after.sealed },
});

export async function checkedWhole({ id, config: read }: Dashboard, { settings, config }: Wanted, sources: Sources) {
  requireWorking(sources, 'dashboard_swap');
  const content = config ? withoutMasks(config, read) : { config, kept: [] };
  const sides = await sources.home.operation('dashboard_plan', { dashboard: id, settings, ...content });
  if (sides && !isDeepStrictEqual(contentOf(sides.before.shown), read)) {
    throw slip('That dashboard was saved just now. Read it again.');
  }
  return sides ? stepOf(id, sides) : undefined;
}

function verbOf({ dashboard, before, after }: WholeStep): string {
  if (!after) return 'Delete';
  const isTakenOver = isGenerated(contentOf(before)) && !isGenerated(contentOf(after));
  if (isTakenOver && (before || dashboard === 'lovelace')) return 'Take over';
  return before ? 'Edit' : 'Add';
}

const masksIn = (side: Config | null) => JSON.stringify(side).match(/\[(?:hidden|redacted)\]/g)?.length ?? 0;

function warningsOf(step: WholeStep): string[] {
  const { before, after } = step;
  const said = {
    'Home Assistant generates this dashboard in the browser, so Codex could not see or copy it. New devices will no longer appear on it by themselves.':
      verbOf(step) === 'Take over',
    'It becomes the default for everyone who has not chosen their own.': after?.default && !before?.default,
    'It is the default dashboard. Home Assistant will open with its own overview instead.':
      before?.default && !after?.default,
    'What this removes includes a secret or something hidden from Codex.': masksIn(after) < masksIn(before),
  };
  return Object.entries(said).flatMap(([sentence, applies]) => (applies ? sentence : []));
}

/** Its drafts are those of `dashboardKind`, which sees all of a batch's edits to one dashboard. */
export const wholeDashboardKind: Kind<WholeStep> = {
  store: 'whole_dashboard',
  check: async () => [],
  describe(step, title) {
    const { dashboard, before, after } = step;
    const isOpened = before?.require_admin && after && !after.require_admin;
    return {
      ...{ before, after, file: null, line: null },
      kind: 'dashboard',
      title: title.startsWith('Move ')
        ? title
        : `${verbOf(step)} the dashboard “${(before ?? after)?.title ?? after?.title ?? 'Overview'}”`,
      address: ['dashboard', dashboard],
      warnings: warningsOf(step),
      sensitive: isOpened ? ['Shows every user a dashboard that was only for administrators.'] : [],
    };
  },
  turned: ({ before, after, sealed, ...step }) => ({
    ...step,
    before: after,
    after: before,
    sealed: { before: sealed.after, after: sealed.before },
  }),

  compare: (steps, _expected, { home }) =>
    Promise.all(steps.map(({ sealed }) => home.operation('dashboard_state', sealed))),
  async overwrite(step, standing, { home }) {
    if (standing !== 'changed') return undefined;
    const { shown, sealed } = await home.operation('dashboard_read', { dashboard: step.dashboard });
    return { ...step, before: shown, sealed: { ...step.sealed, before: sealed } };
  },
  async apply(moves, { home }) {
    for (const { step, to } of moves) await home.operation('dashboard_swap', { ...step.sealed, to });
  },
};
