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
import { digested } from './digest/stored.ts';
import { askOf } from './digest/telling.ts';
import type { Mover } from './mover.ts';
import type { Proof, Records } from './records.ts';
import type { Step } from './steps.ts';

const LIFETIME_MS = 7 * 24 * 60 * 60_000;
const MAX_PENDING = 50;

export interface Planned {
  step: Step;
  item: ChangedItem;
}

interface Parts {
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

  add(summary: string, planned: Planned[], turn: Pick<TurnContext, 'chatId' | 'turnId'>, proof: Proof): HomeChange {
    if (this.#pending().length >= MAX_PENDING) {
      throw new Refusal(409, 'too_many_proposals', `${MAX_PENDING} proposals are waiting. Decide some of them first.`);
    }
    const steps = planned.map(({ step }) => step);
    const change: HomeChange = {
      id: randomUUID(),
      chat_id: turn.chatId,
      turn_id: turn.turnId,
      summary: redact(summary),
      status: 'pending',
      problem: null,
      titles: planned.map(({ item }) => item.title),
      created_at: new Date().toISOString(),
      expires_at: new Date(Date.now() + LIFETIME_MS).toISOString(),
      decided_at: null,
      decided_by: null,
      hash: hash('sha256', JSON.stringify(steps)),
      items: planned.map(({ item }) => item),
    };
    this.#parts.records.add(change, steps, proof);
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
    const gistOf = (id: string) =>
      this.#gists.has(id) ? this.#gists.get(id) : digested(this.#parts.records, id).digest.gist;
    this.#gists = new Map(pending.map(({ id }) => [id, gistOf(id) ?? null]));
    return pending.map(({ id, summary: title, chat_id, created_at }) => ({
      ...{ id, title, chat_id, created_at },
      gist: this.#gists.get(id) ?? undefined,
      kind: 'home_change',
    }));
  }

  approvals(): Approval[] {
    return this.#pending().map(({ id }) => asApproval(digested(this.#parts.records, id)));
  }

  /** An approval returns once the change is in place, and throws the reason if it is not. */
  async decide(id: string, { decision, hash: shown, remember }: Decision, actor: Actor): Promise<Approval> {
    const { records, audit, batches } = this.#parts;
    const change = this.#undecided(id);
    const event = {
      actor,
      chat_id: change.chat_id,
      action: 'approval' as const,
      subject: change.summary,
      verdict: decision,
    };
    if (decision === 'deny') {
      audit.note(event);
      records.decided(id, actor.name);
      records.setStatus(id, 'denied');
      return asApproval(digested(records, id));
    }
    requirePerson(actor);
    if (remember) throw new Refusal(400, 'once_only', 'This can only be approved once.');
    if (shown !== undefined && shown !== change.hash) {
      throw new Refusal(409, 'approval_mismatch', 'This is not the change that you were shown. Look at it again.');
    }
    requireChangeAccess(this.#parts.home);
    await batches.exclusively(async () => {
      const steps = records.stepsOf(id);
      const stale = await this.#staleness(change, steps);
      // Another screen may have decided in the meantime.
      this.#undecided(id);
      audit.record({ ...event, outcome: stale?.code ?? null });
      records.decided(id, actor.name);
      if (stale) {
        records.setStatus(id, 'stale', stale.problem);
        throw stale;
      }
      await batches.run(
        id,
        'apply',
        steps.map((step, index) => ({ step, index, to: 'after' })),
      );
    });
    return asApproval(digested(records, id));
  }

  #undecided(id: string): HomeChange {
    if (this.#pending().some((change) => change.id === id)) return this.#parts.records.get(id);
    throw new Refusal(409, 'already_decided', 'This was decided already, or has lapsed.');
  }

  async #staleness({ titles }: HomeChange, steps: Step[]): Promise<Refusal | undefined> {
    const { mover } = this.#parts;
    const states = await mover.standings(steps, 'before');
    const overtaken = await mover.overtaken(steps);
    const stale = steps.flatMap((step, at) =>
      mover.canLeave('before', step, states[at]) && !overtaken.has(step) ? [] : (titles[at] ?? ''),
    );
    if (stale.length === 0) return undefined;
    const message = `Nothing was changed, because the home has changed since this was proposed (${someOf(stale)}).`;
    return new Refusal(409, 'stale', `${message} Ask Codex to propose it again.`);
  }
}
