import type { Chats } from '../chats/chats.ts';
import { Refusal } from '../contract/refusal.ts';
import type { ActionRun } from '../contract/unattended.ts';
import type { Database } from '../store/database.ts';
import type { Projects } from '../workspaces/projects.ts';

export interface TargetParts {
  db: Database;
  projects: Projects;
  chats: Chats;
}

const spoken = (name: string) => name.normalize().trim().replace(/\s+/g, ' ').toLowerCase();

/** The project that a call works in. Refuses one that is not open to automations. */
export function projectFor(parts: TargetParts, { project, chat }: ActionRun): string {
  if (project && chat) throw new Refusal(400, 'invalid_request', 'Name a project or a chat, not both.');
  const id = chat ? parts.chats.row(chat).project_id : project ? named(parts, project) : defaultProject(parts);
  if (!id) {
    throw new Refusal(403, 'not_open', 'This chat is in no project. Move it to one that is open to automations.');
  }
  const { name, open_to_automations } = parts.projects.get(id);
  if (!open_to_automations) {
    const message = `The project ${name} is not open to automations. An administrator can open it in the Codex panel.`;
    throw new Refusal(403, 'not_open', message);
  }
  return id;
}

function named({ db }: TargetParts, reference: string): string {
  const all = db.all<{ id: string; name: string }>('SELECT id, name FROM projects');
  const [match, another] = all.filter(({ id, name }) => id === reference || spoken(name) === spoken(reference));
  if (!match) throw new Refusal(404, 'not_found', `There is no project called ${reference}.`);
  if (another) throw new Refusal(409, 'ambiguous', `Several projects are called ${reference}. Rename one of them.`);
  return match.id;
}

/** Made at first need, and again if it has been deleted. */
function defaultProject({ db, projects }: TargetParts): string {
  const stored = db.get<{ id: string }>('SELECT id FROM default_project');
  if (stored) return stored.id;
  return db.transaction(() => {
    const { id } = projects.create({ name: 'Automations' });
    projects.update(id, { open_to_automations: true });
    db.run('INSERT INTO default_project VALUES (:id)', { id });
    return id;
  });
}
