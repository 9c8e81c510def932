import { notFound } from '../contract/refusal.ts';
import type { NewSchedule, PauseReason, Timing } from '../contract/schedules.ts';
import type { Feed } from '../events/feed.ts';
import type { Database } from '../store/database.ts';
import type { Schema } from '../store/migrate.ts';
import type { Stretch } from './history.ts';

export const schedulesSchema: Schema = {
  feature: 'schedules',
  migrations: [
    `CREATE TABLE schedules (
       id TEXT PRIMARY KEY,
       revision INTEGER NOT NULL,
       choices TEXT NOT NULL,
       -- What the target was like when an administrator chose it.
       target_mark TEXT NOT NULL,
       paused TEXT,
       -- The earliest occurrence that is not yet in the history.
       next_at TEXT,
       failures INTEGER NOT NULL,
       created_at TEXT NOT NULL
     ) STRICT;

     CREATE TABLE schedule_runs (
       position INTEGER PRIMARY KEY,
       id TEXT NOT NULL UNIQUE,
       schedule_id TEXT NOT NULL REFERENCES schedules (id) ON DELETE CASCADE,
       trigger TEXT NOT NULL,
       due_at TEXT NOT NULL,
       missed_until TEXT,
       status TEXT NOT NULL DEFAULT 'starting',
       problem TEXT,
       chat_id TEXT REFERENCES chats (id) ON DELETE SET NULL,
       turn_id TEXT,
       headline TEXT,
       lacked TEXT NOT NULL DEFAULT '[]',
       -- Its title in the inbox, while it is there.
       notice TEXT,
       started_at TEXT NOT NULL,
       ended_at TEXT
     ) STRICT;
     CREATE INDEX runs_by_schedule ON schedule_runs (schedule_id, position);
     CREATE INDEX runs_by_chat ON schedule_runs (chat_id);
     CREATE INDEX open_runs ON schedule_runs (position) WHERE ended_at IS NULL;
     CREATE INDEX unread_runs ON schedule_runs (position) WHERE notice IS NOT NULL;
     CREATE UNIQUE INDEX one_run_per_occurrence ON schedule_runs (schedule_id, due_at) WHERE trigger != 'manual';`,
    `CREATE TABLE schedule_chats (
       position INTEGER PRIMARY KEY,
       schedule_id TEXT NOT NULL REFERENCES schedules (id) ON DELETE CASCADE,
       chat_id TEXT NOT NULL UNIQUE REFERENCES chats (id) ON DELETE CASCADE
     ) STRICT;
     CREATE INDEX chats_by_schedule ON schedule_chats (schedule_id, position);`,
    `ALTER TABLE schedules ADD COLUMN paused_by_all INTEGER NOT NULL DEFAULT 0;
     UPDATE schedules SET paused_by_all = 1 WHERE paused = 'all';`,
    'ALTER TABLE schedules ADD COLUMN rewound TEXT',
    'ALTER TABLE schedules ADD COLUMN awaits_clock INTEGER NOT NULL DEFAULT 0',
  ],
};

export interface StoredSchedule {
  id: string;
  revision: number;
  choices: Omit<NewSchedule, 'timing' | 'grants'> & { timing: Timing };
  target_mark: string;
  paused: PauseReason | null;
  paused_by_all: boolean;
  next_at: string | null;
  /** How many runs in a row have failed. */
  failures: number;
  created_at: string;
  /** How it stood before the clock was set back, and a time that the clock had reached by then. */
  rewound: { next_at: string | null; seen_at: string; forgotten: Stretch[] } | null;
  /** Its next time was worked out while the clock was not set. */
  awaits_clock: boolean;
}

interface Row extends Omit<StoredSchedule, 'choices' | 'paused_by_all' | 'rewound' | 'awaits_clock'> {
  choices: string;
  paused_by_all: number;
  rewound: string | null;
  awaits_clock: number;
}

const parsed = (row: Row): StoredSchedule => ({
  ...row,
  choices: JSON.parse(row.choices),
  paused_by_all: !!row.paused_by_all,
  rewound: JSON.parse(row.rewound ?? 'null'),
  awaits_clock: !!row.awaits_clock,
});

export const timestampOf = (time: number | null) => (time === null ? null : new Date(time).toISOString());

export class ScheduleStore {
  readonly #db: Database;
  readonly #feed: Feed;

  constructor(db: Database, feed: Feed) {
    this.#db = db;
    this.#feed = feed;
  }

  find(id: string): StoredSchedule | undefined {
    const row = this.#db.get<Row>('SELECT * FROM schedules WHERE id = :id', { id });
    return row && parsed(row);
  }

  get(id: string): StoredSchedule {
    const schedule = this.find(id);
    if (!schedule) throw notFound('schedule');
    return schedule;
  }

  all(): StoredSchedule[] {
    return this.#db.all<Row>('SELECT * FROM schedules ORDER BY rowid').map(parsed);
  }

  inChat(chat: string): { id: string }[] {
    return this.#db.all("SELECT id FROM schedules WHERE choices ->> '$.target.chat_id' = :chat", { chat });
  }

  earliest(): StoredSchedule | undefined {
    const row = this.#db.get<Row>('SELECT * FROM schedules WHERE next_at IS NOT NULL ORDER BY next_at, rowid LIMIT 1');
    return row && parsed(row);
  }

  save(schedule: StoredSchedule): void {
    this.#db.run(
      `INSERT INTO schedules
       VALUES (:id, :revision, :choices, :target_mark, :paused, :next_at, :failures, :created_at, :paused_by_all,
         :rewound, :awaits_clock)
       ON CONFLICT DO UPDATE SET revision = :revision, choices = :choices, target_mark = :target_mark,
         paused = :paused, next_at = :next_at, failures = :failures, paused_by_all = :paused_by_all, rewound = :rewound,
         awaits_clock = :awaits_clock`,
      {
        ...schedule,
        choices: JSON.stringify(schedule.choices),
        paused_by_all: Number(schedule.paused_by_all),
        awaits_clock: Number(schedule.awaits_clock),
        rewound: schedule.rewound && JSON.stringify(schedule.rewound),
      },
    );
    this.#feed.publish({ type: 'schedules.changed' });
  }

  pause(schedule: StoredSchedule, paused: PauseReason): void {
    this.save({ ...schedule, revision: schedule.revision + 1, paused, next_at: null, rewound: null });
  }

  delete(id: string): void {
    this.#db.run('DELETE FROM schedules WHERE id = :id', { id });
    this.#feed.publish({ type: 'schedules.changed' });
    this.#feed.publish({ type: 'inbox.changed' });
  }
}
