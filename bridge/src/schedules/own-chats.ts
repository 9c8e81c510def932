import type { Log } from '../contract/log.ts';
import type { Database } from '../store/database.ts';
import type { UnattendedRuns } from '../unattended/runs.ts';

/** For each schedule. One that runs every few minutes must not fill the list of chats, or the disk. */
const KEPT_CHATS = 100;

const SURPLUS = `DELETE FROM schedule_chats WHERE position IN
    (SELECT position FROM schedule_chats WHERE schedule_id = :schedule ORDER BY position DESC LIMIT -1 OFFSET ${KEPT_CHATS})
  RETURNING chat_id AS chat`;

export interface OwnChatParts {
  db: Database;
  log: Log;
  unattended: UnattendedRuns;
}

/** Notes a chat that was made for a run, and deletes the oldest unless someone has taken it up. Never rejects. */
export async function keepChat({ db, log, unattended }: OwnChatParts, schedule: string, chat: string): Promise<void> {
  try {
    db.run('INSERT INTO schedule_chats (schedule_id, chat_id) VALUES (:schedule, :chat)', { schedule, chat });
    for (const old of db.all<{ chat: string }>(SURPLUS, { schedule })) await unattended.ownChats.discard(old.chat);
  } catch (err) {
    log.warn({ err, schedule }, "An old run's chat could not be removed");
  }
}
