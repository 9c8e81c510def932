import type { ChatGptAccount } from '../account/account.ts';
import type { Terms, Turns } from '../chats/turn/turns.ts';
import type { CodexRuntime } from '../codex/runtime.ts';
import type { TurnSummary } from '../contract/chats.ts';
import type { EntityMessage, EntityStates, ScheduleState } from '../contract/entities.ts';
import type { CheckupReport } from '../contract/security.ts';
import type { Feed } from '../events/feed.ts';
import type { Inbox } from '../gate/inbox.ts';
import { UsageWatch } from './usage-watch.ts';

const AFTER_TURN_MS = 1000;
const DURING_TURN_MS = 60_000;
const DECISIONS = new Set(['approval', 'home_change']);
const CAUSES = [
  'health.updated',
  'account.changed',
  'turn.updated',
  'inbox.changed',
  'chat.deleted',
  'queue.changed',
  'schedules.changed',
] as const;

export interface ReporterParts {
  feed: Feed;
  runtime: CodexRuntime;
  account: ChatGptAccount;
  turns: Turns;
  inbox: Inbox;
  lastCheckup(): CheckupReport | undefined;
  scheduleStates(): ScheduleState[];
}

type Watcher = (message: EntityMessage) => void;

/** Tells the integration what its entities show. With no link, it reads nothing. */
export class EntityReporter {
  readonly #parts: ReporterParts;
  /** Each with the states that it was last sent, as JSON. */
  readonly #watchers = new Map<Watcher, string>();
  readonly #usage: UsageWatch;
  #checkup: CheckupReport | undefined;
  #pending: NodeJS.Immediate | undefined;

  constructor(parts: ReporterParts) {
    this.#parts = parts;
    this.#usage = new UsageWatch(parts.account, () => this.#changed());
  }

  start(): void {
    const { feed, lastCheckup } = this.#parts;
    this.#checkup = lastCheckup();
    for (const type of CAUSES) feed.on(type, () => this.#changed());
    feed.on('checkup.changed', () => {
      this.#checkup = lastCheckup();
      this.#changed();
    });
    feed.on('account.changed', () => this.#readUsage(0));
    feed.on('usage.changed', () => this.#readUsage(DURING_TURN_MS));
    feed.on('turn.updated', ({ turn }) => turn.ended_at && this.#finished(turn));
  }

  watch(watcher: Watcher): () => void {
    this.#watchers.set(watcher, '');
    this.#changed();
    this.#readUsage(0);
    return () => {
      this.#watchers.delete(watcher);
      if (this.#watchers.size === 0) this.stop();
    };
  }

  stop(): void {
    this.#watchers.clear();
    this.#usage.stop();
    clearImmediate(this.#pending);
    this.#pending = undefined;
  }

  #readUsage(withinMs: number): void {
    if (this.#watchers.size > 0) this.#usage.readWithin(withinMs);
  }

  #changed(): void {
    if (this.#watchers.size > 0) this.#pending ??= setImmediate(() => this.#report());
  }

  #report(): void {
    this.#pending = undefined;
    const states = this.#states();
    const json = JSON.stringify(states);
    for (const [watcher, sent] of this.#watchers) {
      if (sent !== json) watcher({ type: 'entity_states', states });
      this.#watchers.set(watcher, json);
    }
  }

  #finished({ id, chat_id, status, error }: TurnSummary): void {
    if (this.#watchers.size === 0) return;
    const { origin }: Terms = JSON.parse(this.#parts.turns.row(id).terms);
    const cause = { source: origin.kind, schedule_id: origin.kind === 'schedule' ? origin.id : null };
    for (const watcher of this.#watchers.keys()) {
      watcher({ type: 'turn_finished', status, turn_id: id, chat_id, ...cause, error_code: error?.code ?? null });
    }
    this.#readUsage(AFTER_TURN_MS);
  }

  #states(): EntityStates {
    const { runtime, account, turns, inbox, scheduleStates } = this.#parts;
    const open = turns.open();
    const queued = open.filter(({ status }) => status === 'queued').length;
    return {
      health: runtime.health.status,
      account: account.current.status,
      running_turns: open.length - queued,
      queued_turns: queued,
      pending_approvals: inbox.entries().filter(({ kind }) => DECISIONS.has(kind)).length,
      usage: this.#usage.windows,
      ...this.#security(),
      schedules: scheduleStates(),
    };
  }

  #security(): Pick<EntityStates, 'security' | 'findings'> {
    const checks = this.#checkup?.checks ?? [];
    const findings = checks.filter(({ status }) => status !== 'pass').map(({ id }) => id);
    if (this.#parts.runtime.health.status === 'sandbox_unavailable') return { security: 'fail', findings };
    const worst = (['fail', 'warn', 'pass'] as const).find((status) => checks.some((check) => check.status === status));
    return { security: worst ?? null, findings };
  }
}
