// A worker's processes as /proc shows them. The App has no cgroup of its own to ask.
import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as pause } from 'node:timers/promises';

const CLEAN_UP_MS = 10_000;
const CLEAN_UP_POLL_MS = 10;
/** Leaves out program files, which the kernel can drop and read again. */
const MEMORY_FIELDS = ['RssAnon', 'RssShmem', 'VmSwap', 'VmPTE'];

export interface Process {
  pid: number;
  parent: number;
  group: number;
  threads: number;
  dead: boolean;
  status: string;
}

/** A process that has gone, or is another user's and hidden, gives nothing. Any other failure must not pass for that. */
function unlessGone<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (['ENOENT', 'ESRCH', 'EPERM'].includes((error as NodeJS.ErrnoException).code ?? '')) return undefined;
    throw error;
  }
}

/** Reading `stat` instead would count as tracing, and AppArmor would log each read. */
const statusOf = (path: string | number) => unlessGone(() => readFileSync(`/proc/${path}/status`, 'latin1')) ?? '';

/** A process chooses its own name, but the kernel escapes a line feed in it. */
const field = (status: string, name: string) => Number(status.match(`\\n${name}:\\s+(\\d+)`)?.[1] ?? 0);

function readProcess(pid: number): Process[] {
  const status = statusOf(pid);
  if (!status) return [];
  const threads = field(status, 'Threads');
  const dead = /\nState:\s+[ZX]/.test(status) && threads <= 1;
  return [{ pid, parent: field(status, 'PPid'), group: field(status, 'NSpgid'), threads, dead, status }];
}

const allProcesses = () => readdirSync('/proc').map(Number).filter(Boolean).flatMap(readProcess);

/** Orphans go to the namespace's first process, so all of a worker descends from its launcher. */
function descendants(launcher: number): Process[] {
  const children = Map.groupBy(allProcesses(), ({ parent }) => parent);
  const found = new Set(children.get(launcher));
  for (const { pid } of found) for (const child of children.get(pid) ?? []) found.add(child);
  return [...found];
}

function memoryOf({ pid, status }: Process): number {
  let shown = status;
  // Once its first thread has ended, only the others show a process's memory.
  if (!status.includes('\nRssAnon:')) {
    const other = unlessGone(() => readdirSync(`/proc/${pid}/task`))?.find((id) => id !== String(pid));
    if (other) shown = statusOf(`${pid}/task/${other}`);
  }
  return MEMORY_FIELDS.reduce((sum, name) => sum + 1024 * field(shown, name), 0);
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

/** The group tells it from a later process with the same number. */
const isAlive = ({ pid, group }: Process) => readProcess(pid).some((now) => now.group === group && !now.dead);

/**
 * The launcher's group holds the namespace's first process. The kernel lets that one die only after all the others,
 * and the scratch goes with the last of them.
 */
export function killGroup(launcher: number): Process[] {
  kill(-launcher);
  return allProcesses().filter(({ group }) => group === launcher);
}

/** Kills them again, waits for a bounded time, and gives those that are still there. */
export async function removeProcesses(processes: Process[]): Promise<Process[]> {
  const deadline = performance.now() + CLEAN_UP_MS;
  let left = processes.filter(isAlive);
  // Not the launcher, whose number could by now lead another group.
  for (const { pid, group } of left) if (pid !== group) kill(pid);
  while (left.length > 0 && performance.now() < deadline) {
    await pause(CLEAN_UP_POLL_MS);
    left = left.filter(isAlive);
  }
  return left;
}
