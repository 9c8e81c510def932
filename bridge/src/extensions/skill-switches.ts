import { basename, resolve } from 'node:path';
import type { Database } from '../store/database.ts';

/** Which skills are off in which workspace. A location is relative to the workspace, or absolute for a shared skill. */
export class SkillSwitches {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  /** Whole paths, as Codex reports them. */
  offIn(workspace: string): string[] {
    const sql = 'SELECT location FROM skills_off WHERE folder = :folder ORDER BY location';
    const rows = this.#db.all<{ location: string }>(sql, { folder: basename(workspace) });
    return rows.map(({ location }) => resolve(workspace, location));
  }

  set(workspace: string, location: string, enabled: boolean): void {
    const sql = enabled
      ? 'DELETE FROM skills_off WHERE folder = :folder AND location = :location'
      : 'REPLACE INTO skills_off VALUES (:folder, :location)';
    this.#db.run(sql, { folder: basename(workspace), location });
  }

  forgetBelow(workspace: string, parent: string): void {
    const sql = 'DELETE FROM skills_off WHERE folder = :folder AND instr(location, :start) = 1';
    this.#db.run(sql, { folder: basename(workspace), start: `${parent}/` });
  }
}
