// What the kernel has counted for a process, or for it and everything below it.
import { execFileSync } from 'node:child_process';
import { readFileSync, statfsSync, writeFileSync } from 'node:fs';
import { descendants } from '../stack/processes.ts';
import { sum } from './samples.ts';

const TMPFS = 0x01021994;

function counter(pid: number, file: string, name: string): number {
  return Number(new RegExp(`^${name}:\\s+(\\d+)`, 'm').exec(readFileSync(`/proc/${pid}/${file}`, 'utf8'))?.[1] ?? 0);
}

export const residentMiB = (pid: number) => counter(pid, 'status', 'VmRSS') / 1024;

/** The most that was resident since `forgetPeak`. */
export const peakMiB = (pid: number) => counter(pid, 'status', 'VmHWM') / 1024;
export const forgetPeak = (pid: number) => writeFileSync(`/proc/${pid}/clear_refs`, '5');

/** Counts a page each time that it turns dirty. A child's count passes to its parent when it ends. */
export const writtenMB = (pid: number) => counter(pid, 'io', 'write_bytes') / 1e6;

/** Reads again if a process ends meanwhile, since its share would be lost or counted twice. */
export function overTree(root: number, read: (pid: number) => number): number {
  try {
    return sum([root, ...descendants(root).map(({ pid }) => pid)].map(read));
  } catch (error) {
    read(root);
    if (!['ENOENT', 'ESRCH'].includes((error as NodeJS.ErrnoException).code ?? '')) throw error;
    return overTree(root, read);
  }
}

/** Call this before counting writes: one to a page that is still dirty would go uncounted. */
export function writeBack(dir: string): void {
  if (statfsSync(dir).type === TMPFS) throw new Error('The kernel counts no writes to a tmpfs. Set TMPDIR to a disk.');
  execFileSync('find', [dir, '-type', 'f', '-exec', 'sync', '{}', '+']);
}
