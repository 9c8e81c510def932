import { Refusal } from '../contract/refusal.ts';

const MAX_ROUNDS = 5;
const REST_MINUTES = 2;

/** `rounds` counts the recent requests that led to this one, each setting off the next. */
export function refuseLoop(rounds: number): void {
  if (rounds < MAX_ROUNDS) return;
  const message = `Asking Codex has set off asking it again ${MAX_ROUNDS} times in a row, which looks like a loop. Check the automation's trigger.`;
  throw new Refusal(429, 'automation_loop', message);
}

/** Holds back a caller that has met its cap until it rests. A loop would otherwise take each place that came free. */
export class CoolDowns {
  readonly #held = new Map<string, { refusal: Refusal; until: number }>();

  /** `excess` says which cap of its own the caller has met, if any. */
  check(caller: string, excess: string | undefined): void {
    const now = performance.now();
    for (const [key, { until }] of this.#held) if (until <= now) this.#held.delete(key);
    const advice = `Leave it alone for ${REST_MINUTES} minutes or more.`;
    const refusal = excess ? new Refusal(429, 'too_many_runs', `${excess} ${advice}`) : this.#held.get(caller)?.refusal;
    if (!refusal) return;
    this.#held.set(caller, { refusal, until: now + REST_MINUTES * 60_000 });
    throw refusal;
  }
}
