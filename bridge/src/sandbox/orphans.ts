import { allProcesses, argumentsOf, kill, nameOf, ProcessTree } from './processes.ts';

/**
 * Ends the sandboxes on these folders that an earlier Codex left. Bubblewrap dies with its parent only once it is set
 * up, so one that was starting when Codex was killed waits for ever.
 */
export function killOrphanedSandboxes(folders: string[]): void {
  const processes = allProcesses();
  const isOurs = (argument: string) => folders.some((folder) => `${argument}/`.startsWith(`${folder}/`));
  const kept = new Set(
    new ProcessTree(process.pid)
      .read()
      .all()
      .map(({ pid }) => pid),
  );
  for (const { pid, status } of processes) {
    if (nameOf(status) === 'bwrap' && !kept.has(pid) && argumentsOf(pid).some(isOurs)) kill(pid);
  }
}
