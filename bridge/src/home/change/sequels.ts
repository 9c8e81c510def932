import type { Audit } from '../../audit/audit.ts';
import type { Actor } from '../../contract/actor.ts';
import type { CallOutcome, HomeChangeSummary } from '../../contract/home-changes.ts';
import type { Log } from '../../contract/log.ts';
import { Refusal } from '../../contract/refusal.ts';
import type { Home } from '../../link/home.ts';
import { type PlannedCall, runCall } from './calls/run.ts';
import type { Conversations } from './conversations.ts';
import type { Records } from './records.ts';

const UNKNOWN = {
  state: 'unknown',
  message: 'It was cut short, and may have run. Check before repeating it.',
} as const;
const RESUMED = new Set<HomeChangeSummary['status']>(['applied', 'failed', 'stale']);

interface Parts {
  records: Records;
  conversations: Pick<Conversations, 'resume' | 'mayControl'>;
  home: Home;
  audit: Audit;
  log: Log;
}

export const controlDenied = (advice: string) =>
  new Refusal(403, 'tool_denied', `The tool policy does not allow actions in the home here. ${advice}`);

/**
 * What follows an approval: the calls, and then the chat. Calls run only while the person who approved is waiting, so
 * none is repeated after a fault, and no door opens hours later.
 */
export class Sequels {
  readonly #parts: Parts;
  readonly #inHand = new Set<string>();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Refuses calls that the policy has come to deny. Gives the titles of those whose new entity's id has been taken. */
  async check({ id, chat_id, titles }: HomeChangeSummary, leftOut: number[]): Promise<string[]> {
    const { conversations, home } = this.#parts;
    const calls = this.#callsOf(id).filter(({ item }) => !leftOut.includes(item));
    if (calls.length === 0) return [];
    if (!conversations.mayControl(chat_id))
      throw controlDenied('Nothing was changed. Leave the actions out, or allow them.');
    const { states } = await home.snapshot();
    return calls.filter(({ awaits }) => awaits.some((each) => states.has(each))).map(({ item }) => titles[item] ?? '');
  }

  /** Runs the calls if `apply` succeeds, and resumes the chat either way. */
  async after(id: string, actor: Actor, apply: () => Promise<void>): Promise<void> {
    this.#inHand.add(id);
    try {
      await apply();
      await this.#runCalls(id, actor);
    } finally {
      this.#inHand.delete(id);
      this.settle();
    }
  }

  /** Ends each sequel that nobody is working on, once its batch has come to rest. */
  settle(): void {
    const { records, log } = this.#parts;
    for (const { id } of records.withOpenSequel()) {
      const change = records.get(id);
      if (this.#inHand.has(id) || change.status === 'pending' || change.status === 'applying') continue;
      this.#inHand.add(id);
      try {
        records.atOnce(() => this.#close(change, this.#ended(change), () => this.#resume(change)));
      } catch (err) {
        log.warn({ err }, 'What follows a change could not be stored');
      } finally {
        this.#inHand.delete(id);
      }
    }
  }

  /** After a restore. Whatever was to follow may have happened since the backup. */
  abandon(): void {
    for (const change of this.#parts.records.withOpenSequel()) {
      const calls = change.calls?.map((call) => (isOpen(call) ? { ...call, ...UNKNOWN } : call));
      this.#close(change, calls, () => 'A backup was restored.');
    }
  }

  #callsOf(id: string): (PlannedCall & { item: number })[] {
    const { records } = this.#parts;
    const { calls: outcomes = [] } = records.get(id);
    return (records.sequelOf(id)?.calls ?? []).map((call, at) => ({ ...call, item: outcomes[at]?.item ?? -1 }));
  }

  async #runCalls(id: string, actor: Actor): Promise<void> {
    const { records, conversations, home, audit, log } = this.#parts;
    const { chat_id, titles, left_out: leftOut = [] } = records.get(id);
    for (const call of this.#callsOf(id).filter(({ item }) => !leftOut.includes(item))) {
      const { item, request, reach } = call;
      const event = { actor, chat_id, action: 'home.call' as const, subject: [request.action, ...reach].join(' ') };
      const note = (ending: Omit<CallOutcome, 'item'>) =>
        records.note(id, {
          calls: records.get(id).calls?.map((each) => (each.item === item ? { item, ...ending } : each)),
        });
      const ending = await runCall(home, call, () => {
        if (!conversations.mayControl(chat_id)) throw controlDenied('It was changed meanwhile.');
        audit.record({ ...event, verdict: 'allow' });
        note({ state: 'running', message: null });
        records.sync();
      }).catch((err) => {
        log.warn({ err }, 'An action after a change was cut short');
        return UNKNOWN;
      });
      note(ending);
      audit.note({ ...event, actor: 'bridge', outcome: ending.state });
      if (ending.state === 'ran') continue;
      const message = `“${titles[item]}” is not known to have worked. Nothing was taken back.`;
      if (!records.get(id).problem) records.setStatus(id, 'applied', { code: 'call_failed', message });
      return;
    }
  }

  #ended({ status, calls, left_out: leftOut = [] }: HomeChangeSummary): CallOutcome[] | undefined {
    const hasStopped = calls?.some(({ state }) => !['waiting', 'ran'].includes(state));
    function why(item: number): string {
      if (leftOut.includes(item)) return 'It was left out.';
      if (status !== 'applied') return 'The change was not applied.';
      return hasStopped ? 'An action before it did not go through.' : 'The change was interrupted before this.';
    }
    return calls?.map((call) => {
      if (call.state === 'running') return { ...call, ...UNKNOWN };
      return call.state === 'waiting' ? { ...call, state: 'not_run', message: why(call.item) } : call;
    });
  }

  /** Gives the reason if the chat does not go on. */
  #resume(change: HomeChangeSummary): string | null {
    const { records, conversations } = this.#parts;
    const resumption = records.sequelOf(change.id)?.resumption;
    if (!resumption || !RESUMED.has(change.status)) return 'The change is not in place.';
    try {
      return conversations.resume(change, resumption);
    } catch (error) {
      if (error instanceof Refusal) return error.message;
      throw error;
    }
  }

  #close({ id, carry_on }: HomeChangeSummary, calls: CallOutcome[] | undefined, resume: () => string | null): void {
    this.#parts.records.closeSequel(id, { calls, carry_on: carry_on && { ...carry_on, hindrance: resume() } });
  }
}

const isOpen = ({ state }: CallOutcome) => state === 'waiting' || state === 'running';
