import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { InstructionSource } from '../chats/turn-context.ts';
import type { Actor } from '../contract/actor.ts';
import type { Instructions, InstructionsEdit, InstructionsRollback } from '../contract/extensions.ts';
import { notFound, Refusal } from '../contract/refusal.ts';
import { readText, unlessMissing } from '../files/confined.ts';
import { replacePrivateFile } from '../files/private.ts';
import { replaceFile } from '../files/write.ts';
import type { Paths } from '../settings/paths.ts';
import { type EditingParts, oneAtATime, requireRevision, revisionOf, storable, workspaceOf } from './editing.ts';

const FILE = 'AGENTS.md';
const SNAPSHOTS_KEPT = 10;

type Parts = EditingParts & { paths: Paths };

/** Edits the AGENTS.md at a project's root or, for the project null, the one in Codex's home. */
export class InstructionFiles {
  readonly #parts: Parts;
  readonly #inTurn = oneAtATime();

  constructor(parts: Parts) {
    this.#parts = parts;
    if (existsSync(join(parts.paths.codexHome, FILE))) this.#shadowGlobal();
  }

  /** Brings the global file to chats the way a project's comes, through the same check. */
  readonly global: InstructionSource = {
    name: 'The text of the instructions for all chats',
    byOwner: true,
    read: (turn) =>
      readText(this.#rootOf(null), FILE).then(
        (text) => text.replaceAll('\r\n', '\n').trim(),
        (error) => {
          if (!(error instanceof Refusal)) throw error;
          const message = `The instructions for all chats were ignored. ${error.message}`;
          if (error.code !== 'not_found') turn.report({ code: 'instructions_ignored', message });
          return '';
        },
      ),
  };

  async read(project: string | null): Promise<Instructions> {
    const text = (await readText(this.#rootOf(project), FILE).catch(unlessMissing)) ?? '';
    const snapshots = this.#parts.db.all<Instructions['snapshots'][number]>(
      `SELECT id, replaced_at, octet_length(text) AS size, substr(text, 1, 200) AS start
       FROM instruction_snapshots WHERE project_id IS :project ORDER BY position DESC`,
      { project },
    );
    return { text, revision: revisionOf(text), snapshots };
  }

  save(project: string | null, edit: InstructionsEdit, actor: Actor): Promise<Instructions> {
    const { audit, feed } = this.#parts;
    const text = storable(edit.text);
    return this.#inTurn(async () => {
      const before = await this.read(project);
      requireRevision(before.text, edit.revision);
      if (text === before.text) return before;
      audit.record({ actor, action: 'instructions.save', subject: project ?? 'global' });
      if (before.text) this.#snapshot(project, before.text);
      if (!project) this.#shadowGlobal();
      await replaceFile(this.#rootOf(project), FILE, text, project ? 0o644 : 0o600);
      feed.publish({ type: 'extensions.changed' });
      return this.read(project);
    });
  }

  /** What it replaces becomes a snapshot too. */
  rollBack(project: string | null, { snapshot_id, revision }: InstructionsRollback, actor: Actor) {
    const sql = 'SELECT text FROM instruction_snapshots WHERE id = :snapshot_id AND project_id IS :project';
    const snapshot = this.#parts.db.get<{ text: string }>(sql, { snapshot_id, project });
    if (!snapshot) throw notFound('earlier version');
    return this.save(project, { text: snapshot.text, revision }, actor);
  }

  /** Codex would give the global file to every thread, the guardian's too. It prefers this one, unless it is empty. */
  #shadowGlobal(): void {
    replacePrivateFile(join(this.#rootOf(null), 'AGENTS.override.md'), "Follow the developer's instructions.\n");
  }

  #rootOf(project: string | null): string {
    return project ? workspaceOf(this.#parts, project) : this.#parts.paths.codexHome;
  }

  #snapshot(project: string | null, text: string): void {
    const { db } = this.#parts;
    const row = { id: randomUUID(), project, now: new Date().toISOString(), text };
    db.run('INSERT INTO instruction_snapshots VALUES (NULL, :id, :project, :now, :text)', row);
    db.run(
      `DELETE FROM instruction_snapshots WHERE position IN (SELECT position FROM instruction_snapshots
       WHERE project_id IS :project ORDER BY position DESC LIMIT -1 OFFSET ${SNAPSHOTS_KEPT})`,
      { project },
    );
  }
}
