import type { Turns } from '../chats/turn/turns.ts';
import type { CodexRuntime } from '../codex/runtime.ts';
import type { TurnSummary } from '../contract/chats.ts';
import type { Problem } from '../contract/common.ts';
import { problemOf, Refusal } from '../contract/refusal.ts';
import type { SkipReason } from '../contract/schedules.ts';
import type { Feed } from '../events/feed.ts';
import type { Home } from '../link/home.ts';
import { retryIfDiskFull } from '../store/retry.ts';
import { type Job, Outage } from '../unattended/runs.ts';
import { holds } from './condition.ts';
import { type History, isWaiting, type RunEnd, type StoredRun } from './history.ts';
import { keepChat, type OwnChatParts } from './own-chats.ts';
import { headlineOf, LATE_MS, missed, type Results, skipped } from './results.ts';
import type { ScheduleStore, StoredSchedule } from './store.ts';
import { type TargetParts, targetRefusal } from './targets.ts';

const MAX_OPEN_RUNS = 10;
/** How long a run waits for OpenAI, unless its schedule makes up for missed runs. */
const PATIENCE_MS = 60 * 60_000;
/** How many turns one run may start. OpenAI may tell the usage and still cut off every answer. */
const MAX_TRIES = 3;
const OUTAGES = ['provider_unreachable', 'usage_unknown'];

const UNREACHABLE = skipped('provider_unreachable', "OpenAI could not be reached, or would not tell the plan's usage.");

/** Why a run does not start. With `passes`, that is likely to end by itself. */
type Obstacle = RunEnd & { passes?: boolean };

/** Calls off a run that is starting. It has no obstacle if it has ended already. */
class CalledOff extends Error {
  readonly obstacle: Obstacle | undefined;

  constructor(obstacle?: Obstacle) {
    super('The run was called off');
    this.obstacle = obstacle;
  }
}

/** Refusals that are no fault of the schedule. */
const SKIPS: Record<string, SkipReason> = {
  signed_out: 'signed_out',
  budget_spent: 'usage_limit',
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
  home: Home;
  turns: Turns;
  store: ScheduleStore;
  history: History;
  results: Results;
}

/** Takes a run from its claim to the end of its turn. */
export class Launcher {
  readonly #parts: LauncherParts;
  /** By run. */
  readonly #lostTurns = new Map<string, number>();
  #retrying = false;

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
      if (isWaiting(run)) continue;
      const turn = turns.open().find(({ id }) => id === run.turn_id);
      const isStale = turn?.status === 'queued' && Date.now() - Date.parse(run.started_at) > LATE_MS;
      if (isStale || !run.turn_id) results.record(run.id, missed(run.due_at));
      if (isStale) turns.end(turn.id, { status: 'stopped' });
    }
    this.#follow();
  }

  /** Resolves once the run's turn is in the queue, or the run waits or has ended without one. Never rejects. */
  async launch(id: string): Promise<void> {
    const end = await this.#start(id).catch((err: unknown) => {
      if (err instanceof CalledOff) return err.obstacle;
      if (err instanceof Outage) return { ...UNREACHABLE, passes: true };
      if (!(err instanceof Refusal)) this.#parts.log.error({ err, run: id }, 'A scheduled run could not start');
      return endedBy(problemOf(err));
    });
    if (end) this.#endUnstarted(id, end);
  }

  /** Starts the runs that wait, if they can start now, and gives up those that have waited too long. Never rejects. */
  async retryWaiting(): Promise<void> {
    const { history, log } = this.#parts;
    if (this.#retrying) return;
    this.#retrying = true;
    try {
      const waiting = () => history.open().filter(isWaiting);
      for (const run of waiting()) this.#giveUpIfPointless(run);
      // One question for all of them. Any other refusal is recorded by the launch.
      if (waiting().length === 0 || (await this.#isOutage())) return;
      for (const { id } of waiting()) await this.launch(id);
    } catch (err) {
      log.error({ err }, 'A scheduled run could not be tried again');
    } finally {
      this.#retrying = false;
    }
  }

  #giveUpIfPointless({ id, schedule_id, due_at, problem }: StoredRun): void {
    const { store, results } = this.#parts;
    const { paused, choices } = store.get(schedule_id);
    const isTooLate = !choices.catch_up && Date.now() - Date.parse(due_at) > PATIENCE_MS;
    if (paused) results.record(id, { status: 'stopped' });
    else if (isTooLate) results.record(id, { status: 'skipped', problem });
  }

  /** Left open, it would make every later run of its schedule an overlap. */
  #endUnstarted(id: string, end: Obstacle): void {
    const { history, results, log } = this.#parts;
    try {
      const run = history.open().find((each) => each.id === id);
      if (!run) return;
      // Whoever chose Run now wants to know at once.
      if (end.passes && end.problem && run.trigger !== 'manual') history.markWaiting(id, end.problem);
      else results.record(id, end);
    } catch (err) {
      log.error({ err, run: id }, 'The end of a scheduled run could not be stored');
      retryIfDiskFull(err, () => this.#endUnstarted(id, end));
    }
  }

  async stopRunOf(scheduleId: string): Promise<void> {
    const turnId = this.#parts.history.open().find((run) => run.schedule_id === scheduleId && run.turn_id)?.turn_id;
    // It is refused only when the turn has ended already.
    if (turnId) await this.#parts.unattended.stop(turnId).catch(() => {});
  }

  async #start(id: string): Promise<Obstacle | undefined> {
    const { db, store, history, home, unattended } = this.#parts;
    const run = history.get(id);
    // A power cut must not forget a run that has begun, or it would be claimed again.
    db.exec('PRAGMA wal_checkpoint(PASSIVE)');
    const schedule = store.get(run.schedule_id);
    const { condition } = schedule.choices;
    const obstacle = this.#obstacleTo(run, schedule);
    if (obstacle) return obstacle;
    if (condition !== null && run.trigger !== 'manual' && !(await holds(home, condition))) {
      return skipped('condition', 'Its condition was not met.');
    }
    await unattended.start(this.#jobOf(run, schedule));
    // Nor must it be taken for one that still waits.
    if (isWaiting(run)) db.exec('PRAGMA wal_checkpoint(PASSIVE)');
    this.#follow();
    return undefined;
  }

  #obstacleTo(run: StoredRun, schedule: StoredSchedule): Obstacle | undefined {
    const { history, results, runtime } = this.#parts;
    const refusal = targetRefusal(this.#parts, schedule);
    if (refusal) return { status: 'blocked', problem: refusal.problem };
    this.#follow();
    const others = history.open().filter((other) => other.id !== run.id);
    const isOwn = ({ schedule_id }: StoredRun) => schedule_id === schedule.id;
    // One run makes up for a whole outage, so a newer time takes the place of one that waits.
    const replaced = run.trigger === 'manual' ? [] : others.filter((other) => isOwn(other) && isWaiting(other));
    for (const { id, problem } of replaced) results.record(id, { status: 'skipped', problem });
    const ahead = others.filter((other) => !isWaiting(other) && (other.position < run.position || other.turn_id));
    if (ahead.some(isOwn)) return skipped('overlap', 'The run before it had not ended.');
    if (ahead.length >= MAX_OPEN_RUNS) {
      return { ...skipped('capacity', `${MAX_OPEN_RUNS} other runs had not ended.`), passes: isWaiting(run) };
    }
    const { status, cause } = runtime.health;
    // Codex does not start while it cannot fetch a workspace's policy.
    return cause ? { ...skipped('sandbox', cause.message), passes: status === 'codex_unavailable' } : undefined;
  }

  #isOutage(): Promise<boolean> {
    return this.#parts.unattended.checkBudget({ patient: true }).then(
      () => false,
      (error: unknown) => error instanceof Outage,
    );
  }

  #jobOf(run: StoredRun, schedule: StoredSchedule): Job {
    const { chats, store, history } = this.#parts;
    const { name, prompt, mode, tool_policy, target } = schedule.choices;
    return {
      text: prompt,
      actor: { id: null, name, attended: false },
      terms: { origin: { kind: 'schedule', id: schedule.id }, mode, ...(tool_policy && { policy: tool_policy }) },
      patient: true,
      chat: () => {
        // It may have been paused or deleted while Home Assistant and OpenAI were asked.
        if (store.get(schedule.id).paused && run.trigger !== 'manual') throw new CalledOff({ status: 'stopped' });
        if (history.get(run.id).ended_at) throw new CalledOff();
        if (target.kind === 'chat') return target.chat_id;
        if (run.chat_id && chats.row(run.chat_id).project_id === target.project_id) return run.chat_id;
        const made = (chatId: string) => void keepChat(this.#parts, schedule.id, chatId);
        return { settings: { project_id: target.project_id, mode }, title: name, made };
      },
      confirm: () => {
        const refusal = targetRefusal(this.#parts, store.get(schedule.id));
        if (refusal) throw new CalledOff({ status: 'blocked', problem: refusal.problem });
      },
      queued: (turnId, chatId) => history.bindTurn(run.id, chatId, turnId),
    };
  }

  /** Brings the open runs up to date with their turns. */
  #follow(): void {
    const { history, results, log } = this.#parts;
    try {
      for (const run of history.open()) {
        const { id, turn_id, schedule_id } = run;
        if (!turn_id) continue;
        const turn = this.#turnOf(turn_id);
        if (turn && !turn.ended_at) {
          if (turn.status !== 'queued') this.#limit(turn_id, schedule_id);
          continue;
        }
        if (turn && this.#deservesAnotherTry(run, turn)) {
          history.waitAgain(id, UNREACHABLE.problem);
          this.#lostTurns.set(id, (this.#lostTurns.get(id) ?? 0) + 1);
        } else {
          results.record(id, turn ? this.#endOf(turn_id) : { status: 'stopped' });
          this.#lostTurns.delete(id);
        }
      }
    } catch (err) {
      log.error({ err }, 'The end of a scheduled run could not be stored');
      retryIfDiskFull(err, () => this.#follow());
    }
  }

  /** It lost its connection before it did anything. */
  #deservesAnotherTry({ id, trigger }: StoredRun, turn: TurnSummary): boolean {
    if (trigger === 'manual' || !OUTAGES.includes(turn.error?.code ?? '')) return false;
    return (this.#lostTurns.get(id) ?? 0) + 1 < MAX_TRIES && !this.#parts.unattended.outcomes.hasActed(turn.id);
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
    const { store, unattended } = this.#parts;
    unattended.timeLimits.set(turnId, store.get(scheduleId).choices.time_limit_minutes * 60_000);
  }

  #endOf(turnId: string): RunEnd {
    const { outcomes, timeLimits } = this.#parts.unattended;
    const { status, error, text } = outcomes.of(turnId);
    if (status === 'completed') return { status, headline: headlineOf(text) };
    if (status === 'blocked') return { status, problem: error };
    if (error) return endedBy(error);
    if (!timeLimits.isReached(turnId)) return { status: 'stopped' };
    return endedBy({ code: 'time_limit', message: 'It reached its time limit and was stopped.' });
  }
}
