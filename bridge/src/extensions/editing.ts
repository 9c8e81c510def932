// What skills, instructions and plugins share.
import { hash } from 'node:crypto';
import type { Audit } from '../audit/audit.ts';
import { Refusal } from '../contract/refusal.ts';
import type { Feed } from '../events/feed.ts';
import { MAX_TEXT_BYTES } from '../files/confined.ts';
import type { Database } from '../store/database.ts';
import type { Projects } from '../workspaces/projects.ts';
import type { Workspaces } from '../workspaces/workspaces.ts';

export const SKILLS_FOLDER = '.agents/skills';

export interface EditingParts {
  db: Database;
  feed: Feed;
  audit: Audit;
  projects: Projects;
  workspaces: Workspaces;
}

export const workspaceOf = ({ projects, workspaces }: EditingParts, projectId: string) =>
  workspaces.open(projects.row(projectId).folder);

export const revisionOf = (text: string) => hash('sha256', text);

export function requireRevision(present: string, revision: string): void {
  if (revisionOf(present) === revision) return;
  throw new Refusal(409, 'stale', 'This has changed since you opened it. Copy your text, and open it again.');
}

/** Gives a text as it will be read back, and refuses one that could not be. */
export function storable(text: string): string {
  if (!text.isWellFormed() || text.includes('\0')) {
    throw new Refusal(400, 'not_utf8', 'The text holds characters that are not text. Remove them and try again.');
  }
  if (Buffer.byteLength(text) > MAX_TEXT_BYTES) {
    throw new Refusal(413, 'file_too_large', 'The text is larger than 1 MiB. Shorten it and try again.');
  }
  return text.replace(/^\uFEFF+/, '');
}

/** Makes a function that runs one piece of work at a time. */
export function oneAtATime() {
  let last: Promise<unknown> = Promise.resolve();
  return <T>(work: () => Promise<T>): Promise<T> => {
    const result = last.then(work);
    last = result.catch(() => {});
    return result;
  };
}
