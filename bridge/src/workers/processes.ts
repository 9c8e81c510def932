// A worker's processes as /proc shows them. The App has no cgroup of its own to ask.
import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as pause } from 'node:timers/promises';

const CLEAN_UP_MS = 10_000;
const CLEAN_UP_POLL_MS = 10;

export interface Process {
  pid: number;
  parent: number;
  group: number;
  threads: number;
  /** Tells it from a later process with the same number. */
  startedAt: string;
  dead: boolean;
}

function procFile(pid: number, name: string): string {
  try {
    return readFileSync(`/proc/${pid}/${name}`, 'latin1');
  } catch (error) {
    // It has gone, or is another user's and hidden. Any other failure must not pass for that.
    if (['ENOENT', 'ESRCH', 'EPERM'].includes((error as NodeJS.ErrnoException).code ?? '')) return '';
    throw error;
  }
}

function readProcess(pid: number): Process[] {
  const stat = procFile(pid, 'stat');
  if (!stat) return [];
  // A process chooses its own name, brackets and spaces included.
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  const threads = Number(fields[17]);
  const dead = 'ZX'.includes(fields[0] ?? '') && threads <= 1;
  return [{ pid, parent: Number(fields[1]), group: Number(fields[2]), threads, startedAt: fields[19] ?? '', dead }];
}

const allProcesses = () =>
  readdirSync('/proc').flatMap((name) => (/^\d+$/.test(name) ? readProcess(Number(name)) : []));

/** Orphans go to the namespace's first process, so all of a worker descends from its launcher. */
function descendants(launcher: number): Process[] {
  const children = Map.groupBy(allProcesses(), ({ parent }) => parent);
  const found = new Set(children.get(launcher));
  for (const { pid } of found) for (const child of children.get(pid) ?? []) found.add(child);
  return [...found];
}

/** Leaves out program files, which the kernel can drop and read again. */
function memoryOf({ pid, threads }: Process): number {
  const sizes = (status: string) => [...status.matchAll(/^(?:RssAnon|RssShmem|VmSwap|VmPTE):\s*(\d+) kB/gm)];
  let found = sizes(procFile(pid, 'status'));
  // Once its first thread has ended, only the others show a process's memory.
  if (found.length === 0 && threads > 1) found = sizes(procFile(pid, `task/${lastThread(pid)}/status`));
  return found.reduce((sum, [, kilobytes]) => sum + 1024 * Number(kilobytes), 0);
}

function lastThread(pid: number): string | undefined {
  try {
    return readdirSync(`/proc/${pid}/task`).findLast((id) => id !== String(pid));
  } catch {
    return undefined;
  }
}

export function usageOf(launcher: number) {
  const processes = descendants(launcher);
  return {
    tasks: processes.reduce((sum, { threads }) => sum + threads, 0),
    memoryBytes: processes.reduce((sum, each) => sum + memoryOf(each), 0),
  };
}

function kill(target: number): void {
  try {
    process.kill(target, 'SIGKILL');
  } catch {
    // Whether it has gone is checked in /proc.
  }
}

const isAlive = ({ pid, startedAt }: Process) =>
  readProcess(pid).some((now) => now.startedAt === startedAt && !now.dead);

/** Kills them, waits for a bounded time, and gives those that are still there. */
export async function removeProcesses(processes: Process[], patienceMs = CLEAN_UP_MS): Promise<Process[]> {
  const deadline = performance.now() + patienceMs;
  let left = processes.filter(isAlive);
  for (const { pid } of left) kill(pid);
  while (left.length > 0 && performance.now() < deadline) {
    await pause(CLEAN_UP_POLL_MS);
    left = left.filter(isAlive);
  }
  return left;
}

/**
 * The launcher's group holds the namespace's first process. The kernel lets that one die only after all the others,
 * and the scratch goes with the last of them.
 */
export function killGroup(launcher: number): Process[] {
  kill(-launcher);
  return allProcesses().filter(({ group }) => group === launcher);
}
