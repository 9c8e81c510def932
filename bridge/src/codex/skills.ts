import { basename, dirname } from 'node:path';
import type { CodexRuntime } from './runtime.ts';

export interface SkillInput {
  name: string;
  path: string;
}

export interface ReportedSkill extends SkillInput {
  description: string;
  /** Codex found it through the workspace, though it may have followed a link from there. */
  viaWorkspace: boolean;
}

/** The skills that Codex can use in a workspace, and those that it found but could not load. */
export async function reportedSkills(runtime: CodexRuntime, workspace: string) {
  const { data } = await runtime.connection.request('skills/list', { cwds: [workspace], forceReload: true });
  const usable: ReportedSkill[] = data
    .flatMap(({ skills }) => skills)
    .filter(({ enabled }) => enabled)
    .map(({ name, path, description, scope }) => ({ name, path, description, viaWorkspace: scope === 'repo' }));
  const broken = data
    .flatMap(({ errors }) => errors)
    .map(({ path, message }) => ({ name: basename(dirname(path)), path, problem: message }));
  return { usable, broken };
}
