import type { InstructionSource } from '../chats/turn-context.ts';
import type { ScheduleState } from '../contract/entities.ts';
import type { Approvals } from '../gate/approvals.ts';
import type { Inbox } from '../gate/inbox.ts';
import { Clock } from '../schedules/clock.ts';
import { History } from '../schedules/history.ts';
import { Launcher, type LauncherParts } from '../schedules/launcher.ts';
import { proposingTools } from '../schedules/propose.ts';
import { NOTHING_TO_REPORT, type ResultParts, Results } from '../schedules/results.ts';
import { type ScheduleParts, Schedules } from '../schedules/schedules.ts';
import { ScheduleStore } from '../schedules/store.ts';
import { watchTargets } from '../schedules/target-watch.ts';
import type { Restore } from '../store/restore.ts';

const UNATTENDED = `This message comes from a schedule, and nobody is watching. Begin your last message with a headline of one \
line, which may be shown on a phone. If you find nothing worth telling, make that line "${NOTHING_TO_REPORT}".`;

interface Parts
  extends Omit<LauncherParts & ResultParts & ScheduleParts, 'store' | 'history' | 'results' | 'launcher'> {
  approvals: Approvals;
  inbox: Inbox;
  restore: Restore;
  instructionSources: InstructionSource[];
}

export function wireSchedules(given: Parts) {
  const { db, feed, grants } = given;
  const store = new ScheduleStore(db, feed);
  const history = new History(db, feed);
  const results = new Results({ ...given, store, history });
  const launcher = new Launcher({ ...given, store, history, results });
  const parts = { ...given, store, history, results, launcher };
  const schedules = new Schedules(parts);

  watchTargets(parts);
  grants.defineScope('schedule', (id) => store.get(id));
  given.inbox.register(history);
  given.restore.register(schedules.hold);
  given.catalogue.register(proposingTools(schedules, parts));
  given.instructionSources.push({
    name: 'The advice for scheduled runs',
    read: ({ origin }) => (origin.kind === 'schedule' ? UNATTENDED : ''),
  });
  given.approvals.onUnmet = (needs, { turnId }) => {
    const run = history.open().find(({ turn_id }) => turn_id === turnId);
    // A need's first key is its narrowest.
    const lacked = needs.map(({ keys: [key = ''] }) => ({ key, label: grants.describe(key) ?? '' }));
    if (run)
      history.noteLacked(
        run,
        lacked.filter(({ label }) => label),
      );
  };

  function states(): ScheduleState[] {
    const open = history.open();
    return store.all().map(({ id, revision, paused, next_at, choices: { name, time_limit_minutes } }) => {
      const running_since = open.find((run) => run.schedule_id === id && run.turn_id)?.started_at ?? null;
      return { id, name, enabled: !paused, next_at, running_since, time_limit_minutes, revision };
    });
  }

  return { schedules, store, history, launcher, clock: new Clock(parts), states };
}
