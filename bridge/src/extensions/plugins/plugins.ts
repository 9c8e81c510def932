import type { Actor } from '../../contract/actor.ts';
import type { Problem } from '../../contract/common.ts';
import type { InstalledPlugin, PluginInstall } from '../../contract/extensions.ts';
import type { Log } from '../../contract/log.ts';
import { notFound, Refusal } from '../../contract/refusal.ts';
import { readText, unlessMissing } from '../../files/confined.ts';
import { walk } from '../../files/listing.ts';
import { makeFolder, removeEntry, renameEntry, replaceFile } from '../../files/write.ts';
import type { Quota } from '../../workspaces/quota.ts';
import { oneAtATime, SKILLS_FOLDER, workspaceOf } from '../editing.ts';
import type { ProjectSkills, SkillParts } from '../skills.ts';
import { MANIFEST } from './catalogue.ts';
import type { Marketplaces } from './marketplaces.ts';
import { hasSkills, type StagedPlugin } from './stage.ts';
import { cleanManifest, isManifest, isSkillSettings, reasonToStrip } from './strip.ts';

/** Beside the skills, where Codex neither looks nor writes. */
const STAGING = '.agents/.installing';
const STRIPPED_AGAIN: Problem = {
  code: 'stripped_again',
  message: 'Since it was installed, it had gained parts that a plugin may not have. They were removed.',
};

interface Parts extends SkillParts {
  log: Log;
  quota: Quota;
  marketplaces: Marketplaces;
  projectSkills: ProjectSkills;
}

interface Row extends Pick<InstalledPlugin, 'name' | 'description' | 'version' | 'marketplace_id'> {
  project_id: string;
  /** JSON. */
  warnings: string;
}

/** The dot keeps it apart from any skill that a person names. */
const folderOf = (name: string) => `${SKILLS_FOLDER}/${name}.plugin`;

/** A plugin is installed as a folder of skills in one workspace. Codex's own plugin loader stays off. */
export class Plugins {
  readonly #parts: Parts;
  readonly #inTurn = oneAtATime();

  constructor(parts: Parts) {
    this.#parts = parts;
    parts.runtime.on('ready', () => void this.#inTurn(() => this.#checkAll()));
  }

  async list(project: string): Promise<InstalledPlugin[]> {
    const skills = (await this.#parts.projectSkills.list(project)).filter(({ problem }) => !problem);
    const rows = this.#parts.db.all<Row & { outdated: number | null }>(
      `SELECT i.*, p.source != i.source AS outdated FROM installed_plugins i
       LEFT JOIN marketplace_plugins p USING (marketplace_id, name) WHERE project_id = :project ORDER BY i.name`,
      { project },
    );
    return rows.map((row) => ({
      ...row,
      warnings: JSON.parse(row.warnings),
      skills: skills.filter(({ location }) => location.startsWith(`${folderOf(row.name)}/`)).map(({ name }) => name),
      upgrade_available: !!row.outdated,
    }));
  }

  install(project: string, { marketplace_id, name, hash }: PluginInstall, actor: Actor): Promise<InstalledPlugin> {
    const { db, audit, feed, marketplaces } = this.#parts;
    return this.#inTurn(async () => {
      const present = (await this.list(project)).find((each) => each.name === name);
      if (present?.marketplace_id && present.marketplace_id !== marketplace_id) {
        throw new Refusal(
          409,
          'already_exists',
          `This project has a ${name} from another marketplace. Remove it first.`,
        );
      }
      const plugin = await marketplaces.stage(marketplace_id, name);
      if (plugin.hash !== hash) throw new Refusal(409, 'stale', 'This plugin has changed. Review it again.');
      if (!hasSkills(plugin))
        throw new Refusal(400, 'no_skills', 'This plugin has no skills, so Codex could not use it.');
      audit.record({ actor, action: 'plugin.install', subject: name, outcome: hash });
      await this.#place(workspaceOf(this.#parts, project), plugin);
      const { source, description, version, warnings } = plugin;
      db.run(
        'REPLACE INTO installed_plugins VALUES (:project, :name, :marketplace_id, :source, :description, :version, :warnings)',
        { project, name, marketplace_id, source, description, version, warnings: JSON.stringify(warnings) },
      );
      feed.publish({ type: 'extensions.changed' });
      return this.#get(project, name);
    });
  }

  remove(project: string, name: string, actor: Actor): Promise<InstalledPlugin> {
    const { db, audit, feed, skillSwitches } = this.#parts;
    return this.#inTurn(async () => {
      const plugin = await this.#get(project, name);
      const workspace = workspaceOf(this.#parts, project);
      await removeEntry(workspace, folderOf(name)).catch(unlessMissing);
      skillSwitches.forgetBelow(workspace, folderOf(name));
      db.run('DELETE FROM installed_plugins WHERE project_id = :project AND name = :name', { project, name });
      audit.note({ actor, action: 'plugin.remove', subject: name });
      feed.publish({ type: 'extensions.changed' });
      return plugin;
    });
  }

  async #get(project: string, name: string): Promise<InstalledPlugin> {
    const plugin = (await this.list(project)).find((each) => each.name === name);
    if (!plugin) throw notFound('plugin');
    return plugin;
  }

  /** Codex sees all of the new files or none, and a failure leaves the old ones. */
  async #place(workspace: string, { name, files }: StagedPlugin): Promise<void> {
    const clear = () => removeEntry(workspace, STAGING).catch(unlessMissing);
    await clear();
    const size = files.reduce((sum, { content }) => sum + content.length, 0);
    await this.#parts.quota.checkWorkspace(workspace, size);
    try {
      for (const { path, content, executable } of files) {
        await replaceFile(workspace, `${STAGING}/new/${path}`, content, executable ? 0o755 : 0o644);
      }
      await makeFolder(workspace, SKILLS_FOLDER);
      await renameEntry(workspace, folderOf(name), `${STAGING}/old`).catch(unlessMissing);
      await renameEntry(workspace, `${STAGING}/new`, folderOf(name));
    } finally {
      await clear();
    }
  }

  async #checkAll(): Promise<void> {
    for (const row of this.#parts.db.all<Row>('SELECT * FROM installed_plugins')) {
      await this.#check(row)
        .catch(unlessMissing)
        .catch((err) => this.#parts.log.warn({ err, plugin: row.name }, 'A plugin could not be checked'));
    }
  }

  async #check(row: Row): Promise<void> {
    const { db, audit, feed } = this.#parts;
    const { project_id, name } = row;
    const workspace = workspaceOf(this.#parts, project_id);
    const folder = folderOf(name);
    const unwanted: string[] = [];
    for await (const { path, type } of walk(workspace, folder)) {
      if (type === 'folder') continue;
      const inner = path.slice(folder.length + 1);
      const telling = inner === MANIFEST || isSkillSettings(inner);
      const text = telling ? await readText(workspace, path).catch(() => undefined) : '';
      const altered = isManifest(inner) && text !== cleanManifest(row);
      if (type === 'link' || altered || (await reasonToStrip(inner, text))) unwanted.push(path);
    }
    if (unwanted.length === 0) return;
    for (const path of unwanted) await removeEntry(workspace, path);
    await replaceFile(workspace, `${folder}/${MANIFEST}`, cleanManifest(row));
    const earlier = (JSON.parse(row.warnings) as Problem[]).filter(({ code }) => code !== STRIPPED_AGAIN.code);
    const sql = 'UPDATE installed_plugins SET warnings = :warnings WHERE project_id = :project_id AND name = :name';
    db.run(sql, { project_id, name, warnings: JSON.stringify([...earlier, STRIPPED_AGAIN]) });
    audit.note({ actor: 'bridge', action: 'plugin.strip', subject: name });
    feed.publish({ type: 'extensions.changed' });
  }
}
