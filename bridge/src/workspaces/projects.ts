import { randomUUID } from 'node:crypto';
import type { NewProject, Project, ProjectPatch } from '../contract/chats.ts';
import type { Page, PageQuery } from '../contract/common.ts';
import { notFound } from '../contract/refusal.ts';
import type { Feed } from '../events/feed.ts';
import type { Database } from '../store/database.ts';
import type { Schema } from '../store/migrate.ts';
import { pageOf } from '../store/paging.ts';
import type { Workspaces } from './workspaces.ts';

export const projectsSchema: Schema = {
  feature: 'projects',
  migrations: [
    `CREATE TABLE projects (
       position INTEGER PRIMARY KEY,
       id TEXT NOT NULL UNIQUE,
       name TEXT NOT NULL,
       folder TEXT NOT NULL UNIQUE,
       mode TEXT NOT NULL,
       model TEXT,
       effort TEXT,
       tool_policy TEXT,
       open_to_automations INTEGER NOT NULL DEFAULT 0,
       created_at TEXT NOT NULL
     ) STRICT`,
  ],
};

interface ProjectRow extends Omit<Project, 'workspace' | 'tool_policy' | 'open_to_automations'> {
  open_to_automations: number;
  /** JSON. */
  tool_policy: string | null;
  position: number;
  folder: string;
}

export class Projects {
  readonly #db: Database;
  readonly #feed: Feed;
  readonly #workspaces: Workspaces;

  constructor(db: Database, feed: Feed, workspaces: Workspaces) {
    this.#db = db;
    this.#feed = feed;
    this.#workspaces = workspaces;
  }

  create({ name, mode = 'auto', model = null, effort = null }: NewProject): Project {
    const id = randomUUID();
    const sql = `INSERT INTO projects (id, name, folder, mode, model, effort, created_at)
      VALUES (:id, :name, :folder, :mode, :model, :effort, :now)`;
    this.#db.run(sql, {
      id,
      name,
      mode,
      model,
      effort,
      folder: this.#workspaces.create(name),
      now: new Date().toISOString(),
    });
    return this.#announce(id);
  }

  update(id: string, patch: ProjectPatch): Project {
    const { name, mode, model, effort, tool_policy, open_to_automations } = { ...this.get(id), ...patch };
    const policy = tool_policy && JSON.stringify(tool_policy);
    this.#db.run(
      `UPDATE projects SET name = :name, mode = :mode, model = :model, effort = :effort, tool_policy = :policy,
       open_to_automations = :open WHERE id = :id`,
      { id, name, mode, model, effort, policy, open: Number(open_to_automations) },
    );
    return this.#announce(id);
  }

  delete(id: string): void {
    this.#db.run('DELETE FROM projects WHERE id = :id', { id });
    this.#feed.publish({ type: 'project.deleted', project_id: id });
  }

  get(id: string): Project {
    return this.#present(this.row(id));
  }

  row(id: string): ProjectRow {
    const row = this.#db.get<ProjectRow>('SELECT * FROM projects WHERE id = :id', { id });
    if (!row) throw notFound('project');
    return row;
  }

  list(query: PageQuery): Page<Project> {
    const sql = 'SELECT * FROM projects WHERE position < :before ORDER BY position DESC LIMIT :limit';
    const page = pageOf(
      query,
      (range) => this.#db.all<ProjectRow>(sql, range),
      (row) => row.position,
    );
    return { ...page, items: page.items.map((row) => this.#present(row)) };
  }

  #announce(id: string): Project {
    const project = this.get(id);
    this.#feed.publish({ type: 'project.updated', project });
    return project;
  }

  #present({ position, folder, tool_policy, ...project }: ProjectRow): Project {
    return {
      ...project,
      workspace: this.#workspaces.pathOf(folder),
      tool_policy: JSON.parse(tool_policy ?? 'null'),
      open_to_automations: !!project.open_to_automations,
    };
  }
}
