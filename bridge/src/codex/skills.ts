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

export async function reportedSkills(runtime: CodexRuntime, workspace: string): Promise<ReportedSkill[]> {
  const { data } = await runtime.connection.request('skills/list', { cwds: [workspace], forceReload: true });
  return data
    .flatMap(({ skills }) => skills)
    .filter(({ enabled }) => enabled)
    .map(({ name, path, description, scope }) => ({ name, path, description, viaWorkspace: scope === 'repo' }));
}
