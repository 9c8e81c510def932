import { hash } from 'node:crypto';
import { basename, dirname, relative } from 'node:path';
import { builtInSkillFiles } from '../codex/built-in-skills.ts';
import type { CodexRuntime } from '../codex/runtime.ts';
import { reportedSkills } from '../codex/skills.ts';
import type { Actor } from '../contract/actor.ts';
import type {
  DeletedSkill,
  ManagedSkill,
  NewSkill,
  SkillDetail,
  SkillEdit,
  SkillRollback,
} from '../contract/extensions.ts';
import { notFound, Refusal } from '../contract/refusal.ts';
import { listNames, readText, unlessMissing } from '../files/confined.ts';
import { removeEntry, replaceFile } from '../files/write.ts';
import type { Paths } from '../settings/paths.ts';
import {
  type EditingParts,
  oneAtATime,
  requireRevision,
  revisionOf,
  SKILLS_FOLDER,
  storable,
  workspaceOf,
} from './editing.ts';
import { parseSkill, writeSkill } from './skill-file.ts';
import type { SkillSwitches } from './skill-switches.ts';
import { pathsWithSnapshots, START_LENGTH, snapshotsOf } from './snapshots.ts';

export interface SkillParts extends EditingParts {
  paths: Paths;
  runtime: CodexRuntime;
  skillSwitches: SkillSwitches;
}

type Found = ManagedSkill & { location: string };

/** Enough of a SKILL.md to get past its heading. */
const HEAD_LENGTH = 4000;

const idOf = (location: string) => hash('sha256', location).slice(0, 24);
const builtInAt = (path: string) => builtInSkillFiles().find((file) => file.path === path);

/** Manages a project's skills. A request names one by an id from Codex's own list, never by a path. */
export class ProjectSkills {
  readonly #parts: SkillParts;
  readonly #inTurn = oneAtATime();

  constructor(parts: SkillParts) {
    this.#parts = parts;
  }

  async list(project: string): Promise<Found[]> {
    const workspace = workspaceOf(this.#parts, project);
    const { usable, broken } = await reportedSkills(this.#parts.runtime, workspace);
    const off = new Set(this.#parts.skillSwitches.offIn(workspace));
    const reported = [
      ...usable.map((skill) => ({ ...skill, problem: null })),
      ...broken.map((skill) => ({ ...skill, description: '', viaWorkspace: true })),
    ];
    return reported
      .flatMap(({ name, description, path, viaWorkspace, problem }) => {
        const location = viaWorkspace ? relative(workspace, path) : path;
        // Codex followed a link out of the workspace.
        if (location.startsWith('../')) return [];
        const source = sourceOf(location, viaWorkspace);
        return [{ id: idOf(location), name, description, source, enabled: !off.has(path), problem, location }];
      })
      .sort((a, b) => a.name.localeCompare(b.name));
  }

  async get(project: string, id: string): Promise<SkillDetail> {
    const skill = await this.#find(project, id);
    const text = await this.#textOf(project, skill);
    const snapshots = await this.#earlier(project, skill.location);
    return { ...skill, body: (await parseSkill(text)).body, revision: revisionOf(text), snapshots };
  }

  async deleted(project: string): Promise<DeletedSkill[]> {
    const present = new Set((await this.list(project)).map(({ location }) => location));
    const gone = this.#locationsWithSnapshots(project).filter((location) => !present.has(location));
    return Promise.all(
      gone.map(async (location) => {
        const snapshots = await this.#earlier(project, location);
        return { id: idOf(location), name: basename(dirname(location)), snapshots };
      }),
    );
  }

  /** Also brings back a deleted skill. What it replaces becomes a snapshot too. */
  rollBack(project: string, id: string, { snapshot_id, revision }: SkillRollback, actor: Actor): Promise<SkillDetail> {
    return this.#inTurn(async () => {
      const workspace = workspaceOf(this.#parts, project);
      const location = this.#locationsWithSnapshots(project).find((each) => idOf(each) === id);
      if (!location) throw notFound('earlier version');
      const text = snapshotsOf(this.#parts.db, project, location).textOf(snapshot_id);
      const present = await readText(workspace, location).catch(unlessMissing);
      if (present !== undefined) requireRevision(present, revision ?? '');
      return this.#write(project, location, text, actor, present);
    });
  }

  create(project: string, skill: NewSkill, actor: Actor): Promise<SkillDetail> {
    return this.#inTurn(async () => {
      const folders = await listNames(workspaceOf(this.#parts, project), SKILLS_FOLDER).catch(unlessMissing);
      const names = (await this.list(project)).map(({ name }) => name);
      if ([...names, ...(folders ?? [])].includes(skill.name)) {
        throw new Refusal(409, 'already_exists', `There is a skill called ${skill.name} already. Choose another name.`);
      }
      return this.#write(project, `${SKILLS_FOLDER}/${skill.name}/SKILL.md`, await writeSkill(skill), actor);
    });
  }

  edit(project: string, id: string, edit: SkillEdit, actor: Actor): Promise<SkillDetail> {
    return this.#inTurn(async () => {
      const skill = requireOwn(await this.#find(project, id));
      const present = await this.#textOf(project, skill);
      requireRevision(present, edit.revision);
      return this.#write(
        project,
        skill.location,
        await writeSkill({ ...edit, name: skill.name }, present),
        actor,
        present,
      );
    });
  }

  async switch(project: string, id: string, enabled: boolean, actor: Actor): Promise<ManagedSkill> {
    const { audit, feed, skillSwitches } = this.#parts;
    const skill = await this.#find(project, id);
    if (enabled) audit.record({ actor, action: 'skill.enable', subject: skill.name });
    else audit.note({ actor, action: 'skill.disable', subject: skill.name });
    skillSwitches.set(workspaceOf(this.#parts, project), skill.location, enabled);
    feed.publish({ type: 'extensions.changed' });
    return { ...skill, enabled };
  }

  delete(project: string, id: string, actor: Actor): Promise<ManagedSkill> {
    const { audit, feed, skillSwitches } = this.#parts;
    return this.#inTurn(async () => {
      const workspace = workspaceOf(this.#parts, project);
      const skill = requireOwn(await this.#find(project, id));
      const folder = dirname(skill.location);
      // A folder that is not this skill's alone must stay.
      const inside = (await this.list(project)).filter(({ location }) => location.startsWith(`${folder}/`));
      const alone = folder.startsWith(`${SKILLS_FOLDER}/`) && inside.length === 1;
      audit.record({ actor, action: 'skill.delete', subject: skill.name });
      // One that cannot be read can still be deleted.
      const text = await this.#textOf(project, skill).catch(unlessRefused);
      if (text) snapshotsOf(this.#parts.db, project, skill.location).add(text);
      await removeEntry(workspace, alone ? folder : skill.location);
      skillSwitches.set(workspace, skill.location, true);
      feed.publish({ type: 'extensions.changed' });
      return skill;
    });
  }

  #locationsWithSnapshots(project: string): string[] {
    return pathsWithSnapshots(this.#parts.db, project).filter((path) => basename(path) === 'SKILL.md');
  }

  /** Every version's heading starts alike, so each is shown by its body. */
  #earlier(project: string, location: string): Promise<SkillDetail['snapshots']> {
    const snapshots = snapshotsOf(this.#parts.db, project, location).list(HEAD_LENGTH);
    return Promise.all(
      snapshots.map(async (snapshot) => {
        const { body, description } = await parseSkill(snapshot.start);
        return { ...snapshot, start: (body.trim() || description).slice(0, START_LENGTH).toWellFormed() };
      }),
    );
  }

  async #find(project: string, id: string): Promise<Found> {
    const skill = (await this.list(project)).find((each) => each.id === id);
    if (!skill) throw notFound('skill');
    return skill;
  }

  async #textOf(project: string, { source, location }: Found): Promise<string> {
    const { codexHome } = this.#parts.paths;
    if (source === 'built_in') return String(builtInAt(location)?.content);
    if (source === 'codex') return readText(codexHome, relative(codexHome, location));
    return readText(workspaceOf(this.#parts, project), location);
  }

  async #write(project: string, location: string, text: string, actor: Actor, present?: string): Promise<SkillDetail> {
    const content = storable(text);
    this.#parts.audit.record({ actor, action: 'skill.save', subject: (await parseSkill(content)).name });
    if (present && present !== content) snapshotsOf(this.#parts.db, project, location).add(present);
    await replaceFile(workspaceOf(this.#parts, project), location, content);
    this.#parts.feed.publish({ type: 'extensions.changed' });
    return this.get(project, idOf(location));
  }
}

function unlessRefused(error: unknown): undefined {
  if (!(error instanceof Refusal)) throw error;
}

function sourceOf(location: string, viaWorkspace: boolean): ManagedSkill['source'] {
  if (!viaWorkspace) return builtInAt(location) ? 'built_in' : 'codex';
  return /^\.agents\/skills\/[^/]+\.plugin\//.test(location) ? 'plugin' : 'project';
}

function requireOwn(skill: Found): Found {
  if (skill.source === 'project') return skill;
  throw new Refusal(403, 'skill_read_only', "Only a project's own skills can be changed. You can switch this one off.");
}
