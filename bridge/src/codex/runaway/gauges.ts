// Says when memory or the disk is past its limit, and who is most likely to blame.
import { readFileSync } from 'node:fs';
import { isShort, MACHINE_MEMORY, MIB } from '../../sandbox/limits.ts';
import { field } from '../../sandbox/processes.ts';
import type { Job } from './jobs.ts';
import { type CommandLimits, DISK_SLACK } from './limits.ts';

/** Stopping a job below this size would not help a machine that is short for another reason. */
const SMALL_JOB = 32 * MIB;

const MACHINE = {
  ...MACHINE_MEMORY,
  /** Every file in a tmpfs, and all shared memory. */
  shared: () => 1024 * field(readFileSync('/proc/meminfo', 'utf8'), 'Shmem'),
};

/** The App may not ask who wrote what, so those that slept are cleared, unless all did. */
export function suspectsAmong<T extends { busy: boolean }>(candidates: T[]): T[] {
  const busy = candidates.filter((each) => each.busy);
  return busy.length > 0 ? busy : candidates;
}

export class MemoryGauge {
  readonly #limit: number;
  readonly #machine: typeof MACHINE;
  #sharedBefore: number;

  constructor(limit: number, machine = MACHINE) {
    this.#limit = limit;
    this.#machine = machine;
    this.#sharedBefore = machine.shared();
  }

  /** The one job that has to go, if any. */
  check(jobs: Job[]): { job: Job; breach: 'memory' | 'machine_memory' } | undefined {
    const commands = jobs.filter(({ kind }) => kind === 'command');
    const inFiles = this.#heldInFiles(commands);
    const total = jobs.reduce((sum, { memoryBytes }) => sum + memoryBytes, inFiles);
    const suspects = suspectsAmong(commands);
    const sizeOf = (job: Job) => job.memoryBytes + (suspects.includes(job) ? inFiles : 0);
    const [job] = jobs.toSorted((a, b) => sizeOf(b) - sizeOf(a));
    const over = total > this.#limit;
    if (!job || !(over || (sizeOf(job) > SMALL_JOB && isShort(this.#machine)))) return undefined;
    // The kernel takes a moment to free its files, which must not count against the next in size.
    this.#sharedBefore = Number.POSITIVE_INFINITY;
    return { job, breach: over ? 'memory' : 'machine_memory' };
  }

  /** No process shows a memfd or a file in a tmpfs, so they are taken to be what shared memory has grown by. */
  #heldInFiles(commands: Job[]): number {
    const shared = this.#machine.shared();
    this.#sharedBefore = commands.length > 0 ? Math.min(this.#sharedBefore, shared) : shared;
    const mapped = commands.reduce((sum, { sharedBytes }) => sum + sharedBytes, 0);
    return Math.max(shared - this.#sharedBefore - mapped, 0);
  }
}

export class DiskGauge {
  readonly #limits: Pick<CommandLimits, 'freeDisk' | 'diskReserve'>;
  #mostFree: number;

  constructor(limits: Pick<CommandLimits, 'freeDisk' | 'diskReserve'>) {
    this.#limits = limits;
    this.#mostFree = limits.freeDisk();
  }

  /** True once for each fall inside the reserve. A disk that is merely low stops nothing. */
  isFilling(): boolean {
    const free = this.#limits.freeDisk();
    const filling = free < Math.min(this.#limits.diskReserve, this.#mostFree - DISK_SLACK);
    this.#mostFree = filling ? 0 : Math.max(this.#mostFree, free);
    return filling;
  }
}
