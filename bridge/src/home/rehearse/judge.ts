// Holds what the twin did against what a scenario expects.
import type { ScenarioResult } from '../../contract/home-rehearsal.ts';
import type { HomeSnapshot } from '../../link/home.ts';
import type { Played } from '../../link/wire/rehearsal.ts';
import { MASK, redact } from '../../secrets/redact.ts';
import { type Config, domainOf, isConfig, listed } from '../model/config.ts';
import { nameOf } from '../model/entities.ts';
import { type Cast, titleOf } from './cast.ts';
import { altersCourse, type Gap, gapsOf, subjectsGaps } from './gaps.ts';
import { type Call, callersIn, countOf } from './play.ts';
import type { Scheduled } from './schedule.ts';
import { afterOf, dayAndTimeOf, deedOf, durationOf, sentence, shown, timesOf, valuesOf, withValues } from './words.ts';

const MOST_LINES = 12;
/** The twin's clock ticks a little between steps. */
const SLACK_SECONDS = 0.05;

type Expected = Scheduled['expect'][number];
type Verdict = ScenarioResult['expectations'][number];

/** `21` is met by "21.0", and a mapping by one that has more keys. A secret cannot be compared. */
function fits(wanted: unknown, found: unknown): boolean {
  if (found === MASK) return true;
  if (Array.isArray(wanted)) {
    return Array.isArray(found) && found.length === wanted.length && wanted.every((each, at) => fits(each, found[at]));
  }
  if (isConfig(wanted)) return isConfig(found) && Object.entries(wanted).every(([key, each]) => fits(each, found[key]));
  if (wanted === null || found == null || typeof found === 'object') return wanted === (found ?? null);
  const [one, other] = [String(wanted).trim(), String(found).trim()];
  return one === other || (one !== '' && other !== '' && Number(one) === Number(other));
}

function onState(
  { entity_id = '', state, attributes, after_seconds }: Expected,
  played: Played,
  snapshot: HomeSnapshot,
) {
  const wanted = state === undefined ? `has ${valuesOf(attributes)}` : withValues(`is ${shown(state)}`, attributes);
  const text = `${nameOf(entity_id, snapshot)} ${wanted} ${afterOf(after_seconds)}.`;
  const probe = played.probes.find(
    (each) => each.entity_id === entity_id && Math.abs(each.after_seconds - after_seconds) < 0.001,
  );
  if (!probe) return { text, instead: 'The rehearsal ended before then.' };
  if (probe.state === null) return { text, instead: 'There is no such entity.' };
  if (fits(state ?? probe.state, probe.state) && fits(attributes ?? {}, probe.attributes))
    return { text, instead: null };
  const found = Object.fromEntries(Object.keys(attributes ?? {}).map((name) => [name, probe.attributes[name]]));
  return { text, instead: `${withValues(`It is ${shown(probe.state)}`, found)}.` };
}

/** `script.turn_on` runs a script just as its own action does. */
const isCallOf = (action: string, call: Call) =>
  call.action === action || (call.action === 'script.turn_on' && call.entity_ids.includes(action));

/** YAML may name the target among the data, and so may an expectation. */
function hasData(call: Call, { entity_id, ...rest }: Config): boolean {
  const isReached = listed(entity_id).every((id) => call.entity_ids.includes(String(id)));
  return fits(rest, call.data) && (isReached || fits(entity_id, call.data.entity_id));
}

function onCalls(expected: Expected, { seconds }: Scheduled, played: Played, snapshot: HomeSnapshot): Verdict {
  const { action = '', entity_id, data, times, after_seconds } = expected;
  // What the scenario's own steps call proves nothing.
  const alike = played.calls.filter(
    (call) => (call.by || call.via) && isCallOf(action, call) && (!entity_id || call.entity_ids.includes(entity_id)),
  );
  const fitting = alike.filter((call) => hasData(call, data ?? {}));
  const inTime = fitting.filter((call) => call.after_seconds <= after_seconds + SLACK_SECONDS);
  const deed = withValues(deedOf(action, entity_id ? [entity_id] : [], snapshot), data);
  const by = after_seconds < seconds ? ` within ${durationOf(after_seconds)}` : '';
  const text = times === 0 ? `Has not ${deed}${by}.` : `Has ${deed}${times ? ` ${timesOf(times)}` : ''}${by}.`;
  if (times === undefined ? inTime.length > 0 : inTime.length === times) return { text, instead: null };
  const [first, late, other] = [inTime[0], fitting[0], alike[0]];
  if (first) return { text, instead: `It did so ${timesOf(inTime.length)}, first ${afterOf(first.after_seconds)}.` };
  if (late) return { text, instead: `It did so only ${afterOf(late.after_seconds)}.` };
  return { text, instead: other ? `It did so with ${valuesOf(other.data) || 'no data'}.` : 'It did not.' };
}

export const verdictsOn = (scenario: Scheduled, played: Played, snapshot: HomeSnapshot): Verdict[] =>
  scenario.expect.map((expected) =>
    expected.action ? onCalls(expected, scenario, played, snapshot) : onState(expected, played, snapshot),
  );

/** A trigger that could not be set off is beside the point if another set the item off. */
const isInTheWay = (gap: Gap, played: Played) =>
  altersCourse(gap) && (gap.kind !== 'trigger' || countOf(played, gap.item ?? '') === 0);

function hasUnknownEffect({ action, entity_id = '' }: Expected, played: Played): boolean {
  const reaches = (what: string) =>
    played.calls.some(
      (call) =>
        what.includes(call.action) &&
        (call.entity_ids.includes(entity_id) || (call.entity_ids.length === 0 && domainOf(call.action) !== 'notify')),
    );
  return (
    !action && gapsOf(played).some(({ kind, what }) => kind === 'effect' && (what.includes(entity_id) || reaches(what)))
  );
}

/** Only the first calls are listed, so a later one may be the one that counts. */
function isPastTheList({ action, after_seconds }: Expected, { calls, counts }: Played): boolean {
  if (!action || after_seconds < (calls.at(-1)?.after_seconds ?? 0)) return false;
  const made = Object.values(counts.actions).reduce((total, tally) => total + (tally[action] ?? 0), 0);
  return counts.calls > calls.length && made > calls.filter((call) => call.action === action).length;
}

function resultOf(scenario: Scheduled, verdicts: Verdict[], played: Played, cast: Cast): ScenarioResult['result'] {
  const missed = scenario.expect.filter((_, at) => verdicts[at]?.instead);
  const isInDoubt = subjectsGaps(played, cast).some((gap) => isInTheWay(gap, played));
  const isUnknown = (each: Expected) => hasUnknownEffect(each, played) || isPastTheList(each, played);
  if (missed.length > 0) return isInDoubt || missed.every(isUnknown) ? 'unsure' : 'failed';
  if (played.errors.some(({ code }) => code === 'endless' || code === 'limit')) return 'unsure';
  if (verdicts.length === 0) return 'ran';
  // That nothing happened proves nothing, if it may be for what was left out.
  const callersOf = callersIn(played);
  const isOurs = (key: string | null) => cast.subjects.some((each) => each.key === key);
  const hasActed = played.calls.some((call) => isOurs(call.by) || callersOf(call).some(({ item }) => isOurs(item)));
  const isUncounted = scenario.expect.some((each) => each.times !== undefined && isPastTheList(each, played));
  return (isInDoubt && !hasActed) || isUncounted ? 'unsure' : 'passed';
}

const cut = (lines: string[], total = lines.length) =>
  total > MOST_LINES ? [...lines.slice(0, MOST_LINES - 1), `And ${total - MOST_LINES + 1} more.`] : lines;

function givenIn({ start, states, steps }: Scheduled, snapshot: HomeSnapshot): string[] {
  const atFirst = Object.entries(states).map(([id, each]) => {
    const { state, attributes } = typeof each === 'string' ? { state: each, attributes: {} } : each;
    return `${withValues(`${nameOf(id, snapshot)} is ${shown(state)}`, attributes)}.`;
  });
  const later = steps.map(({ after_seconds, entity_id, state, attributes, event, action = '', target, data }) => {
    const ids = [entity_id ?? target?.entity_id ?? []].flat().map(String);
    const deed = event ? `the event ${event} is fired` : `somebody has ${deedOf(action, ids, snapshot)}`;
    const what = state === undefined ? deed : `${nameOf(entity_id ?? '', snapshot)} becomes ${shown(state)}`;
    return sentence(`${afterOf(after_seconds)}, ${withValues(what, attributes ?? data)}`);
  });
  return cut([...(start ? [`It starts ${dayAndTimeOf(start, 0, snapshot)}.`] : []), ...atFirst, ...later]);
}

function happenedIn({ calls, counts }: Played, cast: Cast): string[] {
  const made = calls.filter(({ by, via }) => by && !via);
  const lines = made.slice(0, MOST_LINES).map(({ after_seconds, by, action, entity_ids, data }) => {
    const deed = withValues(deedOf(action, entity_ids, cast.snapshot), data);
    return sentence(`${afterOf(after_seconds)}, ${titleOf(cast, by)} has ${deed}`);
  });
  return cut(lines, made.length + counts.calls - calls.length);
}

export function judged(scenario: Scheduled, played: Played, cast: Cast): Omit<ScenarioResult, 'is_kept'> {
  const expectations = verdictsOn(scenario, played, cast.snapshot);
  return {
    name: redact(scenario.name),
    result: resultOf(scenario, expectations, played, cast),
    given: givenIn(scenario, cast.snapshot),
    happened: happenedIn(played, cast),
    expectations,
  };
}
