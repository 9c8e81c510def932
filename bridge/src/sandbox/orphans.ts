import { basename } from 'node:path';
import { allProcesses, argumentsOf, kill, ProcessTree } from './processes.ts';

/** A sandbox's first process, before and after it is set up. All the others end with it. */
const SANDBOX_PROGRAMS = ['bwrap', 'codex-linux-sandbox'];

function isSandboxOn(folders: string[], pid: number): boolean {
  // A folder is an argument of its own, or a string in the permission profile.
  const isOurs = (argument: string) =>
    folders.some((folder) => ['/', '"'].some((end) => `"${argument}"`.includes(`"${folder}${end}`)));
  const [program = '', ...rest] = argumentsOf(pid);
  return SANDBOX_PROGRAMS.includes(basename(program)) && rest.some(isOurs);
}

export const hasSandbox = (folders: string[]) => allProcesses().some(({ pid }) => isSandboxOn(folders, pid));

/**
 * Ends the sandboxes on these folders that have lost their launcher. Bubblewrap dies with its parent only once it is
 * set up, so one that was killed while starting either waits for ever or runs its command out of Codex's reach.
 */
export function killOrphanedSandboxes(folders: string[]): void {
  const processes = allProcesses();
  const kept = new Set(
    new ProcessTree(process.pid)
      .read()
      .all()
      .map(({ pid }) => pid),
  );
  for (const { pid } of processes) if (!kept.has(pid) && isSandboxOn(folders, pid)) kill(pid);
}
