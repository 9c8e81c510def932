import { existsSync } from 'node:fs';
import type { Log } from '../contract/log.ts';
import type { StateFiles } from './state-files.ts';

const LOOK_MS = 1000;

/** The Supervisor lists a folder and then copies each entry. One that has gone meanwhile fails the whole backup. */
export class BackupGuard {
  readonly #files: StateFiles;
  readonly #log: Pick<Log, 'error'>;
  readonly #waiting: (() => unknown)[] = [];

  constructor(files: StateFiles, log: Pick<Log, 'error'>) {
    this.#files = files;
    this.#log = log;
  }

  get isCopying(): boolean {
    return existsSync(this.#files.snapshot);
  }

  /** Runs work that removes files. During a backup it returns at once, and the work follows the backup. */
  async removing(work: () => unknown): Promise<void> {
    if (!this.isCopying) await work();
    else if (this.#waiting.push(work) === 1) this.#lookLater();
  }

  /** Does what has waited, until another backup begins. */
  async catchUp(): Promise<void> {
    while (this.#waiting.length > 0 && !this.isCopying) {
      try {
        await this.#waiting.shift()?.();
      } catch (err) {
        this.#log.error({ err }, 'What waited for a backup could not be removed');
      }
    }
    if (this.#waiting.length > 0) this.#lookLater();
  }

  #lookLater(): void {
    setTimeout(() => this.catchUp(), LOOK_MS).unref();
  }
}
