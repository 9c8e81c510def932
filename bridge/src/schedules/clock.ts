import type { CodexRuntime } from '../codex/runtime.ts';
import type { Log } from '../contract/log.ts';
import type { Due } from '../contract/schedules.ts';
import type { Feed } from '../events/feed.ts';
import type { Database } from '../store/database.ts';
import type { History } from './history.ts';
import type { Launcher } from './launcher.ts';
import { LATE_MS, missed, type Results } from './results.ts';
import { CORRECTION_MS, isClockUnset, rewind, startOnTrueClock, undoRewind } from './rewind.ts';
import { type ScheduleStore, type StoredSchedule, timestampOf } from './store.ts';
import { nextTime, timesOf } from './time/timing.ts';

/** How far Home Assistant's clock may be ahead of the Bridge's. */
const SKEW_MS = 30_000;
const CHECK_MS = 60_000;
const RETRY_MS = 15_000;

export interface ClockParts {
  db: Database;
  feed: Feed;
  log: Log;
  runtime: CodexRuntime;
  store: ScheduleStore;
  history: History;
  results: Results;
  launcher: Launcher;
}

/** The Bridge starts no run by itself. It tells Home Assistant what is due next, and judges its claims. */
export class Clock {
  readonly #parts: ClockParts;
  readonly #watchers = new Set<() => void>();
  /** The latest time seen. Nothing is known of the clock before the start. */
  #latest = Number.POSITIVE_INFINITY;

  constructor(parts: ClockParts) {
    this.#parts = parts;
    const tellAll = () => {
      this.#latest = Math.max(this.#latest, Date.now());
      for (const tell of this.#watchers) tell();
    };
    parts.feed.on('schedules.changed', tellAll);
    parts.feed.on('health.updated', tellAll);
  }

  /** Calls back now, and whenever something else is due next. */
  watch(listener: (next: Due | null) => void): () => void {
    let told: string | undefined;
    const tell = () => {
      const next = this.#next();
      if (JSON.stringify(next) === told) return;
      told = JSON.stringify(next);
      listener(next);
    };
    let timer: NodeJS.Timeout;
    const check = () => {
      this.#noticeCorrection();
      timer = setTimeout(check, CHECK_MS).unref();
    };
    // Only while Home Assistant is there, as for any run.
    let retryTimer: NodeJS.Timeout;
    const retry = () => {
      retryTimer = setTimeout(() => {
        if (!this.#isStarting) void this.#parts.launcher.retryWaiting();
        retry();
      }, RETRY_MS).unref();
    };
    retry();
    check();
    tell();
    this.#watchers.add(tell);
    return () => {
      clearTimeout(timer);
      clearTimeout(retryTimer);
      this.#watchers.delete(tell);
    };
  }

  /** A claim that is repeated, outdated or early changes nothing. */
  claim({ schedule_id, revision, due_at }: Due): void {
    const { db, log, store, launcher } = this.#parts;
    try {
      const schedule = store.find(schedule_id);
      const due = Date.parse(due_at);
      if (schedule?.revision !== revision || schedule.next_at !== due_at) return;
      if (due > Date.now() + SKEW_MS || this.#isStarting) return;
      const run = db.transaction(() => this.#advance(schedule, due, Math.max(due, Date.now())));
      if (!run) return;
      void launcher.launch(run);
    } catch (err) {
      log.error({ err, schedule: schedule_id }, 'A claim could not be stored');
    }
  }

  #noticeCorrection(): void {
    const { db, log, store } = this.#parts;
    const now = Date.now();
    if (isClockUnset()) return;
    try {
      for (const schedule of store.all()) if (schedule.awaits_clock) startOnTrueClock(this.#parts, schedule, now);
      if (now < this.#latest - CORRECTION_MS) {
        for (const schedule of store.all()) db.transaction(() => rewind(this.#parts, schedule, now));
        this.#latest = now;
      }
      this.#latest = Math.max(this.#latest, now);
    } catch (err) {
      log.error({ err }, 'Schedules could not follow the clock');
    }
  }

  /** A run that is due waits for Codex, so that a restart does not cost it. */
  get #isStarting(): boolean {
    return ['starting', 'stopping'].includes(this.#parts.runtime.health.status);
  }

  #next(): Due | null {
    const schedule = this.#isStarting ? undefined : this.#parts.store.earliest();
    return schedule?.next_at
      ? { schedule_id: schedule.id, revision: schedule.revision, due_at: schedule.next_at }
      : null;
  }

  /** Puts every occurrence from `due` to `now` in the history, and gives the one run among them, if there is one. */
  #advance(schedule: StoredSchedule, due: number, now: number): string | undefined {
    const { store, history, results } = this.#parts;
    if (schedule.awaits_clock && !isClockUnset()) {
      startOnTrueClock(this.#parts, schedule, now);
      return undefined;
    }
    if (undoRewind(this.#parts, schedule, due, now)) return undefined;
    const { timing, catch_up } = schedule.choices;
    const add = (trigger: 'clock' | 'catch_up', time: number) =>
      history.add(schedule.id, trigger, new Date(time).toISOString());
    const miss = (first: number | null, until: number) => {
      const run = first !== null && first <= until && add('clock', first);
      if (run) results.record(run, missed(timestampOf(until)));
    };

    let onTime: number | undefined;
    for (const time of timesOf(timing, Math.max(due, now - LATE_MS) - 1)) {
      if (time > now) break;
      onTime = time;
    }
    let run: string | undefined;
    if (onTime !== undefined) {
      miss(due, onTime - 1);
      run = add('clock', onTime);
    } else if (catch_up) {
      miss(nextTime(timing, due), now);
      run = add('catch_up', due);
    } else {
      miss(due, now);
    }
    store.save({ ...schedule, next_at: timestampOf(nextTime(timing, now)) });
    return run;
  }
}
