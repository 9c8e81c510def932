import { randomUUID } from 'node:crypto';
import type { InstructionsSnapshot } from '../contract/extensions.ts';
import { notFound } from '../contract/refusal.ts';
import type { Database } from '../store/database.ts';

const SNAPSHOTS_KEPT = 10;
export const START_LENGTH = 200;
const OF_FILE = 'FROM instruction_snapshots WHERE project_id IS :project AND path = :path';

/** The earlier versions of an AGENTS.md or a SKILL.md. The project null stands for Codex's home. */
export function snapshotsOf(db: Database, project: string | null, path: string) {
  const file = { project, path };
  return {
    /** Newest first. */
    list: (length = START_LENGTH) =>
      db.all<InstructionsSnapshot>(
        `SELECT id, replaced_at, octet_length(text) AS size, substr(text, 1, :length) AS start
         ${OF_FILE} ORDER BY position DESC`,
        { ...file, length },
      ),

    textOf(id: string): string {
      const snapshot = db.get<{ text: string }>(`SELECT text ${OF_FILE} AND id = :id`, { ...file, id });
      if (!snapshot) throw notFound('earlier version');
      return snapshot.text;
    },

    add(text: string): void {
      const row = { ...file, id: randomUUID(), now: new Date().toISOString(), text };
      db.run('INSERT INTO instruction_snapshots VALUES (NULL, :id, :project, :now, :text, :path)', row);
      db.run(
        `DELETE FROM instruction_snapshots WHERE position IN
         (SELECT position ${OF_FILE} ORDER BY position DESC LIMIT -1 OFFSET ${SNAPSHOTS_KEPT})`,
        file,
      );
    },
  };
}

/** The files of a project that have earlier versions, last changed first. */
export function pathsWithSnapshots(db: Database, project: string): string[] {
  const sql =
    'SELECT path FROM instruction_snapshots WHERE project_id = :project GROUP BY path ORDER BY max(position) DESC';
  return db.all<{ path: string }>(sql, { project }).map(({ path }) => path);
}
