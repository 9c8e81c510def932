import { relative } from 'node:path';
import { BUILT_IN_SKILLS } from '../../codex/built-in-skills.ts';
import type { CodexRuntime } from '../../codex/runtime.ts';
import { type ReportedSkill, reportedSkills, type SkillInput } from '../../codex/skills.ts';
import type { Skill } from '../../contract/compose.ts';
import { Refusal } from '../../contract/refusal.ts';
import { listNames, readText } from '../../files/confined.ts';
import type { InstructionsCheck } from '../../gate/guardian/content-check.ts';
import type { TurnContext } from '../../gate/turn-context.ts';

const MENTION = /\$([\w-]+(?::[\w-]+)*)/g;
/** Codex's own reading, in which a colon at the end belongs to the name. */
const CODEX_MENTION = /\$([\w:-]+)/g;
/** `[$name](path)` makes Codex load the skill at that path, whatever its name. */
const LINK_SIGIL = /(?<=\[)\$(?=[\w:-]+\]\s*\()/g;
const DESCRIPTION_LENGTH = 300;
const MAX_LISTED = 100;

const HOW_TO_USE =
  'A skill is a file that says how to do one kind of task. When a task fits the name of one below, read its file ' +
  'first and follow it. Paths in a skill are relative to its folder. One that a message names with $ comes with ' +
  'that message, unless it was refused.';

/** A message as Codex should get it, followed by the workspace's skills that it names, as they were checked. */
export interface Resolved {
  message: { text: string; skills: SkillInput[] };
  /** What Codex would take for names of skills, and must not load. */
  mentions: string[];
}

const linesOf = (skills: SkillInput[]) => skills.map(({ name, path }) => JSON.stringify({ name, path })).join('\n');

export interface SkillsOff {
  /** The paths of the skills that are switched off in a workspace. */
  offIn(workspace: string): string[];
}

interface Parts {
  skillSwitches: SkillsOff;
  runtime: CodexRuntime;
  checkInstructions: InstructionsCheck;
}

function unlessRefused(error: unknown): undefined {
  if (!(error instanceof Refusal)) throw error;
}

/** Undefined for a file that is not plainly inside the workspace. */
const textOf = ({ path }: ReportedSkill, workspace: string) =>
  readText(workspace, relative(workspace, path)).catch(unlessRefused);

/** Tells the model of skills. A workspace's can change at any moment, so Codex is never left to read one by itself. */
export class Skills {
  readonly #parts: Parts;
  readonly #foldersSeen = new Map<string, string>();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** For a turn's instructions. `toldWith` takes the workspace's `own` list once it has been checked. */
  async listing(workspace: string) {
    const off = this.#parts.skillSwitches.offIn(workspace);
    const builtIn = linesOf(BUILT_IN_SKILLS.filter(({ path }) => !off.includes(path)));
    const own = { name: "The list of this workspace's skills", text: linesOf(await this.#ownedBy(workspace)) };
    function toldWith(checked: string): string {
      const lines = [builtIn, checked].filter(Boolean).join('\n');
      return lines && `<skills_instructions>\n${HOW_TO_USE}\n${lines}\n</skills_instructions>`;
    }
    return { own, toldWith };
  }

  async list(workspace: string): Promise<Skill[]> {
    const listed: Skill[] = [];
    for (const skill of await this.#enabledIn(workspace)) {
      if (skill.viaWorkspace && (await textOf(skill, workspace)) === undefined) continue;
      listed.push({ name: skill.name, description: skill.description.slice(0, DESCRIPTION_LENGTH) });
    }
    return listed;
  }

  async resolve(typed: string, turn: TurnContext): Promise<Resolved> {
    const names = new Set(Array.from(typed.matchAll(MENTION), ([, name]) => name));
    const reported = names.size ? await this.#enabledIn(turn.workspace) : [];
    const named = reported.filter(({ name }) => names.has(name));
    const texts = await Promise.all(named.filter((skill) => skill.viaWorkspace).map((own) => this.#check(own, turn)));
    // No command can change the others, so Codex loads them. By path alone, as a workspace could take the name.
    const shared = named.filter(({ name }) => !named.some((rival) => rival.viaWorkspace && rival.name === name));
    const words = typed.replace(MENTION, (mention, name) => (shared.some((one) => one.name === name) ? name : mention));
    const text = [words, ...texts.filter(Boolean)].join('\n\n').replace(LINK_SIGIL, '');
    return {
      message: { text, skills: shared.map(({ name, path }) => ({ name, path })) },
      mentions: [...new Set(Array.from(text.matchAll(CODEX_MENTION), ([, name = '']) => name))],
    };
  }

  /** Looking afresh costs the next turn many sandboxes, so Codex does that only when a folder has come or gone. */
  async #ownedBy(workspace: string): Promise<ReportedSkill[]> {
    const folders = (await listNames(workspace, '.agents/skills').catch(unlessRefused))?.join('/');
    if (!folders) return [];
    const reported = await this.#enabledIn(workspace, folders !== this.#foldersSeen.get(workspace));
    this.#foldersSeen.set(workspace, folders);
    return reported.filter(({ path }) => path.startsWith(`${workspace}/`)).slice(0, MAX_LISTED);
  }

  async #enabledIn(workspace: string, afresh = true): Promise<ReportedSkill[]> {
    const { usable } = await reportedSkills(this.#parts.runtime, workspace, afresh);
    const off = this.#parts.skillSwitches.offIn(workspace);
    return usable.filter(({ path }) => !off.includes(path));
  }

  /** Empty for a skill that is refused. */
  async #check(skill: ReportedSkill, turn: TurnContext): Promise<string> {
    const name = `The skill ${skill.name}`;
    const file = await textOf(skill, turn.workspace);
    if (file !== undefined) {
      const text = `<skill>\n<name>${skill.name}</name>\n<path>${skill.path}</path>\n${file}\n</skill>`;
      return this.#parts.checkInstructions({ name, text }, turn);
    }
    const message = `${name} was not used. It must be a text file of at most 1 MiB inside this chat's folder, not behind a link.`;
    turn.report({ code: 'skill_ignored', message });
    return '';
  }
}
