// Why a run went the way it did. A pure function of traces, each of which holds the configuration that ran.
import { isConfig } from '../../model/config.ts';
import { actionsIn, configAt, isAction, lineageOf, partsOf, type Step, stepsOf, type Trace } from './steps.ts';

/** What a step can do to a run, with its weight. The heaviest decided the run, and among equals the first. */
const WEIGHTS = {
  failed: 6,
  led_to_stop: 6,
  stopped: 5,
  ended_run: 5,
  gave_up: 5,
  cancelled: 5,
  running: 5,
  not_started: 4,
  ended_sequence: 4,
  skipped_branch: 4,
  timed_out: 4,
  never_looped: 4,
  error_ignored: 4,
  passed_over: 3,
  disabled: 3,
  taken: 2,
  passed: 1,
  other_trigger: 0,
};
export type Effect = keyof typeof WEIGHTS;

export interface Cause {
  effect: Effect;
  weight: number;
  step: Step;
  /** The run that the step is part of, and all its steps. */
  trace: Trace;
  steps: Step[];
  /** If that is a called script's run: the calls that led to it, outermost first. */
  calls: Step[];
  /** How often it happened, as far as the trace goes back. `step` is the last time. */
  times: number;
}

const NOT_STARTED = /^(failed_single|failed_max_runs|disallowed_recursion_detected)$/;

type Found = [Effect, Step];

/** Whether the run went otherwise than straight through. */
export const isSetback = ({ effect }: Cause) => WEIGHTS[effect] >= WEIGHTS.not_started;

/** The run that a step called. Home Assistant also links an automation that the step merely set off. */
export const calledBy = ({ child_id, result }: Step) =>
  child_id?.domain === 'script' || result?.running_script ? child_id : undefined;

const has = ({ config }: Step, ...keys: string[]) => isConfig(config) && keys.some((key) => key in config);
const pathAfter = ({ path }: Step) => path.replace(/\d+$/, (index) => String(Number(index) + 1));
const isBranchTest = ({ path }: Step) => /\/(if|choose\/\d+)$/.test(path);
const isConditionStep = (step: Step) =>
  isAction(step.path) && (typeof step.config === 'string' || has(step, 'condition', 'and', 'or', 'not'));

/** A test of something hidden has no result, but the course of the run still tells. */
function wasTaken({ path, result, parent }: Step): boolean {
  if (typeof result?.result !== 'string') return result?.result === true;
  return String(parent?.result?.choice) === (path.endsWith('/if') ? 'then' : path.split('/').at(-1));
}

/** A list of conditions is checked until one fails. */
const failingIn = (test: Step) => test.children.at(-1) ?? test;
const passingIn = (test: Step) => (test.children.length === 1 ? failingIn(test) : test);

function ofBranchTest(test: Step): Found {
  if (wasTaken(test)) return ['taken', passingIn(test)];
  const failing = failingIn(test);
  if (isConfig(failing.config) && failing.config.condition === 'trigger') return ['other_trigger', failing];
  const tests = test.parent && has(test.parent, 'choose') ? test.parent.children : [];
  const another = tests.some((each) => isBranchTest(each) && wasTaken(each));
  return [another ? 'passed_over' : 'skipped_branch', failing];
}

function hasFailed(step: Step, trace: Trace): boolean {
  if (typeof step.result?.result !== 'string') return step.result?.result !== true;
  const next = pathAfter(step);
  if (configAt(trace.config, next) === undefined) return !step.parent && trace.script_execution === 'aborted';
  return !trace.trace[next]?.some(({ timestamp }) => timestamp >= step.timestamp);
}

function hasTimedOut(step: Step): boolean {
  const wait = step.result?.wait ?? step.changed_variables?.wait;
  return has(step, 'timeout') && isConfig(wait) && !wait.completed && wait.remaining === 0;
}

function ofAction(step: Step, trace: Trace): Found | undefined {
  if (step.result?.enabled === false && has(step, 'enabled')) return ['disabled', step];
  if (isConditionStep(step)) {
    return [hasFailed(step, trace) ? (step.parent ? 'ended_sequence' : 'ended_run') : 'passed', step];
  }
  if (step.error && has(step, 'continue_on_error')) return ['error_ignored', sourceOfError(step)];
  if (hasTimedOut(step)) return ['timed_out', step];
  if (has(step, 'repeat') && !step.error && actionsIn(step).length === 0) {
    const [test] = step.children;
    return ['never_looped', test ? failingIn(test) : step];
  }
  return undefined;
}

/** An error is marked on each step that holds the one which raised it. */
function sourceOfError(step: Step): Step {
  const inner = actionsIn(step).findLast(({ error }) => error && error === step.error);
  return inner ? sourceOfError(inner) : step;
}

/** A `stop` is no cause by itself if a test chose it. */
function ofStop(stop: Step): Found[] {
  const fork = lineageOf(stop).find(({ children }) => children.some(isBranchTest));
  const test = fork?.children.findLast(isBranchTest);
  const led: Found[] = test ? [['led_to_stop', wasTaken(test) ? passingIn(test) : failingIn(test)]] : [];
  return [...led, ['stopped', stop]];
}

/** What ended the run before its last step, or holds it up. */
function endingOf({ state, config, script_execution: execution }: Trace, steps: Step[]): Found[] {
  const last = steps.findLast(({ parent }) => !parent);
  if (!last) return [];
  if (execution === 'failed_conditions') return [['ended_run', last]];
  if (!isAction(last.path)) return [];
  const inside = [last, ...partsOf(last)].filter(({ path }) => isAction(path));
  if (state !== 'stopped' || execution === 'cancelled') {
    const isWaiting = ({ result }: Step) =>
      result?.done === false || (isConfig(result?.wait) && !result.wait.completed && result.wait.remaining !== 0);
    return [[state === 'stopped' ? 'cancelled' : 'running', inside.findLast(isWaiting) ?? inside.at(-1) ?? last]];
  }
  if (last.error && execution !== 'finished') {
    const source = sourceOfError(last);
    if (has(source, 'stop')) return ofStop(source);
    return [[has(source, 'timeout') && source.error === 'TimeoutError' ? 'gave_up' : 'failed', source]];
  }
  const stop = inside.findLast((step) => has(step, 'stop') && step.result?.enabled !== false);
  if (!stop) return [];
  // One at the very end only hands back an answer.
  return stop.parent || configAt(config, pathAfter(stop)) !== undefined ? ofStop(stop) : [];
}

function foundIn(trace: Trace, steps: Step[]): Found[] {
  const ending = endingOf(trace, steps);
  const told = new Set(ending.map(([, step]) => step));
  const others = steps.flatMap((step): Found[] => {
    if (isBranchTest(step)) return [ofBranchTest(step)];
    if (/^condition\/\d+$/.test(step.path)) return step.result?.result ? [['passed', step]] : [];
    const found = isAction(step.path) && ofAction(step, trace);
    return found ? [found] : [];
  });
  return [...others.filter(([, step]) => !told.has(step)), ...ending];
}

const heaviestFirst = (one: Cause, other: Cause) => other.weight - one.weight;
const isEnding = ({ effect }: Cause) => WEIGHTS[effect] >= WEIGHTS.stopped;

function gather(trace: Trace, called: ReadonlyMap<string, Trace>, calls: Step[]): Cause[] {
  const steps = stepsOf(trace);
  const causeOf = ([effect, step]: Found) => ({ effect, weight: WEIGHTS[effect], step, trace, steps, calls, times: 1 });
  const own = Map.groupBy(foundIn(trace, steps).map(causeOf), ({ step }) => step);
  return steps.flatMap((step) => {
    const here = own.get(step) ?? [];
    const run = called.get(calledBy(step)?.run_id ?? '');
    if (!run) return here;
    if (NOT_STARTED.test(run.script_execution ?? '')) return [...here, causeOf(['not_started', step])];
    // If the call failed or waits, the script's ending is why. To a caller that goes on, it is one setback among others.
    const most = Math.max(WEIGHTS.not_started, ...here.map(({ weight }) => weight));
    const inner = gather(run, called, [...calls, step]).sort(heaviestFirst);
    return [...inner.map((cause) => ({ ...cause, weight: isEnding(cause) ? most : cause.weight })), ...here];
  });
}

/** The deciding cause first. `called` has the runs of the scripts that were called, by run id. */
export function causesOf(trace: Trace, called: ReadonlyMap<string, Trace> = new Map()): Cause[] {
  const keyOf = ({ trace, step, effect }: Cause) => `${trace.domain}.${trace.item_id} ${step.path} ${effect}`;
  return [...Map.groupBy(gather(trace, called, []), keyOf).values()]
    .flatMap((alike) => alike.slice(-1).map((cause) => ({ ...cause, times: alike.length })))
    .sort(heaviestFirst);
}
