import type { Database } from '../store/database.ts';

/** Notes that a person has done something to the chat. An id that names no chat is ignored. */
export function markTouched(db: Database, chat: string): void {
  db.run('INSERT OR IGNORE INTO touched_chats SELECT id FROM chats WHERE id = :chat', { chat });
}

/** Whether a chat that was made for one run of a schedule or an action must outlast that run's record. */
export function isTakenUp(db: Database, chat: string): boolean {
  const sql = `SELECT 1 WHERE EXISTS (SELECT 1 FROM touched_chats WHERE chat_id = :chat)
    OR (SELECT count(*) FROM turns WHERE chat_id = :chat) > 1`;
  return !!db.get(sql, { chat });
}
