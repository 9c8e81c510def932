import type { Budget } from '../account/budget.ts';
import type { Organiser } from '../chats/organiser.ts';
import type { TurnQueue } from '../chats/queue.ts';
import type { Transcript } from '../chats/transcript.ts';
import type { Terms, Turns } from '../chats/turns.ts';
import type { CodexRuntime } from '../codex/runtime.ts';
import type { Actor } from '../contract/actor.ts';
import type { TurnSummary } from '../contract/chats.ts';
import type { Problem } from '../contract/common.ts';
import { problemOf, Refusal } from '../contract/refusal.ts';
import type { SkipReason } from '../contract/schedules.ts';
import type { Feed } from '../events/feed.ts';
import type { Home } from '../link/home.ts';
import { retryIfDiskFull } from '../store/retry.ts';
import { holds } from './condition.ts';
import type { History, RunEnd, StoredRun } from './history.ts';
import { keepChat, type OwnChatParts } from './own-chats.ts';
import { headlineOf, LATE_MS, missed, type Results, skipped } from './results.ts';
import type { ScheduleStore, StoredSchedule } from './store.ts';
import { type TargetParts, targetRefusal } from './targets.ts';

const MAX_OPEN_RUNS = 10;

/** Refusals that are no fault of the schedule. */
const SKIPS: Record<string, SkipReason> = {
  signed_out: 'signed_out',
  budget_spent: 'usage_limit',
  usage_unknown: 'usage_limit',
  usage_limit: 'usage_limit',
  queue_full: 'capacity',
  disk_full: 'capacity',
  home_offline: 'misfire',
  home_disconnected: 'misfire',
};

function endedBy(problem: Problem): RunEnd {
  const reason = SKIPS[problem.code];
  return reason ? skipped(reason, problem.message) : { status: 'failed', problem };
}

export interface LauncherParts extends TargetParts, OwnChatParts {
  feed: Feed;
  runtime: CodexRuntime;
  budget: Budget;
  home: Home;
  organiser: Organiser;
  queue: TurnQueue;
  turns: Turns;
  transcript: Transcript;
  store: ScheduleStore;
  history: History;
  results: Results;
}

/** Takes a run from its claim to the end of its turn. */
export class Launcher {
  readonly #parts: LauncherParts;
  /** By turn. */
  readonly #limits = new Map<string, { timer: NodeJS.Timeout; reached: boolean }>();

  constructor(parts: LauncherParts) {
    this.#parts = parts;
    parts.feed.on('turn.updated', () => this.#follow());
    // A person can take a waiting message out of the queue.
    parts.feed.on('queue.changed', () => this.#follow());
  }

  /** Settles what the last process left. Call it before the queue starts, so that nothing runs days late. */
  recover(): void {
    const { history, results, turns } = this.#parts;
    for (const run of history.open()) {
      const turn = turns.open().find(({ id }) => id === run.turn_id);
      const isStale = turn?.status === 'queued' && Date.now() - Date.parse(run.started_at) > LATE_MS;
      if (isStale || !run.turn_id) results.record(run.id, missed(run.due_at));
      if (isStale) turns.end(turn.id, { status: 'stopped' });
    }
    this.#follow();
  }

  /** Resolves once the run's turn is in the queue, or the run has ended without one. Never rejects. */
  async launch(id: string): Promise<void> {
    const end = await this.#start(id).catch((err: unknown) => {
      if (!(err instanceof Refusal)) this.#parts.log.error({ err, run: id }, 'A scheduled run could not start');
      return endedBy(problemOf(err));
    });
    if (end) this.#endUnstarted(id, end);
  }

  /** Left open, it would make every later run of its schedule an overlap. */
  #endUnstarted(id: string, end: RunEnd): void {
    const { history, results, log } = this.#parts;
    try {
      if (history.open().some((run) => run.id === id)) results.record(id, end);
    } catch (err) {
      log.error({ err, run: id }, 'The end of a scheduled run could not be stored');
      retryIfDiskFull(err, () => this.#endUnstarted(id, end));
    }
  }

  async stopRunOf(scheduleId: string): Promise<void> {
    const turnId = this.#parts.history.open().find((run) => run.schedule_id === scheduleId && run.turn_id)?.turn_id;
    if (turnId) await this.#stop(turnId);
  }

  async #start(id: string): Promise<RunEnd | undefined> {
    const { db, store, history, home, budget, queue } = this.#parts;
    const run = history.get(id);
    // A power cut must not forget a run that has begun, or it would be claimed again.
    db.exec('PRAGMA wal_checkpoint(PASSIVE)');
    const schedule = store.get(run.schedule_id);
    const { name, prompt, mode, tool_policy, condition } = schedule.choices;
    const obstacle = this.#obstacleTo(run, schedule);
    if (obstacle) return obstacle;
    if (condition !== null && run.trigger !== 'manual' && !(await holds(home, condition))) {
      return skipped('condition', 'Its condition was not met.');
    }
    await budget.require();
    // It may have been paused or deleted while Home Assistant and OpenAI were asked.
    if (store.get(schedule.id).paused && run.trigger !== 'manual') return { status: 'stopped' };

    const actor: Actor = { id: null, name, attended: false };
    const chatId = await this.#chatFor(schedule, actor);
    const refusal = targetRefusal(this.#parts, store.get(schedule.id));
    if (refusal) return { status: 'blocked', problem: refusal.problem };
    const terms: Terms = {
      origin: { kind: 'schedule', id: schedule.id },
      mode,
      ...(tool_policy && { policy: tool_policy }),
    };
    db.transaction(() => history.bindTurn(run.id, chatId, queue.send(chatId, { text: prompt }, actor, terms).id));
    this.#follow();
    return undefined;
  }

  #obstacleTo(run: StoredRun, schedule: StoredSchedule): RunEnd | undefined {
    const refusal = targetRefusal(this.#parts, schedule);
    if (refusal) return { status: 'blocked', problem: refusal.problem };
    this.#follow();
    const earlier = this.#parts.history.open().filter(({ position }) => position < run.position);
    if (earlier.some(({ schedule_id }) => schedule_id === schedule.id)) {
      return skipped('overlap', 'The run before it had not ended.');
    }
    if (earlier.length >= MAX_OPEN_RUNS) return skipped('capacity', `${MAX_OPEN_RUNS} other runs had not ended.`);
    const { cause } = this.#parts.runtime.health;
    return cause ? skipped('sandbox', cause.message) : undefined;
  }

  async #chatFor(schedule: StoredSchedule, actor: Actor): Promise<string> {
    const { target, mode, name } = schedule.choices;
    if (target.kind === 'chat') return target.chat_id;
    const { id } = await this.#parts.chats.create({ project_id: target.project_id, mode }, actor);
    void keepChat(this.#parts, schedule.id, id);
    await this.#parts.organiser.update(id, { title: name }, actor);
    return id;
  }

  /** Brings the open runs up to date with their turns. */
  #follow(): void {
    const { history, results, log } = this.#parts;
    try {
      for (const { id, turn_id, schedule_id } of history.open()) {
        if (!turn_id) continue;
        const turn = this.#turnOf(turn_id);
        if (turn && !turn.ended_at) {
          if (turn.status !== 'queued') this.#limit(turn_id, schedule_id);
          continue;
        }
        results.record(id, turn ? this.#endOf(turn) : { status: 'stopped' });
        clearTimeout(this.#limits.get(turn_id)?.timer);
        this.#limits.delete(turn_id);
      }
    } catch (err) {
      log.error({ err }, 'The end of a scheduled run could not be stored');
      retryIfDiskFull(err, () => this.#follow());
    }
  }

  #turnOf(id: string): TurnSummary | undefined {
    try {
      return this.#parts.turns.get(id);
    } catch (error) {
      if (error instanceof Refusal) return undefined;
      throw error;
    }
  }

  #limit(turnId: string, scheduleId: string): void {
    if (this.#limits.has(turnId)) return;
    const reach = () => {
      limit.reached = true;
      void this.#stop(turnId).then(() => this.#limits.delete(turnId));
    };
    const minutes = this.#parts.store.get(scheduleId).choices.time_limit_minutes;
    const limit = { timer: setTimeout(reach, minutes * 60_000).unref(), reached: false };
    this.#limits.set(turnId, limit);
  }

  async #stop(turnId: string): Promise<void> {
    // It is refused only when the turn has ended already.
    await this.#parts.queue.stop(turnId).catch(() => {});
  }

  #endOf({ id, status, error }: TurnSummary): RunEnd {
    if (status === 'completed') return { status, headline: headlineOf(this.#parts.transcript.lastAnswerOf(id)) };
    if (status === 'blocked') return { status, problem: error };
    if (error) return endedBy(error);
    if (!this.#limits.get(id)?.reached) return { status: 'stopped' };
    return endedBy({ code: 'time_limit', message: 'It reached its time limit and was stopped.' });
  }
}
