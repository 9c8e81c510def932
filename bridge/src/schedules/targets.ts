import type { Chats } from '../chats/chats.ts';
import { Refusal } from '../contract/refusal.ts';
import type { ScheduleTarget } from '../contract/schedules.ts';
import type { Projects } from '../workspaces/projects.ts';
import type { StoredSchedule } from './store.ts';

export interface TargetParts {
  chats: Chats;
  projects: Projects;
}

/** What consent to a schedule rests on: the files that it works in, and the tool policies that confine it there. */
export function markOf({ chats, projects }: TargetParts, target: ScheduleTarget): string {
  const chat = target.kind === 'chat' ? chats.row(target.chat_id) : undefined;
  const projectId = target.kind === 'chat' ? chat?.project_id : target.project_id;
  const project = projectId ? projects.row(projectId) : undefined;
  return JSON.stringify([chat?.folder, chat?.tool_policy, project?.folder, project?.tool_policy]);
}

/** Why the schedule cannot run where it was told to, if it cannot. */
export function targetRefusal(parts: TargetParts, { choices, target_mark }: StoredSchedule): Refusal | undefined {
  const place = choices.target.kind === 'chat' ? 'chat' : 'project';
  try {
    if (markOf(parts, choices.target) === target_mark) return undefined;
    const message = `Its ${place} has another workspace or tool policy now. Edit the schedule and save it to accept that.`;
    return new Refusal(409, 'target_changed', message);
  } catch (error) {
    if (!(error instanceof Refusal && error.code === 'not_found')) throw error;
    return new Refusal(409, 'target_missing', `Its ${place} was deleted. Edit the schedule and choose another.`);
  }
}
