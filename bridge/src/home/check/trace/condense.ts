// A trace holds the whole configuration and every variable. Nearly always, one step explains it.
import { idsIn, isConfig } from '../../model/config.ts';
import { bounded, compact } from '../../results.ts';
import type { TraceSummary } from '../runs.ts';
import { type Cause, calledBy, causesOf, type Effect, isSetback } from './causes.ts';
import { isAction, lineageOf, partsOf, type Step, stepsOf, type Trace } from './steps.ts';
import { variablesReadBy } from './variables.ts';

const MAX_STEPS = 25;
const FIRST_STEPS = 10;
const MAX_PARTS = 12;
const MAX_OTHER_CAUSES = 6;

const OUTCOMES = new Map([
  ['finished', 'finished'],
  ['failed_conditions', 'stopped by a condition'],
  ['failed_single', 'skipped: it was still running, and its mode is single'],
  ['failed_max_runs', 'skipped: too many runs at once'],
  ['aborted', 'stopped early'],
  ['cancelled', 'cancelled: restarted, reloaded or turned off'],
  ['not_triggered', 'not triggered: the trigger saw a change that did not match'],
]);

/** Each ends the sentence "The run …". */
const EFFECTS: Record<Effect, string> = {
  failed: 'failed',
  led_to_stop: 'was sent to a stop step by a test',
  stopped: 'ended at a stop step',
  ended_run: 'stopped by a condition',
  gave_up: 'stopped when a wait timed out',
  cancelled: 'was cancelled',
  running: 'is still running',
  not_started: 'called a script that did not start, since it was running already',
  ended_sequence: 'left a sequence at a condition that failed',
  skipped_branch: 'skipped a branch whose test failed',
  timed_out: 'went on after a wait timed out',
  never_looped: 'never entered a repeat',
  error_ignored: 'went on after an error',
  passed_over: 'passed over an option whose test failed, and took a later one',
  disabled: 'skipped a disabled step',
  taken: 'took a branch whose test passed',
  passed: 'passed a condition',
  other_trigger: 'skipped a branch that is for another trigger',
};

export interface Sources {
  /** The runs of the scripts that were called, by run id. */
  called: ReadonlyMap<string, Trace>;
  /** The states that a step read when it began, by entity id. */
  statesReadBy(step: Step): Promise<Record<string, unknown>>;
}

export const outcomeOf = ({ state, error, script_execution: execution }: TraceSummary) =>
  error ? 'failed' : state === 'stopped' ? (OUTCOMES.get(execution ?? '') ?? execution) : 'still running';

const nameOf = ({ domain, item_id }: Trace) => `${domain} ${item_id}`;

/** Home Assistant calls a run finished whatever it left out. */
export function outcomeWith(trace: Trace, cause: Cause | undefined) {
  const outcome = outcomeOf(trace);
  if (!cause || !isSetback(cause) || !['finished', 'stopped early'].includes(outcome ?? '')) return outcome;
  const effect = EFFECTS[cause.effect];
  if (cause.trace !== trace) return `went on, but the called ${nameOf(cause.trace)} ${effect}`;
  const isEnding = ['led_to_stop', 'stopped', 'ended_run', 'gave_up'].includes(cause.effect);
  return isEnding ? effect : `${outcome}, but ${effect}`;
}

function triggerOf(trace: Trace, [first]: Step[]) {
  const { entity_id, from_state, to_state } = first?.changed_variables?.trigger ?? {};
  const step = first?.path.startsWith('trigger') ? first.path : undefined;
  return compact({ step, description: trace.trigger, entity_id, from: from_state?.state, to: to_state?.state });
}

/** Home Assistant writes a time or a duration as an object that names its Python class. */
function withoutClasses<Value>(value: Value): Value {
  const plain = (_: string, each: unknown) =>
    isConfig(each) && '__type' in each
      ? (each.isoformat ?? each.repr ?? ('total_seconds' in each ? `${each.total_seconds} s` : each))
      : each;
  return value === undefined ? value : JSON.parse(JSON.stringify(value, plain));
}

const factsOf = ({ path, result, error, template_errors, child_id }: Step) =>
  compact({ path, result: bounded(withoutClasses(result), 600), error, template_errors, script_run: child_id });

/** A test with the values that it compared. Those of a test of a state are in its result. */
async function withValues(step: Step, steps: Step[], sources: Sources) {
  const { path, config, result, children } = step;
  const [, index] = /\/entity_id\/(\d+)$/.exec(path) ?? [];
  const entity_id = index && isConfig(config) ? idsIn(config.entity_id)[Number(index)] : undefined;
  const isLeaf = children.length === 0 && !(result && 'params' in result);
  const states = isLeaf && !(result && 'state' in result) ? await sources.statesReadBy(step) : {};
  const read = { ...(isLeaf && variablesReadBy(step, steps)), ...states };
  return compact({
    ...factsOf(step),
    entity_id,
    read: Object.keys(read).length > 0 ? bounded(withoutClasses(read), 1200) : null,
  });
}

export async function describe({ effect, step, trace, steps, calls, times }: Cause, sources: Sources, room: number) {
  const tests = partsOf(step).filter(({ path }) => !isAction(path));
  const parts = tests.length === partsOf(step).length ? tests.slice(-MAX_PARTS) : [];
  const [own, ...inner] = await Promise.all([step, ...parts].map((each) => withValues(each, steps, sources)));
  return compact({
    effect: EFFECTS[effect],
    in: calls[0] && { [trace.domain]: trace.item_id, run_id: trace.run_id, called_at: calls[0].path },
    times: times > 1 ? times : undefined,
    ...own,
    config: bounded(step.config, room),
    parts: inner,
  });
}

function lineOf({ path, result = {}, error }: Step): string {
  const { params, choice, result: passed } = result;
  const action = isConfig(params) ? `${params.domain}.${params.service}` : undefined;
  return [path, error ? 'error' : (action ?? choice ?? passed)].filter((part) => part !== undefined).join(': ');
}

/** A loop's steps are given once, and a long run keeps its start and its end. */
function courseOf(steps: Step[]): string[] {
  const alike = Map.groupBy(
    steps.filter(({ path }) => !path.includes('/entity_id/')),
    lineOf,
  );
  const lines = [...alike].map(([line, { length }]) => (length > 1 ? `${line} (repeated)` : line));
  const cut = lines.length - MAX_STEPS;
  return cut > 0 ? lines.toSpliced(FIRST_STEPS, cut, `[cut: ${cut} steps]`) : lines;
}

export async function condense(trace: Trace, sources: Sources) {
  const steps = stepsOf(trace);
  const causes = causesOf(trace, sources.called);
  const shown = causes.slice(0, 1 + MAX_OTHER_CAUSES);
  const [deciding, ...others] = await Promise.all(shown.map((cause, at) => describe(cause, sources, at ? 600 : 2000)));
  const own = shown.filter((cause) => cause.trace === trace);
  const told = new Set(own.flatMap(({ step }) => [...lineageOf(step), ...partsOf(step)].map(({ path }) => path)));
  const unseen = steps.flatMap((step) => calledBy(step) ?? []).filter(({ run_id }) => !sources.called.has(run_id));
  const last = steps.at(-1);
  return compact({
    run_id: trace.run_id,
    at: trace.timestamp.start,
    outcome: outcomeWith(trace, causes[0]),
    error: trace.error,
    trigger: trace.trigger === undefined ? undefined : triggerOf(trace, steps),
    // With nothing in its way, a run is told by where it ended.
    decided_by: deciding ?? (last && compact({ ...factsOf(last), config: bounded(last.config, 2000) })),
    also: [...others, ...(causes.length > shown.length ? [`[cut: ${causes.length - shown.length} more]`] : [])],
    other_errors: steps
      .filter(({ path, error, template_errors }) => (error || template_errors) && !told.has(path))
      .slice(-5)
      .map(factsOf),
    called_runs_not_seen: [...new Set(unseen.map(({ domain, item_id }) => `${domain} ${item_id}`))],
    steps: courseOf(steps),
  });
}
