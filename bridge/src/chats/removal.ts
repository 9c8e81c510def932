import type { Audit } from '../audit/audit.ts';
import type { Threads } from '../codex/threads.ts';
import type { Actor } from '../contract/actor.ts';
import type { Log } from '../contract/log.ts';
import { Refusal } from '../contract/refusal.ts';
import type { Feed } from '../events/feed.ts';
import type { Grants } from '../gate/grants.ts';
import type { BackupGuard } from '../store/backup-guard.ts';
import type { Database } from '../store/database.ts';
import type { Projects } from '../workspaces/projects.ts';
import type { Workspaces } from '../workspaces/workspaces.ts';
import type { ChatRow, Chats, DeletedChat } from './chats.ts';

export interface RemovalParts {
  db: Database;
  feed: Feed;
  log: Log;
  audit: Audit;
  backups: BackupGuard;
  chats: Chats;
  grants: Grants;
  projects: Projects;
  threads: Threads;
  workspaces: Workspaces;
  /** Each removes something that is kept for a chat, once its rows have gone. */
  cleanUps: ((chat: DeletedChat) => unknown)[];
}

/** Deletes chats and projects. Rows go first and at once, so that no turn can start in what is being removed. */
export class Removal {
  readonly #parts: RemovalParts;
  #sweeping = Promise.resolve();

  constructor(parts: RemovalParts) {
    this.#parts = parts;
  }

  async deleteChat(id: string, actor: Actor | 'bridge'): Promise<void> {
    const chat = this.#parts.chats.idleRow(id);
    this.#parts.audit.record({ actor, chat_id: id, action: 'chat.delete', subject: 'chat' });
    this.#dropRows([chat]);
    await this.sweep();
  }

  /** The project's files stay. */
  async deleteProject(id: string, withChats: boolean, actor: Actor): Promise<void> {
    const { db, audit, chats, projects } = this.#parts;
    const { name } = projects.row(id);
    const ids = db.all<{ id: string }>('SELECT id FROM chats WHERE project_id = :id', { id });
    if (ids.length > 0 && !withChats) {
      throw new Refusal(409, 'project_not_empty', 'This project still has chats. Move them, or delete them with it.');
    }
    const rows = ids.map((chat) => chats.idleRow(chat.id));
    audit.record({ actor, action: 'project.delete', subject: `${name}, with ${rows.length} chats` });
    this.#dropRows(rows);
    projects.delete(id);
    await this.sweep();
  }

  discardThread(id: string): void {
    this.#parts.db.run('INSERT OR IGNORE INTO discarded_threads (id) VALUES (:id)', { id });
  }

  /** Removes Codex's copies and the files of deleted chats. A copy that stays is left for a later sweep. Never rejects. */
  sweep(): Promise<void> {
    const { db, log, backups, threads } = this.#parts;
    const warn = (err: unknown) => log.warn({ err }, 'Codex still has its copy of a deleted chat');
    const deleteAll = async () => {
      for (const row of db.all<{ id: string }>('SELECT id FROM discarded_threads')) {
        await threads
          .delete(row.id)
          .then(() => db.run('DELETE FROM discarded_threads WHERE id = :id', row))
          .catch(warn);
      }
      for (const chat of db.all<DeletedChat>('SELECT * FROM discarded_chats')) await this.#cleanUp(chat);
    };
    this.#sweeping = this.#sweeping.then(() => backups.removing(deleteAll)).catch(warn);
    return this.#sweeping;
  }

  #dropRows(rows: ChatRow[]): void {
    const { db, feed, grants } = this.#parts;
    const threadsSql = `SELECT thread_id FROM turns WHERE chat_id = :id AND thread_id IS NOT NULL
      UNION SELECT thread_id FROM chats WHERE id = :id AND thread_id IS NOT NULL`;
    db.transaction(() => {
      for (const { id } of rows) {
        for (const { thread_id } of db.all<{ thread_id: string }>(threadsSql, { id })) this.discardThread(thread_id);
        grants.forgetChat(id);
        db.run('INSERT INTO discarded_chats SELECT id, folder, own_folder FROM chats WHERE id = :id', { id });
        db.run('DELETE FROM chats WHERE id = :id', { id });
      }
    });
    for (const { id } of rows) feed.publish({ type: 'chat.deleted', chat_id: id });
  }

  async #cleanUp(chat: DeletedChat): Promise<void> {
    const { db, cleanUps, log } = this.#parts;
    const forget = () => db.run('DELETE FROM discarded_chats WHERE id = :id', { id: chat.id });
    for (const cleanUp of [...cleanUps, () => this.#removeFolders(chat), forget]) {
      try {
        await cleanUp(chat);
      } catch (err) {
        log.error({ err, chat: chat.id }, 'Something of a deleted chat could not be removed');
      }
    }
  }

  async #removeFolders({ id, own_folder }: DeletedChat): Promise<void> {
    const { db, workspaces } = this.#parts;
    if (own_folder && !db.get('SELECT 1 FROM chats WHERE own_folder = :own_folder', { own_folder })) {
      await workspaces.remove(own_folder);
    }
    await workspaces.removeScratch(id);
  }
}
