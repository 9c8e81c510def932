import type { TurnQueue } from '../chats/turn/queue.ts';
import type { Log } from '../contract/log.ts';
import type { Feed } from '../events/feed.ts';
import type { Feature } from '../feature/feature.ts';
import type { Approvals } from '../gate/approvals.ts';
import type { Inbox } from '../gate/inbox.ts';
import type { Questions } from '../gate/questions.ts';
import type { Home } from '../link/home.ts';
import type { SettingsStore } from '../settings/settings.ts';
import type { Database } from '../store/database.ts';
import { Phones } from './phones.ts';
import { Pushes, pushesSchema } from './pushes.ts';
import { phoneRoutes } from './routes.ts';

interface Needs {
  db: Database;
  feed: Feed;
  log: Log;
  settings: SettingsStore;
  home: Home;
  inbox: Inbox;
  approvals: Approvals;
  questions: Questions;
  queue: TurnQueue;
}

export const phonesFeature: Feature<Needs, { phones: Phones }> = {
  schemas: [pushesSchema],
  open({ db, feed, log, settings, home, inbox, approvals, questions, queue }) {
    const phones = new Phones(home);
    const pushes = new Pushes({ db, feed, log, settings, home, phones, inbox, approvals, questions });
    return {
      gives: { phones },
      routes: [(server) => phoneRoutes(server, { feed, phones, pushes, queue })],
      close: () => pushes.stop(),
    };
  },
};
