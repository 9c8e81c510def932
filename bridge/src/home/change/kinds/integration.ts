import { randomUUID } from 'node:crypto';
import * as z from 'zod';
import { Refusal } from '../../../contract/refusal.ts';
import type { Result } from '../../../link/wire/requests.ts';
import { type Config, isConfig } from '../../model/config.ts';
import { type Common, type Sources, slip } from '../drafts.ts';
import type { Move } from '../steps.ts';
import { Name } from './fields.ts';
import { asked, type Kind, requireWorking } from './kind.ts';

/** `nothing` is what undoes a reload. */
type Deed = 'enable' | 'disable' | 'reload' | 'nothing';
type State = NonNullable<Result<'integration_state'>>;
type Outcome = Partial<Record<'enabled' | 'reloaded', boolean>> & Config;

interface IntegrationStep {
  store: 'integration';
  entry_id: string;
  name: string;
  before: Outcome;
  after: Outcome;
}
type IntegrationDraft = Common & { step: IntegrationStep };

declare module '../steps.ts' {
  interface Steps {
    integration: IntegrationStep;
  }
}
declare module '../drafts.ts' {
  interface Drafts {
    integration: IntegrationDraft;
  }
}

const IntegrationChange = z
  .strictObject({
    kind: z.literal('integration'),
    entry_id: Name.describe('From home_health {topic: "integrations"}'),
    do: z.enum(['reload', 'enable', 'disable']).describe('What to do with it'),
  })
  .describe(
    'Reload, enable or disable one. Setting one up, signing in again and its options are for the person: home_health ' +
      'tells how to give them a button',
  );

async function draftIntegration(
  change: z.infer<typeof IntegrationChange>,
  sources: Sources,
): Promise<IntegrationDraft[]> {
  requireWorking(sources, 'integration_switch');
  const { entry_id, do: does } = change;
  const facts = await sources.home.operation('integration_facts', { entry_id });
  const now = await sources.home.operation('integration_state', { entry_id });
  const name = facts.title && facts.title !== facts.name ? `${facts.name}: ${facts.title}` : facts.name;
  if (does === 'reload' && !now?.enabled) throw slip(`“${name}” is disabled. Enable it instead.`);
  if (does === 'reload' && now?.needs_restart) {
    throw slip(`Home Assistant cannot reload “${name}”. Only a restart starts it afresh.`);
  }
  if (does !== 'reload' && now?.enabled === (does === 'enable')) return [];
  const sides =
    does === 'reload'
      ? { before: { reloaded: false }, after: { reloaded: true } }
      : { before: { enabled: does === 'disable' }, after: { enabled: does === 'enable' } };
  return [{ address: ['integration', entry_id], step: { store: 'integration', entry_id, name, ...sides } }];
}

function deedFor(outcome: Outcome): Deed {
  if ('enabled' in outcome) return outcome.enabled ? 'enable' : 'disable';
  return outcome.reloaded ? 'reload' : 'nothing';
}

const deedOf = ({ step, to }: Move<IntegrationStep>) => deedFor(step[to]);
const isSwitch = (does: Deed) => does === 'enable' || does === 'disable';

/** An entry that waits for its device or for a password stays enabled, since neither can come while it is disabled. */
function hasWorked(does: Deed, { state, needs_restart, needs_sign_in }: State): boolean {
  if (state === 'loaded' || state.endsWith('_in_progress')) return true;
  return does === 'enable' && (state === 'setup_retry' || needs_sign_in || needs_restart);
}

function worded({ name, before, after }: IntegrationStep) {
  const does = deedFor(after);
  if (does === 'nothing') return { title: `Leave the integration “${name}” as it is: a reload leaves nothing to undo` };
  const title = `${does.charAt(0).toUpperCase()}${does.slice(1)} the integration “${name}”`;
  if (does === 'reload') return { title, irreversible: 'A reload changes no setting, so there is nothing to undo.' };
  return { title, before, after };
}

export const integrationKind: Kind<IntegrationStep, IntegrationDraft> = {
  store: 'integration',
  asked: asked(IntegrationChange, draftIntegration),
  check: async (drafts) => drafts.map(({ step }) => step),
  describe: (step) => ({
    ...{ kind: 'setting', file: null, line: null, before: '', after: '' },
    ...worded(step),
    address: ['integration', step.entry_id],
  }),
  async examine({ entry_id, after }, sources) {
    const does = deedFor(after);
    if (does === 'nothing') return {};
    const restart = (await sources.home.operation('integration_state', { entry_id }))?.needs_restart;
    const { outageOf } = await import('../review/outage.ts');
    return { ...(restart && { restart }), ...(does !== 'enable' && (await outageOf(entry_id, does, sources))) };
  },
  turned: (step) => ({ ...step, before: step.after, after: step.before }),

  async compare(steps, expected, { home }) {
    const states = await Promise.all(steps.map(({ entry_id }) => home.operation('integration_state', { entry_id })));
    return steps.map(({ after }, at) => {
      const [does, now] = [deedFor(after), states[at]];
      // A reload leaves no trace, so it is never in the way of an Undo.
      if (!isSwitch(does)) return now?.enabled || expected === 'after' ? expected : 'changed';
      if (!now) return 'changed';
      return now.enabled === (does === 'enable') ? 'after' : 'before';
    });
  },
  overwrite: async () => undefined,
  /** The journal keeps it, so a batch that is resumed does not reload twice. */
  note: async (moves) => moves.map((move) => (deedOf(move) === 'reload' ? { once: randomUUID() } : null)),
  async apply(moves, { home }) {
    for (const move of moves) {
      const [does, { entry_id }] = [deedOf(move), move.step];
      if (isSwitch(does)) await home.operation('integration_switch', { entry_id, enabled: does === 'enable' });
      if (isConfig(move.left)) await home.operation('integration_reload', { entry_id, once: String(move.left.once) });
    }
  },
  async confirm(moves, mustWork, { home }) {
    for (const move of mustWork ? moves : []) {
      const [does, { entry_id, name }] = [deedOf(move), move.step];
      const now = does !== 'disable' && (await home.operation('integration_state', { entry_id }));
      if (!now || hasWorked(does, now)) continue;
      const why = now.needs_sign_in
        ? 'It needs you to sign in again'
        : (now.reason?.replace(/\.$/, '') ?? 'See the log');
      throw new Refusal(409, 'not_loaded', `The integration “${name}” was told to start, but did not. ${why}.`);
    }
    return [];
  },
};
