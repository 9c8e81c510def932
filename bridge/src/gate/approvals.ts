import { hash, randomUUID } from 'node:crypto';
import type { Audit } from '../audit/audit.ts';
import type { Actor } from '../contract/actor.ts';
import type { Approval, Decision, InboxEntry } from '../contract/approvals.ts';
import { notFound, Refusal } from '../contract/refusal.ts';
import type { Feed } from '../events/feed.ts';
import type { Grants } from './grants.ts';
import type { InboxSource } from './inbox.ts';
import type { ConsentRequest, Need } from './tool.ts';
import type { TurnContext } from './turn-context.ts';

const LIFETIME_MS = { attended: 60 * 60_000, unattended: 10 * 60_000 };
const REMEMBERED_DECISIONS = 200;

/** Codex's hook is not told a command's `workdir`. */
const UNSEEN_FOLDER = 'Codex chooses which folder of its sandbox this runs in. That choice is not shown here.';

const DENIALS = {
  denied: 'An administrator declined this. Do not try it another way.',
  expired: 'Nobody answered in time, so this was not done.',
  withdrawn: 'Codex stopped waiting before anyone answered, so this was not done.',
};
type Ending = keyof typeof DENIALS | 'approved';

/** Told which needs no grant met, before a person is asked. */
export type UnmetListener = (needs: Need[], turn: TurnContext) => void;

interface Pending {
  approval: Approval;
  offers: string[];
  end(ending: Ending): void;
}

/** Questions of consent. They live only in memory, so a restart can never approve one. */
export class Approvals implements InboxSource {
  readonly #feed: Feed;
  readonly #audit: Audit;
  readonly #grants: Grants;
  readonly #pending = new Map<string, Pending>();
  readonly #ended = new Set<string>();
  readonly #onUnmet: UnmetListener;

  constructor(feed: Feed, audit: Audit, grants: Grants, onUnmet: UnmetListener) {
    this.#feed = feed;
    this.#audit = audit;
    this.#grants = grants;
    this.#onUnmet = onUnmet;
    feed.on('flag.changed', () => this.#pending.size > 0 && feed.publish({ type: 'inbox.changed' }));
  }

  /** Returns once grants or an administrator allow `action`, and says which did. Throws a `Refusal` otherwise. */
  async obtain(
    { needs = [], waived: _, ...ask }: ConsentRequest,
    action: unknown,
    turn: TurnContext,
    signal = turn.signal,
  ) {
    const unmet = this.#grants.unmet(needs, turn);
    if (needs.length > 0 && unmet.length === 0) return 'granted';
    this.#onUnmet(unmet, turn);

    const offerable = turn.origin.kind === 'chat' && unmet.every(({ offer }) => offer);
    const offers = offerable ? [...new Set(unmet.flatMap(({ offer }) => offer ?? []))] : [];
    const lifetime = LIFETIME_MS[turn.actor.attended ? 'attended' : 'unattended'];
    const approval: Approval = {
      ...ask,
      reasons: ask.kind === 'command' ? [...ask.reasons, UNSEEN_FOLDER] : ask.reasons,
      id: randomUUID(),
      chat_id: turn.chatId,
      turn_id: turn.turnId,
      hash: hash('sha256', JSON.stringify([action, ask.detail])),
      rememberable: offers.map((key) => this.#grants.labelOf(key)).join('; ') || null,
      created_at: new Date().toISOString(),
      expires_at: new Date(Date.now() + lifetime).toISOString(),
    };
    const event = { chat_id: turn.chatId, action: 'approval' as const, subject: ask.title };
    this.#audit.record({ ...event, actor: turn.actor, verdict: 'ask' });

    const ending = await turn.waitFor(this.#hold(approval, offers, lifetime, signal));
    if (ending === 'approved') return ending;
    if (ending !== 'denied') this.#audit.note({ ...event, actor: 'bridge', verdict: 'deny', outcome: ending });
    throw new Refusal(403, `approval_${ending}`, DENIALS[ending]);
  }

  decide(id: string, { decision, hash: shown, remember, leave_out, message }: Decision, actor: Actor): Approval {
    const pending = this.#pending.get(id);
    if (this.#ended.has(id)) throw new Refusal(409, 'already_decided', 'This was decided already, or has lapsed.');
    if (!pending) throw notFound('approval');
    if (leave_out?.length || message !== undefined) {
      throw new Refusal(400, 'invalid_selection', 'Only a change to the home takes leave_out or a message.');
    }
    const { approval, offers, end } = pending;
    const event = {
      actor,
      chat_id: approval.chat_id,
      action: 'approval' as const,
      subject: approval.title,
      verdict: decision,
    };
    if (decision === 'deny') {
      this.#audit.note(event);
      end('denied');
      return approval;
    }
    if (shown !== undefined && shown !== approval.hash) {
      throw new Refusal(409, 'approval_mismatch', 'This is not the action that you were shown. Look at it again.');
    }
    if (remember && !this.#present(approval).rememberable) {
      throw new Refusal(400, 'once_only', 'This can only be approved once.');
    }
    this.#audit.record(event);
    for (const key of remember ? offers : []) {
      this.#grants.add({ scope: { kind: 'chat', id: approval.chat_id }, key }, actor);
    }
    end('approved');
    return approval;
  }

  list(): Approval[] {
    return [...this.#pending.values()].map(({ approval }) => this.#present(approval));
  }

  entries(): InboxEntry[] {
    return this.list().map(({ id, title, chat_id, created_at }) => ({
      id,
      kind: 'approval',
      title,
      chat_id,
      created_at,
    }));
  }

  /** No grant counts in a flagged chat, so none is offered there, even if the flag came after the question. */
  #present(approval: Approval): Approval {
    return this.#grants.isFlagged(approval.chat_id) ? { ...approval, rememberable: null } : approval;
  }

  #hold(approval: Approval, offers: string[], lifetime: number, signal: AbortSignal): Promise<Ending> {
    if (signal.aborted) return Promise.resolve('withdrawn');
    const { promise, resolve } = Promise.withResolvers<Ending>();
    const withdraw = () => end('withdrawn');
    const expiry = setTimeout(() => end('expired'), lifetime);
    const end = (ending: Ending) => {
      clearTimeout(expiry);
      signal.removeEventListener('abort', withdraw);
      this.#pending.delete(approval.id);
      this.#ended.add(approval.id);
      const [oldest = ''] = this.#ended;
      if (this.#ended.size > REMEMBERED_DECISIONS) this.#ended.delete(oldest);
      this.#feed.publish({ type: 'inbox.changed' });
      resolve(ending);
    };
    signal.addEventListener('abort', withdraw);
    this.#pending.set(approval.id, { approval, offers, end });
    this.#feed.publish({ type: 'inbox.changed' });
    return promise;
  }
}
