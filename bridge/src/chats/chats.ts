import { randomUUID } from 'node:crypto';
import type { Models } from '../account/models.ts';
import type { Audit } from '../audit/audit.ts';
import type { Actor } from '../contract/actor.ts';
import type { Chat, ChatPatch, ChatQuery, NewChat } from '../contract/chats.ts';
import type { Page } from '../contract/common.ts';
import { notFound, Refusal } from '../contract/refusal.ts';
import type { Feed } from '../events/feed.ts';
import type { Catalogue } from '../gate/catalogue.ts';
import type { Grants } from '../gate/grants.ts';
import type { Database } from '../store/database.ts';
import { pageOf } from '../store/paging.ts';
import type { Projects } from '../workspaces/projects.ts';
import type { Workspaces } from '../workspaces/workspaces.ts';
import { markTouched } from './taken-up.ts';

const TITLE_LENGTH = 60;
export const NEXT_RECENCY = '(SELECT coalesce(max(recency), 0) + 1 FROM chats)';

export interface ChatRow
  extends Omit<Chat, 'workspace' | 'status' | 'active_turn_id' | 'tool_policy' | 'flagged' | 'pinned' | 'archived'> {
  /** JSON. */
  tool_policy: string | null;
  folder: string;
  own_folder: string | null;
  pinned: number;
  archived: number;
  thread_id: string | null;
  thread_account: string | null;
  thread_instructions: string | null;
  recency: number;
}

interface Parts {
  db: Database;
  feed: Feed;
  projects: Projects;
  workspaces: Workspaces;
  models: Models;
  catalogue: Catalogue;
  grants: Grants;
  audit: Audit;
}

export type DeletedChat = Pick<ChatRow, 'id' | 'folder' | 'own_folder'>;

export class Chats {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
    parts.feed.on('flag.changed', ({ chat_id }) => this.announce(chat_id));
  }

  async create(
    { project_id = null, mode: chosenMode, model: chosenModel, effort: chosenEffort, tool_policy }: NewChat,
    actor: Actor,
  ): Promise<Chat> {
    const { db, projects, workspaces, models, catalogue } = this.#parts;
    catalogue.checkNames(tool_policy);
    const project = project_id ? projects.row(project_id) : undefined;
    const mode = chosenMode ?? project?.mode ?? 'auto';
    const model = chosenModel === undefined ? (project?.model ?? null) : chosenModel;
    // A project's effort belongs to its model.
    const effort = chosenEffort === undefined && model === project?.model ? project.effort : (chosenEffort ?? null);
    // A default that has been retired since is not refused: the turn says what answers instead.
    if (chosenModel || chosenEffort) await models.check({ model, effort });
    const id = randomUUID();
    if (tool_policy) this.#recordPolicy(id, { mode, tool_policy }, actor);
    const folder = project_id ? projects.row(project_id).folder : workspaces.create('chat');
    db.run(
      `INSERT INTO chats (id, project_id, folder, own_folder, mode, model, effort, tool_policy, recency, created_at, updated_at)
       VALUES (:id, :project_id, :folder, iif(:project_id IS NULL, :folder, NULL), :mode, :model, :effort, :policy, ${NEXT_RECENCY}, :now, :now)`,
      { id, project_id, folder, mode, model, effort, policy: storedForm(tool_policy), now: new Date().toISOString() },
    );
    return this.announce(id);
  }

  /** A narrower policy applies at once, and any other change from the chat's next turn. */
  async update(id: string, patch: ChatPatch, actor: Actor): Promise<Chat> {
    this.#parts.catalogue.checkNames(patch.tool_policy, this.get(id).tool_policy);
    if (patch.model || patch.effort) {
      await this.#parts.models.check({ model: { ...this.row(id), ...patch }.model, effort: patch.effort ?? null });
    }
    const { mode, model, effort, tool_policy } = { ...this.get(id), ...patch };
    if (patch.mode || patch.tool_policy !== undefined) this.#recordPolicy(id, { mode, tool_policy }, actor);
    const sql = 'UPDATE chats SET mode = :mode, model = :model, effort = :effort, tool_policy = :policy WHERE id = :id';
    this.#parts.db.run(sql, { id, mode, model, effort, policy: storedForm(tool_policy) });
    return this.announce(id);
  }

  touch(id: string): void {
    markTouched(this.#parts.db, id);
  }

  lastUsed(id: string): string | undefined {
    return this.#parts.db.get<{ updated_at: string }>('SELECT updated_at FROM chats WHERE id = :id', { id })
      ?.updated_at;
  }

  row(id: string): ChatRow {
    const row = this.#parts.db.get<ChatRow>('SELECT * FROM chats WHERE id = :id', { id });
    if (!row) throw notFound('chat');
    return row;
  }

  /** For what cannot be done under a turn's feet. */
  idleRow(id: string): ChatRow {
    if (this.get(id).status !== 'idle') {
      throw new Refusal(409, 'chat_running', 'Codex is still working in the chat. Stop it, or let it finish.');
    }
    return this.row(id);
  }

  get(id: string): Chat {
    return this.#present(this.row(id));
  }

  list({ project_id, pinned, archived, ...query }: ChatQuery): Page<Chat> {
    const sql = `SELECT * FROM chats WHERE archived = ${Number(archived)} AND recency < :before
      ${project_id ? 'AND project_id = :project' : ''} ${pinned === undefined ? '' : `AND pinned = ${Number(pinned)}`}
      ORDER BY recency DESC LIMIT :limit`;
    const page = pageOf(
      query,
      (range) => this.#parts.db.all<ChatRow>(sql, { ...range, project: project_id ?? null }),
      (row) => row.recency,
    );
    return { ...page, items: page.items.map((row) => this.#present(row)) };
  }

  /** Moves the chat to the top of the list, also from the archive. Its first prompt names it. */
  notePrompt(id: string, prompt: string): void {
    this.#parts.db.run(
      `UPDATE chats SET title = iif(title = '', :title, title), archived = 0, recency = ${NEXT_RECENCY}, updated_at = :now
       WHERE id = :id`,
      { id, title: titleOf(prompt), now: new Date().toISOString() },
    );
  }

  bindThread(id: string, thread: string, account: string, instructions: string): void {
    this.#parts.db.run(
      'UPDATE chats SET thread_id = :thread, thread_account = :account, thread_instructions = :instructions WHERE id = :id',
      { id, thread, account, instructions },
    );
  }

  announce(id: string): Chat {
    const chat = this.get(id);
    this.#parts.feed.publish({ type: 'chat.updated', chat });
    return chat;
  }

  #recordPolicy(chat_id: string, choices: ChatPatch, actor: Actor): void {
    this.#parts.audit.record({ actor, chat_id, action: 'policy.change', subject: `chat: ${JSON.stringify(choices)}` });
  }

  #present({ folder, own_folder, thread_id, thread_account, thread_instructions, recency, ...chat }: ChatRow): Chat {
    const active = this.#parts.db.get<{ id: string; status: Chat['status'] }>(
      `SELECT id, status FROM turns WHERE chat_id = :id AND ended_at IS NULL AND NOT held
       ORDER BY status = 'queued', position LIMIT 1`,
      { id: chat.id },
    );
    return {
      ...chat,
      workspace: this.#parts.workspaces.pathOf(folder),
      tool_policy: JSON.parse(chat.tool_policy ?? 'null'),
      pinned: !!chat.pinned,
      archived: !!chat.archived,
      flagged: this.#parts.grants.isFlagged(chat.id),
      status: active?.status ?? 'idle',
      active_turn_id: active?.id ?? null,
    };
  }
}

const storedForm = (policy: ChatPatch['tool_policy']) => (policy ? JSON.stringify(policy) : null);

function titleOf(prompt: string): string {
  const start = prompt.trimStart().slice(0, 10 * TITLE_LENGTH);
  const characters = [...start.replace(/[\s\p{Cc}]+/gu, ' ').trim()];
  const title = characters.slice(0, TITLE_LENGTH).join('');
  return characters.length > TITLE_LENGTH ? `${title.trimEnd()}…` : title;
}
