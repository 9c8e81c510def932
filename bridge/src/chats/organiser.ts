import type { Actor } from '../contract/actor.ts';
import type { Chat, ChatPatch } from '../contract/chats.ts';
import type { Projects } from '../workspaces/projects.ts';
import { type ForkParts, forkChat } from './fork.ts';
import { exportChat } from './transcript/export.ts';
import type { Search } from './transcript/search.ts';

interface Parts extends ForkParts {
  projects: Projects;
  search: Search;
}

/** What a person does to a chat as a whole. */
export class Organiser {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  async update(
    id: string,
    { title, pinned, archived, project_id, ...choices }: ChatPatch,
    actor: Actor,
  ): Promise<Chat> {
    const { db, chats, projects, search } = this.#parts;
    const moving = project_id !== undefined && project_id !== chats.row(id).project_id;
    // Before anything is stored, so that a refused request changes nothing.
    if (moving) chats.idleRow(id);
    if (project_id) projects.row(project_id);
    if (Object.keys(choices).length > 0) await chats.update(id, choices, actor);
    db.transaction(() => {
      if (moving) this.#move(id, project_id, actor);
      const now = chats.row(id);
      const isArchived = archived ?? (!pinned && now.archived);
      db.run('UPDATE chats SET title = :title, pinned = :pinned, archived = :archived WHERE id = :id', {
        id,
        title: title ?? now.title,
        pinned: Number(!isArchived && (pinned ?? now.pinned)),
        archived: Number(isArchived),
      });
      if (title) search.noteTitle(id, title);
    });
    return chats.announce(id);
  }

  fork(id: string, actor: Actor): Promise<Chat> {
    return forkChat(this.#parts, id, actor);
  }

  export(id: string): Iterable<string> {
    return exportChat(this.#parts.db, this.#parts.chats.row(id));
  }

  /** No file moves, so each turn notes where its own lie. Grants end, since they were given for the other workspace. */
  #move(id: string, project_id: string | null, actor: Actor): void {
    const { db, audit, chats, grants, projects, workspaces } = this.#parts;
    const { own_folder, folder: left } = chats.idleRow(id);
    const project = project_id ? projects.row(project_id) : undefined;
    const subject = project ? `to project ${project.name}` : 'out of its project';
    audit.record({ actor, chat_id: id, action: 'chat.move', subject });
    const folder = project?.folder ?? own_folder ?? workspaces.create('chat');
    const sql = 'UPDATE chats SET project_id = :project_id, folder = :folder, own_folder = :own WHERE id = :id';
    db.run(sql, { id, project_id, folder, own: project ? own_folder : folder });
    db.run('UPDATE turns SET folder = :left WHERE chat_id = :id AND folder IS NULL', { id, left });
    grants.revokeAllOf(id);
  }
}
