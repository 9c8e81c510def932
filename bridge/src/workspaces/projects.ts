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
       tool_policy TEXT,
       created_at TEXT NOT NULL
     ) STRICT`,
  ],
};

interface ProjectRow extends Omit<Project, 'workspace' | 'tool_policy'> {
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

  create({ name }: NewProject): Project {
    const id = randomUUID();
    this.#db.run('INSERT INTO projects (id, name, folder, created_at) VALUES (:id, :name, :folder, :now)', {
      id,
      name,
      folder: this.#workspaces.create(name),
      now: new Date().toISOString(),
    });
    return this.#announce(id);
  }

  update(id: string, { tool_policy }: ProjectPatch): Project {
    const policy = tool_policy && JSON.stringify(tool_policy);
    this.#db.run('UPDATE projects SET tool_policy = :policy WHERE id = :id', { id, policy });
    return this.#announce(id);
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

  #present({ id, name, folder, tool_policy, created_at }: ProjectRow): Project {
    return {
      id,
      name,
      workspace: this.#workspaces.pathOf(folder),
      tool_policy: JSON.parse(tool_policy ?? 'null'),
      created_at,
    };
  }
}
