import type { Api } from './api.ts';
import { call } from './client.ts';
import type { Project, SequencedEvent } from './contract.ts';
import { LiveList } from './live-list.ts';

/** Newest first. */
export class ProjectList extends LiveList<Project> {
  constructor(api: Api) {
    super((query) => call(api, 'GET projects', { query }));
  }

  protected compare(a: Project, b: Project): number {
    return Date.parse(b.created_at) - Date.parse(a.created_at);
  }

  protected apply(event: SequencedEvent): void {
    if (event.type === 'project.updated') this.upsert(event.project);
    if (event.type === 'project.deleted') this.drop(event.project_id);
  }
}
