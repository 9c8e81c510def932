// What holds both a worker and a command, where there is no control group to do it.
import { freemem, totalmem } from 'node:os';

export const MIB = 1024 * 1024;
/** The time between two looks at what runs. */
export const WATCH_MS = 250;
/** With less than this free, the machine is short of memory. */
export const MEMORY_RESERVE = 128 * MIB;

export interface Memory {
  total(): number;
  free(): number;
}

export const MACHINE_MEMORY: Memory = {
  total: () => Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY),
  free: freemem,
};

export const isShort = (memory = MACHINE_MEMORY) => memory.free() < MEMORY_RESERVE;

export const megabytes = (bytes: number) => `${Math.round(bytes / MIB)} MB`;

/** By the names of prlimit's options. Set inside a user namespace, `nproc` counts the tasks of that one alone. */
export type KernelLimits = Partial<Record<'nproc' | 'nofile' | 'fsize' | 'data', number>>;

/** Goes before a command, which can then neither raise these limits nor dump core. */
export function underLimits(limits: KernelLimits = {}): string[] {
  const options = Object.entries(limits).map(([name, value]) => `--${name}=${value}`);
  return ['/usr/bin/prlimit', ...options, '--core=0', '--'];
}

/** Goes before a command. When memory runs out, the kernel ends it and its children before Home Assistant. */
export const FIRST_TO_GO = ['/usr/bin/choom', '-n', '1000', '--'] as const;
