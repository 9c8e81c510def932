import * as z from 'zod';
import type { Replay } from '../../contract/home-insight.ts';
import { Refusal } from '../../contract/refusal.ts';
import { defineTool } from '../../gate/tool.ts';
import type { Home, HomeSnapshot } from '../../link/home.ts';
import { type Config, domainOf, isConfig } from '../model/config.ts';
import { itemIdOf } from '../model/item-entities.ts';
import { look, type ReadTool } from '../read/tool.ts';
import { bounded, compact, withLocalTimes } from '../results.ts';
import { newestFirst, type TraceSummary } from './runs.ts';
import { calledBy, causesOf, isSetback } from './trace/causes.ts';
import { condense, describe, outcomeOf, outcomeWith } from './trace/condense.ts';
import { statesReadBy } from './trace/readings.ts';
import { type Step, stepsOf, type Trace } from './trace/steps.ts';

const MAX_RUNS = 20;
/** As many as Home Assistant keeps unless told otherwise. */
const RUNS_LOOKED_INTO = 5;
const MAX_CALLED_RUNS = 20;

/** Says how often an automation's triggers matched last week. */
export type Replayer = (entityId: string, config: Config) => Promise<Replay>;

function findTraced(given: string, snapshot: HomeSnapshot) {
  for (const state of snapshot.states.values()) {
    const domain = domainOf(state.entity_id);
    if (domain !== 'automation' && domain !== 'script') continue;
    const item_id = itemIdOf(state.entity_id, snapshot);
    if (state.entity_id === given || item_id === given) return { ...state, domain, item_id };
  }
  throw new Refusal(404, 'not_found', `There is no automation or script ${given}. List them with home_config.`);
}

const OFFER_OF_AN_ID =
  'Offer to give it an id, so that its next runs leave traces: read it with home_config, and with home_propose add a line `id:` with a value that no other automation has.';

/** Having no trace is evidence too, once it is known what it means. */
async function whyNoTrace(
  home: Home,
  replay: Replayer,
  { entity_id, state, domain, item_id }: ReturnType<typeof findTraced>,
) {
  if (state === 'unavailable') return { note: 'It is not loaded. See repairs and the system log for the mistake.' };
  if (domain === 'script') return { note: 'No run of it is stored.' };
  if (state === 'off') return { note: 'It is turned off, so nothing triggers it.' };
  const note = item_id
    ? 'No run is stored. Its triggers may never have matched, or it may be newer than the matches. home_rehearse plays the past through it.'
    : 'It has no id, so Home Assistant stores no traces of it. Use the logbook and history.';
  if (!home.works('automation/config')) return { note };
  const { config } = await home.command({ type: 'automation/config', entity_id });
  const { days, after, skipped } = await replay(entity_id, isConfig(config) ? config : {});
  const keepsNone = isConfig(config) && isConfig(config.trace) && config.trace.stored_traces === 0;
  return {
    note: keepsNone ? 'Its stored_traces is 0, so no run of it is kept. Use the logbook and history.' : note,
    in_history: compact({ days, trigger_matches: after, skipped }),
  };
}

/** Nothing for a run that is hidden, or has made room for newer ones. */
const stored = (home: Home, { domain, item_id, run_id }: Pick<Trace, 'domain' | 'item_id' | 'run_id'>) =>
  home.command({ type: 'trace/get', domain, item_id, run_id }).catch((error) => {
    if (!(error instanceof Refusal)) throw error;
    return undefined;
  });

/** The runs that a run called, and theirs. */
async function calledRuns(home: Home, trace: Trace): Promise<Map<string, Trace>> {
  const called = new Map<string, Trace>();
  // The last call from each step comes first, so that one long loop does not crowd out the rest.
  const callsIn = (caller: Trace) => {
    const calls = stepsOf(caller).filter(calledBy).reverse();
    const lasts = Map.groupBy(calls, ({ path }) => path)
      .values()
      .flatMap((alike) => alike.slice(0, 1));
    return [...new Set([...lasts, ...calls])].flatMap((step) => calledBy(step) ?? []);
  };
  const wanted = callsIn(trace);
  for (const call of wanted) {
    if (called.size === MAX_CALLED_RUNS) break;
    const run = await stored(home, call);
    if (!run) continue;
    called.set(run.run_id, run);
    wanted.push(...callsIn(run));
  }
  return called;
}

/** How an earlier run ended and, if something held it back, the values that did. */
async function outcomeIn(home: Home, snapshot: HomeSnapshot, run: TraceSummary) {
  const trace =
    ['finished', 'aborted', 'failed_conditions'].includes(run.script_execution ?? '') && (await stored(home, run));
  if (!trace) return { outcome: outcomeOf(run) };
  const called = await calledRuns(home, trace);
  const [cause] = causesOf(trace, called);
  const sources = { called, statesReadBy: (step: Step) => statesReadBy(home, snapshot, step) };
  const told = cause && isSetback(cause) ? await describe(cause, sources, 300) : undefined;
  return compact({ outcome: outcomeWith(trace, cause), decided_by: bounded(told, 1000) });
}

async function tracesOf(home: Home, replay: Replayer, id: string, runId: string | undefined) {
  const traced = findTraced(id, await home.snapshot());
  const { entity_id, state, attributes, domain, item_id } = traced;
  const about = compact({ entity_id, state, last_triggered: attributes.last_triggered });
  const runs = item_id ? newestFirst(await home.command({ type: 'trace/list', domain, item_id })) : [];
  const run_id = runId ?? (runs.find((run) => !run.not_triggered) ?? runs[0])?.run_id;
  if (!item_id) return { ...about, runs, ...(await whyNoTrace(home, replay, traced)), offer: OFFER_OF_AN_ID };
  if (!run_id) return { ...about, runs, ...(await whyNoTrace(home, replay, traced)) };
  if (!runs.some((run) => run.run_id === run_id)) {
    throw new Refusal(404, 'not_found', 'That run is no longer stored. Leave out run_id to list those that are.');
  }
  const whole = await home.command({ type: 'trace/get', domain, item_id, run_id });
  const called = await calledRuns(home, whole);
  // Taken after the traces, so that it is no older than any of their steps.
  const snapshot = await home.snapshot();
  const trace = await condense(whole, { called, statesReadBy: (step) => statesReadBy(home, snapshot, step) });
  const listing = runs.slice(0, MAX_RUNS).map(async (run, at) => ({
    run_id: run.run_id,
    at: run.timestamp.start,
    ...(run.run_id !== run_id && at < RUNS_LOOKED_INTO
      ? await outcomeIn(home, snapshot, run)
      : { outcome: run.run_id === run_id ? trace.outcome : outcomeOf(run) }),
  }));
  return {
    ...about,
    trace,
    runs: await Promise.all(listing),
    ...(runs.length > MAX_RUNS && { cut: `${runs.length - MAX_RUNS} older runs.` }),
  };
}

export const tracesTool = (home: Home, replay: Replayer): ReadTool => ({
  uses: ['trace/list', 'trace/get'],
  tool: defineTool({
    name: 'home_traces',
    group: 'home_read',
    description: 'Start here to learn why an automation or script did or did not run.',
    gives:
      '{entity_id,state,last_triggered?,trace?:{outcome,decided_by?:object,also?:unknown[],[more:string]:unknown},runs:{run_id,at,outcome,decided_by?:object}[],note?,in_history?:object,offer?,cut?}',
    input: z.strictObject({
      id: z.string().trim().describe('Its id or entity id'),
      run_id: z.string().optional().describe('Default: the latest'),
    }),
    prepare: ({ id, run_id }) =>
      look(id, async () => bounded(withLocalTimes(await tracesOf(home, replay, id, run_id), home.status.time_zone))),
  }),
});
