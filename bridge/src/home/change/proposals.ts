import { hash, randomUUID } from 'node:crypto';
import type { Audit } from '../../audit/audit.ts';
import type { Actor } from '../../contract/actor.ts';
import type { Approval, Decision, InboxEntry } from '../../contract/approvals.ts';
import type { ChangedItem, DigestedChange, HomeChange, HomeChangeSummary } from '../../contract/home-changes.ts';
import { Refusal } from '../../contract/refusal.ts';
import type { InboxSource } from '../../gate/inbox.ts';
import type { TurnContext } from '../../gate/turn-context.ts';
import type { Home } from '../../link/home.ts';
import { redact } from '../../secrets/redact.ts';
import { someOf } from '../model/config.ts';
import type { Batches } from './batches.ts';
import type { PlannedCall } from './calls/run.ts';
import type { Conversations, Resumption } from './conversations.ts';
import { digested } from './digest/stored.ts';
import { askOf, gistOf } from './digest/telling.ts';
import type { Mover } from './mover.ts';
import type { Proof, Records } from './records.ts';
import { checkedSelection } from './selection.ts';
import type { Sequels } from './sequels.ts';
import type { Step } from './steps.ts';

const LIFETIME_MS = 7 * 24 * 60 * 60_000;
const MAX_PENDING = 50;

export interface Planned {
  step: Step;
  item: ChangedItem;
}

/** What a proposal wants done once it is approved. */
interface Afterwards {
  calls?: { planned: PlannedCall; item: ChangedItem }[];
  carryOn?: { next: string; resumption: Resumption } | undefined;
}

interface Parts {
  sequels: Pick<Sequels, 'check' | 'after'>;
  conversations: Pick<Conversations, 'answer'>;
  records: Records;
  batches: Batches;
  mover: Mover;
  home: Pick<Home, 'status'>;
  audit: Audit;
}

export function requirePerson(actor: Actor): void {
  if (!actor.attended) throw new Refusal(403, 'person_needed', 'Only a person can approve a change to the home.');
}

export function requireChangeAccess({ status }: Pick<Home, 'status'>): void {
  if (!status.connected) throw new Refusal(503, 'home_unreachable', 'Home Assistant is not connected. Try again soon.');
  if (status.access === 'change') return;
  throw new Refusal(403, 'home_access', "Changes to the home are switched off in the integration's options.");
}

function staleness(titles: string[]): Refusal | undefined {
  if (titles.length === 0) return undefined;
  const message = `Nothing was changed, because the home has changed since this was proposed (${someOf(titles)}).`;
  return new Refusal(409, 'stale', `${message} Ask Codex to propose it again.`);
}

function asApproval(change: DigestedChange): Approval {
  const { id, chat_id, turn_id, summary, hash, created_at, expires_at } = change;
  return {
    ...{ id, chat_id, turn_id, hash, created_at, expires_at },
    kind: 'home_change',
    title: summary,
    ...askOf(change),
    rememberable: null,
  };
}

/** Changes that wait for a person. No grant stands in for one, and no turn waits. */
export class Proposals implements InboxSource {
  readonly #parts: Parts;
  /** Of those that wait. The inbox is read often, and a proposal never changes. */
  #gists = new Map<string, string | null>();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  add(
    summary: string,
    planned: Planned[],
    turn: Pick<TurnContext, 'chatId' | 'turnId'>,
    proof: Proof,
    { calls = [], carryOn }: Afterwards = {},
  ): HomeChange {
    if (this.#pending().length >= MAX_PENDING) {
      throw new Refusal(409, 'too_many_proposals', `${MAX_PENDING} proposals are waiting. Decide some of them first.`);
    }
    const steps = planned.map(({ step }) => step);
    const items = [...planned, ...calls].map(({ item }) => item);
    const sequel =
      calls.length > 0 || carryOn
        ? { calls: calls.map((call) => call.planned), resumption: carryOn?.resumption }
        : null;
    const change: HomeChange = {
      id: randomUUID(),
      chat_id: turn.chatId,
      turn_id: turn.turnId,
      summary: redact(summary),
      status: 'pending',
      problem: null,
      titles: items.map(({ title }) => title),
      created_at: new Date().toISOString(),
      expires_at: new Date(Date.now() + LIFETIME_MS).toISOString(),
      decided_at: null,
      decided_by: null,
      hash: hash('sha256', JSON.stringify([steps, sequel])),
      items,
      ...(calls.length > 0 && {
        calls: calls.map((_, at) => ({ item: steps.length + at, state: 'waiting' as const, message: null })),
      }),
      ...(carryOn && { carry_on: { next: redact(carryOn.next), hindrance: null } }),
    };
    this.#parts.records.add(change, steps, proof, sequel);
    return change;
  }

  withdraw(id: string, chatId: string): void {
    if (!this.#pending().some((change) => change.id === id && change.chat_id === chatId)) return;
    this.#parts.records.setStatus(id, 'expired', { code: 'replaced', message: 'Codex replaced it with a newer one.' });
  }

  /** Lets lapse those whose week is over. */
  expire(): void {
    const { records } = this.#parts;
    for (const { id, expires_at } of records.withStatus('pending')) {
      if (Date.parse(expires_at) <= Date.now()) records.setStatus(id, 'expired');
    }
  }

  #pending(): HomeChangeSummary[] {
    this.expire();
    return this.#parts.records.withStatus('pending');
  }

  entries(): InboxEntry[] {
    const pending = this.#pending();
    const known = (id: string) =>
      this.#gists.has(id) ? this.#gists.get(id) : gistOf(digested(this.#parts.records, id));
    this.#gists = new Map(pending.map(({ id }) => [id, known(id) ?? null]));
    return pending.map(({ id, summary: title, chat_id, created_at }) => ({
      ...{ id, title, chat_id, created_at },
      gist: this.#gists.get(id) ?? undefined,
      kind: 'home_change',
    }));
  }

  approvals(): Approval[] {
    return this.#pending().map(({ id }) => asApproval(digested(this.#parts.records, id)));
  }

  /** An approval returns once the change is in place and its calls have ended. It throws if the change is not. */
  async decide(id: string, decision: Decision, actor: Actor): Promise<Approval> {
    const change = this.#undecided(id);
    if (decision.decision === 'deny') this.#deny(change, decision, actor);
    else await this.#approve(change, decision, actor);
    return asApproval(digested(this.#parts.records, id));
  }

  /** If the message cannot be sent, the proposal goes on waiting. */
  #deny(change: HomeChange, { message }: Decision, actor: Actor): void {
    const { records, conversations, audit } = this.#parts;
    const { id, chat_id, summary: subject } = change;
    if (message !== undefined) requirePerson(actor);
    records.atOnce(() => {
      if (message !== undefined) {
        conversations.answer(change, message, actor);
        records.note(id, { answered: true });
      }
      records.decided(id, actor.name);
      records.setStatus(id, 'denied');
    });
    audit.note({ actor, chat_id, action: 'approval', subject, verdict: 'deny' });
  }

  async #approve(change: HomeChange, decision: Decision, actor: Actor): Promise<void> {
    const { records, audit, batches, sequels, home } = this.#parts;
    const { id, chat_id, summary, titles } = change;
    requirePerson(actor);
    if (decision.remember) throw new Refusal(400, 'once_only', 'This can only be approved once.');
    if (decision.message !== undefined) {
      throw new Refusal(400, 'invalid_selection', 'Nothing was changed. A message goes only with "deny".');
    }
    if (decision.hash !== undefined && decision.hash !== change.hash) {
      throw new Refusal(409, 'approval_mismatch', 'This is not the change that you were shown. Look at it again.');
    }
    const leftOut = checkedSelection(change, decision.leave_out);
    requireChangeAccess(home);
    await batches.exclusively(async () => {
      const moves = records
        .stepsOf(id)
        .flatMap((step, index) => (leftOut.includes(index) ? [] : { step, index, to: 'after' as const }));
      const stale = staleness([...(await this.#overtaken(change, moves)), ...(await sequels.check(change, leftOut))]);
      // Another screen may have decided in the meantime.
      this.#undecided(id);
      const event = { actor, chat_id, action: 'approval', verdict: 'approve', outcome: stale?.code ?? null } as const;
      const left = someOf(leftOut.map((place) => titles[place] ?? ''));
      audit.record({
        ...event,
        subject: left ? `Without ${leftOut.length} of ${titles.length} items (${left}): ${summary}` : summary,
      });
      await sequels.after(id, actor, async () => {
        records.approved(id, actor.name, leftOut);
        if (!stale) return batches.run(id, 'apply', moves);
        records.setStatus(id, 'stale', stale.problem);
        throw stale;
      });
    });
  }

  #undecided(id: string): HomeChange {
    if (this.#pending().some((change) => change.id === id)) return this.#parts.records.get(id);
    throw new Refusal(409, 'already_decided', 'This was decided already, or has lapsed.');
  }

  /** The titles of the items that the home has moved on from. */
  async #overtaken({ titles }: HomeChange, moves: { step: Step; index: number }[]): Promise<string[]> {
    const { mover } = this.#parts;
    const steps = moves.map(({ step }) => step);
    const states = await mover.standings(steps, 'before');
    const overtaken = await mover.overtaken(steps);
    return moves.flatMap(({ step, index }, at) =>
      mover.canLeave('before', step, states[at]) && !overtaken.has(step) ? [] : (titles[index] ?? ''),
    );
  }
}
