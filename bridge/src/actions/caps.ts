import type { CoolDowns } from '../account/loops.ts';
import { Refusal } from '../contract/refusal.ts';
import type { Run } from './runs.ts';

export const MINUTE_MS = 60_000;
export const LONGEST_WINDOW_MS = 60 * MINUTE_MS;

const AT_ONCE = 10;
const IN_A_LOOP_PER_HOUR = 5;
const PER_CALLER = { runs: 20, minutes: 10 };
const PER_HOUR = 60;

/** Refuses `run` if it would be one too many. `recent` are the runs of the last hour. */
export function checkCaps(run: Run, recent: Run[], unfinished: number, coolDowns: CoolDowns): void {
  if (run.caused_by_codex && recent.filter((each) => each.caused_by_codex).length >= IN_A_LOOP_PER_HOUR) {
    const message = `Codex's own work has set off ${IN_A_LOOP_PER_HOUR} runs in an hour, which looks like a loop. Check the automation's trigger.`;
    throw new Refusal(429, 'automation_loop', message);
  }
  if (unfinished >= AT_ONCE) {
    const message = `${AT_ONCE} runs from automations are still unfinished. Let them end, or stop some.`;
    throw new Refusal(429, 'too_many_at_once', message);
  }
  const start = run.created_at - PER_CALLER.minutes * MINUTE_MS;
  const own = recent.filter((each) => each.caller === run.caller && each.created_at > start);
  const excess = `This has run Codex ${PER_CALLER.runs} times in ${PER_CALLER.minutes} minutes.`;
  coolDowns.check(run.caller, own.length >= PER_CALLER.runs ? excess : undefined);
  if (recent.length >= PER_HOUR) {
    const message = `Automations have run Codex ${PER_HOUR} times in an hour. Give the busiest a cool-down.`;
    throw new Refusal(429, 'too_many_runs', message);
  }
}
