import type { Log } from '../contract/log.ts';
import type { Feed } from '../events/feed.ts';
import type { ResultParts, Results } from './results.ts';
import type { StoredSchedule } from './store.ts';
import { type TargetParts, targetRefusal } from './targets.ts';

interface Parts extends TargetParts, Pick<ResultParts, 'audit' | 'store' | 'history'> {
  feed: Feed;
  log: Log;
  results: Results;
}

/** Pauses a schedule as soon as it cannot run where it was told to, and not only once a run is lost. */
export function watchTargets(parts: Parts): void {
  const { audit, feed, history, log, results, store } = parts;

  function pauseIfStranded(schedule: StoredSchedule): void {
    const refusal = schedule.next_at && targetRefusal(parts, schedule);
    if (!refusal) return;
    // The confirmation has told of a deletion. Nothing has told of a change, so that goes to the inbox.
    const run = refusal.code === 'target_changed' && history.add(schedule.id, 'clock', new Date().toISOString());
    if (run) {
      results.record(run, { status: 'blocked', problem: refusal.problem });
    } else {
      store.pause(schedule, 'target');
      audit.note({ actor: 'bridge', action: 'schedule.pause', subject: schedule.choices.name, outcome: refusal.code });
    }
  }

  function check(ids: () => { id: string }[]): void {
    try {
      for (const { id } of ids()) pauseIfStranded(store.get(id));
    } catch (err) {
      log.error({ err }, 'A schedule could not be paused');
    }
  }

  feed.on('chat.updated', ({ chat }) => check(() => store.inChat(chat.id)));
  feed.on('chat.deleted', ({ chat_id }) => check(() => store.inChat(chat_id)));
  // The first change of health also covers what was stored before this start.
  for (const event of ['project.updated', 'project.deleted', 'health.updated'] as const) {
    feed.on(event, () => check(() => store.all()));
  }
}
