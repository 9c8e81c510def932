import { readdirSync, readFileSync } from 'node:fs';
import { basename } from 'node:path';

function readProc(pid: number, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch {
    return ''; // It ended meanwhile.
  }
}

const statusField = (pid: number, name: string) => readProc(pid, 'status').match(`(?:^|\\n)${name}:\\s+(\\S+)`)?.[1];

/** A zombie counts as ended: in a container, nothing may ever reap it. */
export const isRunning = (pid: number) => (statusField(pid, 'State') ?? 'Z') !== 'Z';

/** Every process below `ancestor`, parents first. */
export function descendants(ancestor: number): { pid: number; argv: string[] }[] {
  const pids = readdirSync('/proc').map(Number).filter(Boolean);
  const children = Map.groupBy(pids, (pid) => Number(statusField(pid, 'PPid')));
  const below = (parent: number): number[] => (children.get(parent) ?? []).flatMap((pid) => [pid, ...below(pid)]);
  return below(ancestor).map((pid) => ({ pid, argv: readProc(pid, 'cmdline').split('\0') }));
}

/** The process below `ancestor` that runs this program with this argument. */
export function findProcess(ancestor: number, program: string, argument: string): number | undefined {
  return descendants(ancestor).find(({ argv }) => basename(argv[0] ?? '') === program && argv.includes(argument))?.pid;
}
