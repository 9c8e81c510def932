// A trace holds the whole configuration and every variable. Nearly always, one step explains it.

import type { Result } from '../../link/wire/requests.ts';
import { isConfig, listed } from '../model/config.ts';
import { bounded, compact } from '../results.ts';
import type { TraceSummary } from './runs.ts';

export type Trace = Result<'trace/get'>;
type Step = Trace['trace'][string][number];

const MAX_STEPS = 25;

const OUTCOMES = new Map([
  ['finished', 'finished'],
  ['failed_conditions', 'stopped by a condition'],
  ['failed_single', 'skipped: it was still running, and its mode is single'],
  ['failed_max_runs', 'skipped: too many runs at once'],
  ['aborted', 'stopped early'],
  ['cancelled', 'cancelled: restarted, reloaded or turned off'],
  ['not_triggered', 'not triggered: the trigger saw a change that did not match'],
]);

export const outcomeOf = ({ state, error, script_execution: execution }: TraceSummary) =>
  error ? 'failed' : state === 'stopped' ? (OUTCOMES.get(execution ?? '') ?? execution) : 'still running';

/** The configuration at a path such as `action/1/choose/0/conditions/0`. Keys may be plural, and lists of one bare. */
function configAt(config: unknown, path: string): unknown {
  let found = config;
  // A trace puts a `condition` after `if`, which nobody writes.
  for (const part of path.replaceAll('/if/condition/', '/if/').split('/')) {
    if (part === 'entity_id') break;
    if (/^\d+$/.test(part)) found = listed(found)[Number(part)];
    else if (isConfig(found)) {
      // Each of these can be short for `conditions`.
      const shorthand = found.and ?? found.or ?? found.not ?? found.condition;
      found = found[`${part}s`] ?? found[part] ?? (part === 'conditions' ? shorthand : found);
    }
  }
  return found;
}

const isWithin = (step: Step, outer: Step) => step.path.startsWith(`${outer.path}/`);
const isFalse = ({ result }: Step) => result?.result === false;

/** The steps from the last one that satisfies `test` down, which hold the values that it compared. */
function lastWithParts(steps: Step[], test: (step: Step) => boolean): Step[] {
  const matching = steps.filter(test);
  const outer = matching.findLast((step) => !matching.some((other) => isWithin(step, other)));
  return outer ? steps.slice(steps.indexOf(outer)).filter((step) => step === outer || isWithin(step, outer)) : [];
}

function decidingSteps({ script_execution: execution }: Trace, steps: Step[]): Step[] {
  // An error is marked on each step that holds the one which raised it.
  const raised = steps.findLast(({ error }) => error);
  if (raised && execution !== 'finished') return [raised];
  if (execution === 'failed_conditions') return lastWithParts(steps, isFalse);
  const last = steps.at(-1);
  if (!last) return [];
  // A run that ends on a test was decided by it: a condition step, or a choice with no branch that fits.
  const test = lastWithParts(steps, isFalse);
  return test.includes(last) ? test : [last];
}

function triggerOf(trace: Trace, [first]: Step[]) {
  const { entity_id, from_state, to_state } = first?.changed_variables?.trigger ?? {};
  const step = first?.path.startsWith('trigger') ? first.path : undefined;
  return compact({ step, description: trace.trigger, entity_id, from: from_state?.state, to: to_state?.state });
}

const factsOf = ({ path, result, error, template_errors, child_id }: Step) =>
  compact({ path, result: bounded(result, 600), error, template_errors, script_run: child_id });

function lineOf({ path, result = {}, error }: Step): string {
  const { params, choice, result: passed } = result;
  const action = isConfig(params) ? `${params.domain}.${params.service}` : undefined;
  return [path, error ? 'error' : (action ?? choice ?? passed)].filter((part) => part !== undefined).join(': ');
}

export function condense(trace: Trace) {
  const steps = Object.values(trace.trace)
    .flat()
    .sort((one, other) => one.timestamp.localeCompare(other.timestamp));
  const [deciding, ...parts] = decidingSteps(trace, steps);
  const lines = steps.filter(({ path }) => !path.includes('/entity_id/')).map(lineOf);
  const earlier = lines.length > MAX_STEPS ? [`[cut: ${lines.length - MAX_STEPS} earlier steps]`] : [];
  const troubled = steps.filter((step) => (step.error || step.template_errors) && step !== deciding);
  return compact({
    run_id: trace.run_id,
    at: trace.timestamp.start,
    outcome: outcomeOf(trace),
    error: trace.error,
    trigger: trace.trigger === undefined ? undefined : triggerOf(trace, steps),
    decided_by:
      deciding &&
      compact({
        ...factsOf(deciding),
        config: bounded(configAt(trace.config, deciding.path), 2000),
        parts: parts.slice(0, MAX_STEPS).map(factsOf),
      }),
    other_errors: troubled
      .filter((step) => !deciding || !isWithin(deciding, step))
      .slice(-5)
      .map(factsOf),
    steps: [...earlier, ...lines.slice(-MAX_STEPS)],
  });
}
