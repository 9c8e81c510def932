// The figures of docs/code/runaway.md, and what is said when one is passed.
import type { Problem } from '../../contract/common.ts';
import { Refusal } from '../../contract/refusal.ts';
import { freeBytes } from '../../files/disk.ts';
import { type KernelLimits, MACHINE_MEMORY, MEMORY_RESERVE, MIB, megabytes } from '../../sandbox/limits.ts';
import type { SettingsStore } from '../../settings/settings.ts';

const MIN_TASKS = 256;
const MAX_TASKS = 1024;
/** The kernel allows a few more than the watchdog, which can say why it stops a command. */
const SPARE_TASKS = 64;
/** What may be written even inside the disk's reserve, so that Codex can still help to clear it. */
export const DISK_SLACK = 16 * MIB;

export type Breach = 'memory' | 'machine_memory' | 'tasks' | 'file_size';

export class CommandLimits {
  /** For the commands and scripts of all chats together. */
  readonly memoryBytes: number;
  /** Processes and threads of one command. */
  readonly tasks: number;
  readonly #settings: Pick<SettingsStore, 'current'>;
  readonly #workspaces: string;

  constructor(settings: Pick<SettingsStore, 'current'>, workspaces: string, memoryBytes = MACHINE_MEMORY.total() / 4) {
    this.#settings = settings;
    this.#workspaces = workspaces;
    this.memoryBytes = memoryBytes;
    this.tasks = Math.min(Math.max(Math.floor(memoryBytes / MIB), MIN_TASKS), MAX_TASKS);
  }

  get diskReserve(): number {
    return this.#settings.current.min_free_disk_mib * MIB;
  }

  freeDisk(): number {
    return freeBytes(this.#workspaces);
  }

  /** For a command that starts now. None is on allocation: Node reserves half a gigabyte for each worker thread. */
  kernelLimits(): KernelLimits {
    const spare = Math.max(this.freeDisk() - this.diskReserve, DISK_SLACK);
    return { nproc: this.tasks + SPARE_TASKS, fsize: Math.min(this.#quota, spare) };
  }

  problemOf(breach: Breach, kind: 'command' | 'script'): Problem {
    const causes: Record<Breach, string> = {
      memory: `it used too much memory. All commands and scripts together may use ${megabytes(this.memoryBytes)}.`,
      machine_memory: `this machine had less than ${megabytes(MEMORY_RESERVE)} of memory left.`,
      tasks: `it ran more than ${this.tasks} processes and threads at once.`,
      file_size: `a file grew too large. One may hold ${megabytes(this.#quota)}, and must leave ${megabytes(this.diskReserve)} of the disk free.`,
    };
    const others = kind === 'script' ? ' Scripts share one process, so those of every chat ended with it.' : '';
    // Only a command can write a file.
    const code = breach === 'file_size' ? 'command_file_size' : (`${kind}_${breach}` as const);
    return { code, message: `A ${kind} was stopped because ${causes[breach]}${others}` };
  }

  diskRefusal(): Refusal {
    const message = `The turn was stopped because the disk was filling up, and Home Assistant needs ${megabytes(this.diskReserve)} of it free. Delete some files, or ask Codex to.`;
    return new Refusal(507, 'command_disk', message);
  }

  get #quota(): number {
    return this.#settings.current.workspace_quota_mib * MIB;
  }
}
