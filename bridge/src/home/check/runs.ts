import type { Home } from '../../link/home.ts';
import type { Result } from '../../link/wire/requests.ts';

type TraceDomain = 'automation' | 'script';

export type TraceSummary = Result<'trace/list'>[number];

interface Run {
  run_id: string;
  /** When it started, in UTC. */
  at: string;
  /** `skipped`: it was triggered, but a condition or its mode held it back. */
  outcome: 'running' | 'ran' | 'skipped' | 'failed';
  error: string | null;
}

function outcomeOf({ state, error, script_execution: execution }: TraceSummary): Run['outcome'] {
  if (state !== 'stopped') return 'running';
  if (error || execution === 'error' || execution === 'disallowed_recursion_detected') return 'failed';
  return execution?.startsWith('failed_') ? 'skipped' : 'ran';
}

export const newestFirst = (traces: TraceSummary[]) =>
  traces.toSorted((one, other) => other.timestamp.start.localeCompare(one.timestamp.start));

export const runsIn = (traces: TraceSummary[]): Run[] =>
  newestFirst(traces)
    .filter((trace) => !trace.not_triggered)
    .map((trace) => ({
      run_id: trace.run_id,
      at: new Date(trace.timestamp.start).toISOString(),
      outcome: outcomeOf(trace),
      error: trace.error ?? null,
    }));

/** Newest first. `id` is an automation's id or a script's key. Home Assistant keeps five runs unless told otherwise. */
export async function runsOf(home: Home, domain: TraceDomain, id: string, since: string | number | Date = 0) {
  const traces = await home.command({ type: 'trace/list', domain, item_id: id });
  return runsIn(traces).filter(({ at }) => new Date(at) >= new Date(since));
}
