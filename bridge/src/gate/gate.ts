import { createHmac, randomBytes } from 'node:crypto';
import type { Audit } from '../audit/audit.ts';
import { problemOf, Refusal } from '../contract/refusal.ts';
import type { Approvals } from './approvals.ts';
import { plainNameOf } from './built-ins.ts';
import type { Catalogue } from './catalogue.ts';
import type { Consent } from './consent.ts';
import type { Named } from './policy.ts';
import type { PreparedCall, Tool } from './tool.ts';
import { chatOf, type TurnContext } from './turn-context.ts';

/** What the gate needs to know of any call, Codex's own or a provider's. */
export type Assessment = Omit<PreparedCall, 'run'>;

interface Parts {
  catalogue: Catalogue;
  consent: Consent;
  approvals: Approvals;
  audit: Audit;
  /** Awaited before each call that does more than look at the home or the workspace. */
  beforeActing(turn: TurnContext): Promise<void>;
  /** Awaited before each call that may write in the workspace is let through. */
  beforeWrite(turn: TurnContext): Promise<void>;
}

type Reaching = Named & Pick<Tool, 'outside'>;

/** A call that needs consent counts too, since a flag decides whether a grant gives it. */
const onlyLooks = ({ outside, group }: Reaching, { alters, writes, consent }: Assessment) =>
  !alters && !writes && typeof consent !== 'object' && !outside && group !== 'web' && group !== 'image';

export const noLiveTurn = () => new Refusal(409, 'no_live_turn', 'This call does not belong to a running turn.');

/** The one path of every tool call: policy, the tool's own rules, mode, consent, audit. */
export class Gate {
  readonly #parts: Parts;
  readonly #key = randomBytes(32);
  readonly #turns = new Map<string, TurnContext>();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Unguessable, and the same for a chat until the Bridge restarts. */
  capabilityOf(chatId: string): string {
    return createHmac('sha256', this.#key).update(chatId).digest('base64url');
  }

  /** Lets the turn's chat call tools until the turn's signal aborts. */
  admit(turn: TurnContext): void {
    turn.signal.throwIfAborted();
    const capability = this.capabilityOf(turn.chatId);
    this.#turns.set(capability, turn);
    turn.signal.addEventListener('abort', () => this.#turns.delete(capability));
  }

  turnOf(capability: string): TurnContext | undefined {
    return this.#turns.get(capability);
  }

  /** Returns what `assess` made of the call if it may run now. Throws otherwise, on any failure, or once `closed`. */
  async clear<Call extends Assessment>(
    tool: Reaching,
    input: unknown,
    turn: TurnContext,
    assess: () => Promise<Call> | Call,
    closed: AbortSignal,
  ): Promise<Call> {
    const { consent, approvals, audit } = this.#parts;
    const signal = AbortSignal.any([turn.signal, closed]);
    const event = { actor: turn.actor, chat_id: chatOf(turn), action: 'tool.call' as const, subject: tool.name };
    try {
      this.#checkPolicy(tool, turn);
      const call = await assess();
      if (call.subject) event.subject += `: ${call.subject}`;
      if (call.alters && turn.mode === 'read') {
        throw new Refusal(403, 'read_only', 'Nothing was changed, because this chat is read-only.');
      }
      if (!onlyLooks(tool, call)) await this.#parts.beforeActing(turn);
      const request = consent.requestFor(tool, input, call, turn);
      const outcome = request ? await approvals.obtain(request, [tool.name, input], turn, signal) : null;
      if (call.writes && !signal.aborted) await this.#parts.beforeWrite(turn);
      // Either may have changed while a person was deciding.
      if (signal.aborted) throw noLiveTurn();
      this.#checkPolicy(tool, turn);
      audit.record({ ...event, verdict: 'allow', outcome });
      return call;
    } catch (error) {
      const problem = problemOf(error);
      audit.note({ ...event, verdict: 'block', outcome: problem.code });
      // A slip in the arguments is the model's to correct, and no news to the person.
      const isSlip = error instanceof Refusal && [400, 404].includes(error.status);
      if (!signal.aborted && !isSlip) turn.report(problem);
      throw error;
    }
  }

  #checkPolicy(tool: Named, turn: TurnContext): void {
    if (this.#parts.catalogue.permits(tool, turn)) return;
    throw new Refusal(403, 'tool_denied', `The tool policy does not allow ${plainNameOf(tool.name)} here.`);
  }
}
