import { relative } from 'node:path';
import type { CodexRuntime } from '../codex/runtime.ts';
import { type ReportedSkill, reportedSkills, type SkillInput } from '../codex/skills.ts';
import type { Skill } from '../contract/compose.ts';
import { Refusal } from '../contract/refusal.ts';
import { readText } from '../files/confined.ts';
import type { InstructionsCheck } from '../gate/guardian/content-check.ts';
import type { TurnContext } from '../gate/turn-context.ts';

const MENTION = /\$([\w-]+(?::[\w-]+)*)/g;
const DESCRIPTION_LENGTH = 300;

export interface SkillsOff {
  /** The paths of the skills that are switched off in a workspace. */
  offIn(workspace: string): string[];
}

interface Parts {
  skillSwitches: SkillsOff;
  runtime: CodexRuntime;
  checkInstructions: InstructionsCheck;
}

/** Undefined for a file that is not plainly inside the workspace. */
function textOf({ path }: ReportedSkill, workspace: string): Promise<string | undefined> {
  return readText(workspace, relative(workspace, path)).catch((error) => {
    if (!(error instanceof Refusal)) throw error;
    return undefined;
  });
}

/** The skills that a message can name with `$`. */
export class Skills {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Asking Codex takes time, so that is done only for a workspace that is `configured` with a .codex folder. */
  async offIn(workspace: string, configured: boolean): Promise<string[]> {
    const ignored = configured ? (await reportedSkills(this.#parts.runtime, workspace)).ignored : [];
    return [...this.#parts.skillSwitches.offIn(workspace), ...ignored];
  }

  async list(workspace: string): Promise<Skill[]> {
    const listed: Skill[] = [];
    for (const skill of await this.#enabledIn(workspace)) {
      if (skill.viaWorkspace && (await textOf(skill, workspace)) === undefined) continue;
      listed.push({ name: skill.name, description: skill.description.slice(0, DESCRIPTION_LENGTH) });
    }
    return listed;
  }

  /** Gives a message as Codex should get it. A refused skill loses its `$`, or Codex would load it by itself. */
  async resolve(text: string, turn: TurnContext): Promise<{ text: string; skills: SkillInput[] }> {
    const names = new Set(Array.from(text.matchAll(MENTION), ([, name]) => name));
    const reported = names.size ? await this.#enabledIn(turn.workspace) : [];
    const named = reported.filter(({ name }) => names.has(name));
    const refused = new Set<string>();
    for (const skill of named) if (!(await this.#passes(skill, turn))) refused.add(skill.name);
    return {
      text: text.replace(MENTION, (mention, name) => (refused.has(name) ? name : mention)),
      skills: named.filter(({ name }) => !refused.has(name)).map(({ name, path }) => ({ name, path })),
    };
  }

  async #enabledIn(workspace: string): Promise<ReportedSkill[]> {
    const { usable } = await reportedSkills(this.#parts.runtime, workspace);
    const off = this.#parts.skillSwitches.offIn(workspace);
    return usable.filter(({ path }) => !off.includes(path));
  }

  async #passes(skill: ReportedSkill, turn: TurnContext): Promise<boolean> {
    if (!skill.viaWorkspace) return true;
    const text = await textOf(skill, turn.workspace);
    if (text !== undefined) return this.#parts.checkInstructions(`The skill ${skill.name}`, text, turn);
    const message = `The skill ${skill.name} was not used. It must be a text file of at most 1 MiB inside this chat's folder, not behind a link.`;
    turn.report({ code: 'skill_ignored', message });
    return false;
  }
}
