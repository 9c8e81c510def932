import { mkdirSync, rmdirSync } from 'node:fs';
import { join } from 'node:path';
import { hasSandbox } from '../sandbox/orphans.ts';
import type { BackupGuard } from '../store/backup-guard.ts';

/** The sandbox mounts these read-only. It may write to `.git`, so that needs no placeholder. */
const NAMES = ['.agents', '.aws', '.codex'];

function tryEach(workspace: string, change: (path: string) => void): void {
  for (const name of NAMES) {
    try {
      change(join(workspace, name));
    } catch {
      // Something real has that name, or the sandbox will report what is wrong with the workspace.
    }
  }
}

/**
 * Codex makes each missing folder for a command and removes it afterwards, which fails a backup that has just listed
 * it. It leaves alone those that were there already, so the Bridge makes them, and removes them when that is harmless.
 */
export class Placeholders {
  readonly #backups: BackupGuard;
  readonly #users = new Map<string, number>();

  constructor(backups: BackupGuard) {
    this.#backups = backups;
  }

  /** Returns the release. */
  hold(workspace: string): () => void {
    this.#users.set(workspace, (this.#users.get(workspace) ?? 0) + 1);
    tryEach(workspace, mkdirSync);
    return () => {
      const left = (this.#users.get(workspace) ?? 1) - 1;
      if (left > 0) this.#users.set(workspace, left);
      else this.#users.delete(workspace);
      // An empty folder that stays does no harm, and goes after a later turn.
      this.#backups.removing(() => this.#remove(workspace)).catch(() => {});
    };
  }

  #remove(workspace: string): void {
    // Removing a folder lifts the mounts on it, so a sandbox that lingers could then write there.
    if (!this.#users.has(workspace) && !hasSandbox([workspace])) tryEach(workspace, rmdirSync);
  }
}
