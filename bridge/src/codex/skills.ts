import { basename, dirname } from 'node:path';
import type { CodexRuntime } from './runtime.ts';
import { hasCodexFolder } from './workspace-config.ts';

export interface SkillInput {
  name: string;
  path: string;
}

export interface ReportedSkill extends SkillInput {
  description: string;
  /** Codex found it through the workspace, though it may have followed a link from there. */
  viaWorkspace: boolean;
}

/** The skills that Codex can use in a workspace, and those that it could not load. */
export async function reportedSkills(runtime: CodexRuntime, workspace: string, forceReload = true) {
  const { data } = await runtime.connection.request('skills/list', { cwds: [workspace], forceReload });
  // Codex reads skills from a workspace's .codex folder even when it trusts nothing else there. It reports where a
  // link leads, so any that it found outside .agents/skills may have come through that folder.
  const configured = await hasCodexFolder(workspace);
  const isIgnored = ({ path, scope = 'repo' }: { path: string; scope?: string }) =>
    configured && scope === 'repo' && !path.startsWith(`${workspace}/.agents/skills/`);
  const usable: ReportedSkill[] = data
    .flatMap(({ skills }) => skills)
    .filter((skill) => skill.enabled && !isIgnored(skill))
    .map(({ name, path, description, scope }) => ({ name, path, description, viaWorkspace: scope === 'repo' }));
  const broken = data
    .flatMap(({ errors }) => errors)
    .filter((error) => !isIgnored(error))
    .map(({ path, message }) => ({ name: basename(dirname(path)), path, problem: message }));
  return { usable, broken };
}

/** Settings for a thread with no workspace. Without them, Codex adds the text of any skill that `prompt` names. */
export async function withoutSkills(runtime: CodexRuntime, prompt: string) {
  if (!prompt.includes('$')) return {};
  const { data } = await runtime.connection.request('skills/list', { cwds: [], forceReload: false });
  return { 'skills.config': data.flatMap(({ skills }) => skills).map(({ path }) => ({ path, enabled: false })) };
}
