import type { History, Stretch } from './history.ts';
import { LATE_MS, missed } from './results.ts';
import { type ScheduleStore, type StoredSchedule, timestampOf } from './store.ts';
import { nextTime, timesOf } from './time/timing.ts';

/** A clock that is set back by more than this may have been wrong before. After a smaller step, schedules just wait. */
export const CORRECTION_MS = 3 * 3_600_000;
/** No Bridge ran before this, so a clock that says less has not been set yet. */
const EARLIEST_TRUE_TIME = Date.UTC(2025, 0);

export const isClockUnset = () => Date.now() < EARLIEST_TRUE_TIME;

interface Parts {
  store: ScheduleStore;
  history: History;
}

const orNever = (time: string | null) => (time === null ? Number.POSITIVE_INFINITY : Date.parse(time));

/** Works the next time out afresh, now that the clock is set. The times before it never were due. */
export function startOnTrueClock({ store }: Parts, schedule: StoredSchedule, now: number): void {
  const next_at = schedule.paused ? null : timestampOf(nextTime(schedule.choices.timing, now - LATE_MS));
  store.save({ ...schedule, next_at, awaits_clock: false });
}

/** Gives back the times that passed only on a clock that was far ahead. What has run does not run again. */
export function rewind({ store, history }: Parts, schedule: StoredSchedule, now: number): void {
  const { id, paused, next_at, choices, created_at } = schedule;
  const distant = paused ? null : nextTime(choices.timing, now + CORRECTION_MS);
  if (distant === null || distant >= orNever(next_at)) return;
  const seen_at = history.page(id, { limit: 1 }).items[0]?.started_at ?? created_at;
  const { forgotten, taken } = history.forgetMissedAfter(id, new Date(now).toISOString());
  const next = timestampOf(timesOf(choices.timing, now).find((time) => !taken.includes(time)) ?? null);
  if (next !== next_at) store.save({ ...schedule, next_at: next, rewound: { next_at, seen_at, forgotten } });
}

/**
 * If the clock has leapt to where it was before a rewind, it was the earlier reading that was wrong, and the times
 * between have been dealt with already. Says whether it has put the schedule back.
 */
export function undoRewind({ store, history }: Parts, schedule: StoredSchedule, due: number, now: number): boolean {
  const { id, rewound, choices } = schedule;
  if (!rewound || now - due <= LATE_MS || now < Date.parse(rewound.seen_at)) return false;
  const before = orNever(rewound.next_at);
  if (due >= before || (nextTime(choices.timing, now) ?? Number.POSITIVE_INFINITY) < before) return false;
  const remember = ({ due_at, missed_until }: Stretch) => {
    const first = new Date(Math.max(due, Date.parse(due_at))).toISOString();
    const run = first <= missed_until && history.add(id, 'clock', first);
    if (run) history.end(run, missed(missed_until), null);
  };
  rewound.forgotten.forEach(remember);
  store.save({ ...schedule, next_at: rewound.next_at, rewound: null });
  return true;
}
