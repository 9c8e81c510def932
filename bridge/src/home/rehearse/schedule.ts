// Checks a scenario, and puts each of its times in seconds from the start.
import { Temporal } from 'temporal-polyfill';
import { type Expectation, MOST_SECONDS, type Scenario, type ScenarioStep } from '../../contract/home-scenarios.ts';
import { Refusal } from '../../contract/refusal.ts';
import type { RehearsalScenario } from '../../link/wire/rehearsal.ts';
import { localTime, parseTime } from '../results.ts';

const ID = /^[a-z\d_]+\.[a-z\d_]+$/;
const TIME_OF_DAY = /^([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d))?$/;
/** Long enough for the usual delay to end. */
const AFTERMATH_SECONDS = 3600;
const LEAD_MS = 60_000;

type Timed<Each> = Omit<Each, 'at' | 'after_seconds'> & { after_seconds: number };

export interface Scheduled {
  name: string;
  start: string | undefined;
  seconds: number;
  states: NonNullable<RehearsalScenario['states']>;
  steps: Timed<ScenarioStep>[];
  /** One with no time is judged at the end. */
  expect: Timed<Expectation>[];
}

/** A time of day is the next such from `from` on. */
function instantOf(text: string, from: number, timeZone: string): number {
  const [, hour, minute, second = 0] = TIME_OF_DAY.exec(text.trim()) ?? [];
  if (!hour) return parseTime(text, timeZone);
  const plainTime = { hour: Number(hour), minute: Number(minute), second: Number(second) };
  const today = Temporal.Instant.fromEpochMilliseconds(from).toZonedDateTimeISO(timeZone).toPlainDate();
  const on = (days: number) => today.add({ days }).toZonedDateTime({ timeZone, plainTime }).epochMilliseconds;
  return on(0) >= from ? on(0) : on(1);
}

const given = (...values: unknown[]) => values.filter((value) => value !== undefined).length;

function slipInStep({ entity_id, state, attributes, event, action, target, data, at }: ScenarioStep) {
  const deeds = given(state, event, action);
  if (deeds === 0 && at && given(entity_id, attributes, target, data) === 0) return undefined;
  if (deeds !== 1) return 'Give entity_id and state, or event, or action.';
  if (state !== undefined)
    return entity_id && given(target, data) === 0 ? undefined : 'A state takes entity_id and attributes.';
  if (event) return given(entity_id, attributes, target) === 0 ? undefined : 'An event takes only data.';
  return attributes ? 'An action takes target and data.' : undefined;
}

function slipInExpectation({ entity_id, state, attributes, action, data, times }: Expectation) {
  if (action) return given(state, attributes) === 0 ? undefined : 'Expect either a state or an action.';
  if (!entity_id || given(state, attributes) === 0) return 'Give entity_id and state, or action.';
  return given(data, times) === 0 ? undefined : 'data and times go with an action.';
}

function slipInCommon({ entity_id, action, at, after_seconds }: ScenarioStep | Expectation) {
  const odd = [entity_id, action].find((id) => id !== undefined && !ID.test(id));
  if (odd !== undefined) return `${JSON.stringify(odd)} is not one id, such as light.hall or light.turn_on.`;
  return given(at, after_seconds) > 1 ? 'Give after_seconds or at, not both.' : undefined;
}

function slipsIn({ states = {}, steps = [], expect = [] }: Scenario): string[] {
  const told = (place: string, slip: string | undefined) => (slip ? `${place}: ${slip}` : []);
  return [
    ...Object.keys(states).flatMap((entity_id) => told('states', slipInCommon({ entity_id }))),
    ...steps.flatMap((step, at) => told(`steps[${at}]`, slipInCommon(step) ?? slipInStep(step))),
    ...expect.flatMap((each, at) => told(`expect[${at}]`, slipInCommon(each) ?? slipInExpectation(each))),
  ];
}

/** An expectation does not move the start, which would then skip what is to bring it about. */
function startOf({ start, steps = [] }: Scenario, timeZone: string, now: number) {
  if (start) return instantOf(start, now, timeZone);
  const first = steps.find(({ at }) => at)?.at;
  return first ? instantOf(first, now + LEAD_MS, timeZone) - LEAD_MS : undefined;
}

export function scheduled(scenario: Scenario, timeZone: string, now = Date.now()): Scheduled {
  const refuse = (slips: string[]) =>
    new Refusal(400, 'invalid_scenario', [`In the scenario “${scenario.name}”:`, ...slips.slice(0, 10)].join(' '));
  const slips = slipsIn(scenario);
  if (slips.length > 0) throw refuse(slips);

  const hasTimeOfDay = scenario.expect?.some(({ at }) => at);
  const start = startOf(scenario, timeZone, now) ?? (hasTimeOfDay ? now - (now % 1000) : undefined);
  /** Each time of day comes after the one before it in its list. */
  function timed<Each extends ScenarioStep | Expectation>(all: Each[], untimed: (last: number) => number) {
    let last = 0;
    return all.map(({ at, after_seconds, ...rest }) => {
      const from = start ?? now;
      const seconds = at ? (instantOf(at, from + Math.round(last * 1000), timeZone) - from) / 1000 : after_seconds;
      const time = seconds ?? untimed(last);
      if (Number.isFinite(time)) last = time;
      return { ...rest, after_seconds: time };
    });
  }
  const steps = timed(scenario.steps ?? [], (last) => last + 1);
  const expect = timed(scenario.expect ?? [], () => Number.POSITIVE_INFINITY);
  const timesOf = (all: { after_seconds: number }[]) => all.map((each) => each.after_seconds).filter(Number.isFinite);
  const times = timesOf([...steps, ...expect]);
  const seconds = scenario.seconds ?? Math.min(Math.max(0, ...times) + AFTERMATH_SECONDS, MOST_SECONDS);
  if (times.some((time) => time < 0)) throw refuse(['A time lies before the start.']);
  // A step after the end simply does not happen, but an expectation there could not be judged.
  if (timesOf(expect).some((time) => time > seconds))
    throw refuse([`An expectation lies after the end, at ${seconds} seconds.`]);

  const states = Object.entries(scenario.states ?? {}).map(([id, each]) => [
    id,
    typeof each === 'object' ? { ...each, state: String(each.state) } : String(each),
  ]);
  return {
    name: scenario.name,
    start: start === undefined ? undefined : localTime(start, timeZone),
    seconds,
    states: Object.fromEntries(states),
    steps: steps.filter((step) => step.after_seconds <= seconds && given(step.state, step.event, step.action) > 0),
    expect: expect.map((each) => ({ ...each, after_seconds: Math.min(each.after_seconds, seconds) })),
  };
}

export function forTwin({ start, seconds, states, steps, expect }: Scheduled): RehearsalScenario {
  return {
    ...{ start, seconds, states },
    steps: steps.map(({ state, entity_id, ...step }) => {
      if (state !== undefined) return { ...step, entity_id, state: String(state) };
      return entity_id ? { ...step, target: { ...step.target, entity_id } } : step;
    }),
    probes: expect.flatMap(({ action, entity_id, after_seconds }) =>
      entity_id && !action ? { entity_id, after_seconds } : [],
    ),
  };
}

/** A script does nothing until it is called. */
export const calling = (ref: string, scenario: Scenario): Scenario =>
  scenario.steps?.length
    ? scenario
    : { ...scenario, steps: [{ after_seconds: 0, action: 'script.turn_on', target: { entity_id: `script.${ref}` } }] };

export const entitiesIn = ({ states = {}, steps = [], expect = [] }: Scenario): string[] => [
  ...new Set([...Object.keys(states), ...[...steps, ...expect].flatMap(({ entity_id }) => entity_id ?? [])]),
];
