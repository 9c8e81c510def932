import { CoolDowns, refuseLoop } from '../account/loops.ts';
import type { AssistRequest } from '../contract/assist.ts';
import { Refusal } from '../contract/refusal.ts';

const MINUTE_MS = 60_000;
const HOUR_MS = 60 * MINUTE_MS;

/** `starts` counts separate runs of an automation, so that one run may ask more often than a loop goes round. */
const AUTOMATIONS = { minutes: 10, starts: 20, requests: 30, perHour: 100, allPerHour: 200 };
/** Faster than anyone keeps up, yet it ends a satellite that answers itself, or a program with a user's token. */
const PEOPLE = { minutes: 5, starts: 60, requests: 60, perHour: 200, allPerHour: 400 };

type Asking = Pick<AssistRequest, 'attended' | 'caller'>;

/** Counts requests to Assist and AI Tasks. */
export class Caps {
  // Apart, so that no automation can use up a speaker's share.
  readonly #people = new Tally(PEOPLE);
  readonly #automations = new Tally(AUTOMATIONS);

  /** Counts the request, or refuses it as one too many. */
  admit({ attended, caller }: Asking): void {
    refuseLoop(caller.rounds);
    (attended ? this.#people : this.#automations).admit(caller);
  }
}

class Tally {
  readonly #caps: typeof PEOPLE;
  readonly #coolDowns = new CoolDowns();
  #lastHour: (Asking['caller'] & { at: number })[] = [];

  constructor(caps: typeof PEOPLE) {
    this.#caps = caps;
  }

  admit(caller: Asking['caller']): void {
    const now = performance.now();
    const { allPerHour } = this.#caps;
    this.#lastHour = this.#lastHour.filter(({ at }) => at > now - HOUR_MS);
    this.#coolDowns.check(caller.id, this.#excessOf(caller, now));
    if (this.#lastHour.length >= allPerHour) {
      throw new Refusal(429, 'too_many_runs', `Codex has been asked ${allPerHour} times in an hour. Try again later.`);
    }
    this.#lastHour.push({ ...caller, at: now });
  }

  #excessOf({ id, context_id }: Asking['caller'], now: number): string | undefined {
    const { minutes, starts, requests, perHour } = this.#caps;
    const own = this.#lastHour.filter((each) => each.id === id);
    if (own.length >= perHour) return `This has asked Codex ${perHour} times in an hour.`;
    const recent = own.filter(({ at }) => at > now - minutes * MINUTE_MS);
    const contexts = new Set([context_id, ...recent.map((each) => each.context_id)]);
    if (recent.length < requests && contexts.size <= starts) return undefined;
    return `This has asked Codex ${recent.length} times in ${minutes} minutes.`;
  }
}
