import { closeSync, existsSync, fsyncSync, openSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const MARKER_TEXT = 'Backups leave this file out. Without it, the Bridge knows that it was restored.\n';
const markerOf = (version: string) => `${MARKER_TEXT}Last opened by ${version}.\n`;

/** The places in the data folder that a backup concerns. */
export class StateFiles {
  readonly database: string;
  readonly spool: string;
  readonly signIn: string;
  readonly rollouts: string;
  readonly snapshot: string;
  readonly #data: string;
  readonly #marker: string;

  constructor(data: string) {
    this.#data = data;
    this.#marker = join(data, 'not-from-backup');
    this.database = join(data, 'bridge.sqlite');
    this.spool = join(data, 'spool');
    this.signIn = join(data, 'codex/auth.json');
    this.rollouts = join(data, 'codex/sessions');
    this.snapshot = join(data, 'backup.sqlite');
  }

  get marked(): boolean {
    return existsSync(this.#marker);
  }

  get isNew(): boolean {
    return !existsSync(this.database) && !existsSync(this.snapshot);
  }

  /** False after a restore, and once another version has run here. */
  wasLastOpenedBy(version: string): boolean {
    return this.marked && readFileSync(this.#marker, 'utf8') === markerOf(version);
  }

  /** Call after `mark`, and before this version's Codex touches data of another. */
  recordOpenedBy(version: string): void {
    if (!this.wasLastOpenedBy(version)) writeFileSync(this.#marker, markerOf(version), { flush: true });
  }

  /** Synced, because a marker lost in a power cut would look like a restore. */
  mark(): void {
    if (this.marked) return;
    writeFileSync(this.#marker, MARKER_TEXT, { mode: 0o600, flush: true });
    const folder = openSync(this.#data, 'r');
    fsyncSync(folder);
    closeSync(folder);
  }
}
