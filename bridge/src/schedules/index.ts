import type { Audit } from '../audit/audit.ts';
import type { Chats } from '../chats/chats.ts';
import type { Turns } from '../chats/turn/turns.ts';
import type { CodexRuntime } from '../codex/runtime.ts';
import type { ScheduleState } from '../contract/entities.ts';
import type { Log } from '../contract/log.ts';
import type { Feed } from '../events/feed.ts';
import type { Feature } from '../feature/feature.ts';
import type { UnmetListener } from '../gate/approvals.ts';
import type { Catalogue } from '../gate/catalogue.ts';
import type { Grants } from '../gate/grants.ts';
import type { Home } from '../link/home.ts';
import type { Phones } from '../phones/phones.ts';
import type { Database } from '../store/database.ts';
import type { UnattendedRuns } from '../unattended/runs.ts';
import type { Projects } from '../workspaces/projects.ts';
import { SCHEDULE_WORDS } from './audit-words.ts';
import { Clock } from './clock.ts';
import { History } from './history.ts';
import { Launcher } from './launcher.ts';
import { proposingTools } from './propose.ts';
import { NOTHING_TO_REPORT, Results } from './results.ts';
import { scheduleRoutes } from './routes.ts';
import { Schedules } from './schedules.ts';
import { ScheduleStore, schedulesSchema } from './store.ts';
import { watchTargets } from './target-watch.ts';

const UNATTENDED = `This message comes from a schedule, and nobody is watching. Begin your last message with a headline of one \
line, which may be shown on a phone. If you find nothing worth telling, make that line "${NOTHING_TO_REPORT}".`;

interface Needs {
  db: Database;
  feed: Feed;
  log: Log;
  audit: Audit;
  runtime: CodexRuntime;
  home: Home;
  catalogue: Catalogue;
  grants: Grants;
  projects: Projects;
  chats: Chats;
  turns: Turns;
  phones: Phones;
  unattended: UnattendedRuns;
}

interface Gives {
  schedules: Schedules;
  findSchedule: ScheduleStore['get'];
  scheduleStates(): ScheduleState[];
}

export const schedulesFeature: Feature<Needs, Gives> = {
  schemas: [schedulesSchema],
  auditWords: SCHEDULE_WORDS,
  open(needs) {
    const { db, feed, log, audit, runtime, home, catalogue, grants, phones } = needs;
    const { projects, chats, turns, unattended } = needs;
    const store = new ScheduleStore(db, feed);
    const history = new History(db, feed);
    const results = new Results({ audit, log, phones, store, history });
    const launcher = new Launcher({
      db,
      feed,
      log,
      runtime,
      home,
      projects,
      chats,
      turns,
      unattended,
      store,
      history,
      results,
    });
    const schedules = new Schedules({ audit, catalogue, grants, home, projects, chats, store, history, launcher });
    watchTargets({ feed, log, audit, projects, chats, store, history, results });
    const clock = new Clock({ db, feed, log, runtime, store, history, results, launcher });
    const findSchedule = (id: string) => store.get(id);

    return {
      gives: { schedules, findSchedule, scheduleStates: () => statesOf(store, history) },
      routes: [(server) => scheduleRoutes(server, { feed, home, schedules, store, history })],
      tools: [proposingTools(schedules, { chats, projects })],
      grantHolders: [{ kind: 'schedule', find: findSchedule }],
      onUnmet: [noteLacked(history, grants)],
      inbox: [history],
      holds: [schedules.hold],
      instructions: [
        { name: 'The advice for scheduled runs', read: ({ origin }) => (origin.kind === 'schedule' ? UNATTENDED : '') },
      ],
      link: [
        { watch: (send) => clock.watch((next) => send({ type: 'clock', next })), claim: (due) => clock.claim(due) },
      ],
      recover: () => launcher.recover(),
    };
  },
};

/** Keeps with a run the grants that would have spared it a question. */
function noteLacked(history: History, grants: Grants): UnmetListener {
  return (needs, { turnId }) => {
    const run = history.open().find(({ turn_id }) => turn_id === turnId);
    // A need's first key is its narrowest.
    const lacked = needs.map(({ keys: [key = ''] }) => ({ key, label: grants.describe(key) ?? '' }));
    const grantable = lacked.filter(({ label }) => label);
    if (run) history.noteLacked(run, grantable);
  };
}

function statesOf(store: ScheduleStore, history: History): ScheduleState[] {
  const open = history.open();
  return store.all().map(({ id, revision, paused, next_at, choices: { name, time_limit_minutes } }) => {
    const running_since = open.find((run) => run.schedule_id === id && run.turn_id)?.started_at ?? null;
    return { id, name, enabled: !paused, next_at, running_since, time_limit_minutes, revision };
  });
}
