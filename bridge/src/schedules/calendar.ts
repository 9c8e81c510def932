import type { Occurrence, PreviewRequest, SchedulePreview } from '../contract/schedules.ts';
import type { StoredSchedule } from './store.ts';
import { MINUTE } from './time/expand.ts';
import { settle, timesOf, withOffset } from './time/timing.ts';
import { inWords } from './time/words.ts';

/** Shared among the schedules, so that one that runs every minute does not crowd out the others. */
const MAX_OCCURRENCES = 2000;

export function preview({ count, upcoming, ...given }: PreviewRequest, homeZone: string): SchedulePreview {
  const timing = settle(given, homeZone);
  const times = timesOf(timing, upcoming ? Date.now() : undefined).take(count);
  return {
    times: Array.from(times, (time) => withOffset(time, timing.time_zone)),
    description: inWords(timing),
    time_zone: timing.time_zone,
  };
}

/** The runs still to come that overlap a range, earliest first. */
export function occurrences(schedules: StoredSchedule[], from: number, to: number): Occurrence[] {
  const active = schedules.filter(({ next_at }) => next_at);
  const found: Occurrence[] = [];
  for (const { id, choices, next_at } of active) {
    const length = choices.time_limit_minutes * MINUTE;
    const after = Math.max(from - length, Date.parse(next_at ?? '') - 1);
    for (const time of timesOf(choices.timing, after).take(MAX_OCCURRENCES / active.length)) {
      if (time >= to) break;
      const [start, end] = [new Date(time).toISOString(), new Date(time + length).toISOString()];
      found.push({ schedule_id: id, name: choices.name, start, end });
    }
  }
  return found.sort((a, b) => a.start.localeCompare(b.start));
}
