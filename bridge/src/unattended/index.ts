import type { Budget } from '../account/budget.ts';
import type { Chats } from '../chats/chats.ts';
import type { Organiser } from '../chats/organiser.ts';
import type { Removal } from '../chats/removal.ts';
import type { Transcript } from '../chats/transcript/transcript.ts';
import type { TurnQueue } from '../chats/turn/queue.ts';
import type { Turns } from '../chats/turn/turns.ts';
import type { Log } from '../contract/log.ts';
import type { Feed } from '../events/feed.ts';
import type { Feature } from '../feature/feature.ts';
import type { Database } from '../store/database.ts';
import { Outcomes } from './outcomes.ts';
import { OwnChats } from './own-chats.ts';
import { UnattendedRuns } from './runs.ts';
import { TimeLimits } from './time-limits.ts';

interface Needs {
  db: Database;
  feed: Feed;
  log: Log;
  budget: Budget;
  chats: Chats;
  turns: Turns;
  transcript: Transcript;
  queue: TurnQueue;
  organiser: Organiser;
  removal: Removal;
}

export const unattendedFeature: Feature<Needs, { unattended: UnattendedRuns }> = {
  open({ db, feed, log, budget, chats, turns, transcript, queue, organiser, removal }) {
    const ownChats = new OwnChats({ db, chats, organiser, removal });
    const timeLimits = new TimeLimits({ feed, log, queue });
    const outcomes = new Outcomes({ feed, turns, transcript });
    return { gives: { unattended: new UnattendedRuns({ db, budget, queue, ownChats, timeLimits, outcomes }) } };
  },
};
