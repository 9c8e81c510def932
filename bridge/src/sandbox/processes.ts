// The processes of a worker or of Codex, as /proc shows them. The App has no cgroup of its own to ask.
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

/** Reading `stat` would count as tracing, and AppArmor would log each read. Only as UTF-8 does Node need no buffer. */
const statusOf = (path: string | number) => unlessGone(() => readFileSync(`/proc/${path}/status`, 'utf8')) ?? '';

/** A process chooses its own name, but the kernel escapes a line feed in it. */
export const field = (status: string, name: string) => Number(status.match(`\\n${name}:\\s+(\\d+)`)?.[1] ?? 0);

export const nameOf = (status: string) => status.slice('Name:\t'.length, status.indexOf('\n'));

export const argumentsOf = (pid: number) =>
  unlessGone(() => readFileSync(`/proc/${pid}/cmdline`, 'utf8'))?.split('\0') ?? [];

const laterThreads = (pid: number) =>
  unlessGone(() => readdirSync(`/proc/${pid}/task`))?.filter((id) => id !== String(pid)) ?? [];

/** The status of each thread but the first. */
export const threadsOf = (pid: number) => laterThreads(pid).map((id) => statusOf(`${pid}/task/${id}`));

function readProcess(pid: number): Process[] {
  const status = statusOf(pid);
  if (!status) return [];
  const threads = field(status, 'Threads');
  const dead = /\nState:\s+[ZX]/.test(status) && threads <= 1;
  return [{ pid, parent: field(status, 'PPid'), group: field(status, 'NSpgid'), threads, dead, status }];
}

const allPids = () => new Set(readdirSync('/proc').map(Number).filter(Boolean));
export const allProcesses = () => [...allPids()].flatMap(readProcess);

/** Orphans go to their namespace's first process, so all that a sandbox holds descends from its launcher. */
export class ProcessTree {
  readonly #root: number;
  /** Known to be outside the tree. Each is read once, so that a look costs little on a machine with many. */
  #strangers = new Set<number>();

  constructor(root: number) {
    this.#root = root;
  }

  read() {
    const pids = allPids();
    const strangers = this.#strangers.intersection(pids);
    const others = [...pids.difference(strangers)].filter((pid) => pid !== this.#root);
    const children = Map.groupBy(others.flatMap(readProcess), ({ parent }) => parent);
    const childrenOf = (pid: number) => children.get(pid) ?? [];
    // One whose parent ended during this look is left for the next.
    for (const pid of strangers.add(0)) for (const child of childrenOf(pid)) strangers.add(child.pid);
    this.#strangers = strangers;

    function below(ancestor: number): Process[] {
      const found = new Set(childrenOf(ancestor));
      for (const { pid } of found) for (const child of childrenOf(pid)) found.add(child);
      return [...found];
    }
    return { childrenOf, below, all: () => below(this.#root) };
  }
}

function memoryOf({ pid, status }: Process): number {
  let shown = status;
  // Once its first thread has ended, only the others show a process's memory.
  if (!status.includes('\nRssAnon:')) {
    const [other] = laterThreads(pid);
    if (other) shown = statusOf(`${pid}/task/${other}`);
  }
  return MEMORY_FIELDS.reduce((sum, name) => sum + 1024 * field(shown, name), 0);
}

export function usageOf(processes: Process[]) {
  return {
    tasks: processes.reduce((sum, { threads }) => sum + threads, 0),
    memoryBytes: processes.reduce((sum, each) => sum + memoryOf(each), 0),
  };
}

export function kill(target: number): void {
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
