import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { InstructionSource } from '../chats/turn/turn-context.ts';
import type { Actor } from '../contract/actor.ts';
import type { Instructions, InstructionsEdit, InstructionsRollback } from '../contract/extensions.ts';
import { Refusal } from '../contract/refusal.ts';
import { readText, unlessMissing } from '../files/confined.ts';
import { replacePrivateFile } from '../files/private.ts';
import { replaceFile } from '../files/write.ts';
import type { Paths } from '../settings/paths.ts';
import { type EditingParts, oneAtATime, requireRevision, revisionOf, storable, workspaceOf } from './editing.ts';
import { snapshotsOf } from './snapshots.ts';

const FILE = 'AGENTS.md';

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
    return { text, revision: revisionOf(text), snapshots: this.#snapshotsOf(project).list() };
  }

  save(project: string | null, edit: InstructionsEdit, actor: Actor): Promise<Instructions> {
    const { audit, feed } = this.#parts;
    const text = storable(edit.text);
    return this.#inTurn(async () => {
      const before = await this.read(project);
      requireRevision(before.text, edit.revision);
      if (text === before.text) return before;
      audit.record({ actor, action: 'instructions.save', subject: project ?? 'global' });
      if (before.text) this.#snapshotsOf(project).add(before.text);
      if (!project) this.#shadowGlobal();
      await replaceFile(this.#rootOf(project), FILE, text, project ? 0o644 : 0o600);
      feed.publish({ type: 'extensions.changed' });
      return this.read(project);
    });
  }

  /** What it replaces becomes a snapshot too. */
  rollBack(project: string | null, { snapshot_id, revision }: InstructionsRollback, actor: Actor) {
    return this.save(project, { text: this.#snapshotsOf(project).textOf(snapshot_id), revision }, actor);
  }

  /** Codex would give the global file to every thread, the guardian's too. It prefers this one, unless it is empty. */
  #shadowGlobal(): void {
    replacePrivateFile(join(this.#rootOf(null), 'AGENTS.override.md'), "Follow the developer's instructions.\n");
  }

  #rootOf(project: string | null): string {
    return project ? workspaceOf(this.#parts, project) : this.#parts.paths.codexHome;
  }

  #snapshotsOf(project: string | null) {
    return snapshotsOf(this.#parts.db, project, FILE);
  }
}
