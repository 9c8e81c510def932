// Starts a program inside the boundary. There is no other way to start a worker.
import { type ChildProcess, spawn } from 'node:child_process';
import { lstatSync, readlinkSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import type { Writable } from 'node:stream';
import { Refusal } from '../contract/refusal.ts';
import { FIRST_TO_GO, underLimits } from '../sandbox/limits.ts';
import { APP } from '../settings/paths.ts';
import type { Launch, WorkerKind } from './kind.ts';
import { workerFilter } from './seccomp.ts';

/** Where workers run. */
export interface Site {
  inApp: boolean;
  /** No worker may be given anything inside or around these. */
  privateFolders: string[];
  /** Whom root's proof runs as, so that it tries what the Bridge will do. */
  user?: number;
}

const ENVIRONMENT = { PATH: '/usr/local/bin:/usr/bin', HOME: '/tmp', TMPDIR: '/tmp', LANG: 'C.UTF-8' };
const NOBODY = '65534';

export const environmentOf = (kind: WorkerKind) => ({ ...ENVIRONMENT, ...kind.environment });
export const launcherOf = ({ name }: WorkerKind) => join(APP.launchers, `bwrap-${name}`);

function systemFiles(): string[] {
  const besideUsr = ['/bin', '/lib', '/lib64'].flatMap((path) => {
    const stats = lstatSync(path, { throwIfNoEntry: false });
    if (!stats) return [];
    return stats.isSymbolicLink() ? ['--symlink', readlinkSync(path), path] : ['--ro-bind', path, path];
  });
  const devices = ['/dev/null', '/dev/urandom', '/dev/random'].flatMap((path) => ['--dev-bind', path, path]);
  return [
    '--ro-bind',
    '/usr',
    '/usr',
    ...besideUsr,
    '--ro-bind-try',
    '/etc/ld.so.cache',
    '/etc/ld.so.cache',
    ...devices,
  ];
}

function programFiles({ privateFolders }: Site, files: Record<string, string>): string[] {
  const holds = (outer: string, inner: string) => join(inner, '/').startsWith(join(outer, '/'));
  return Object.entries(files).flatMap(([inside, outside]) => {
    const source = realpathSync(outside);
    if (privateFolders.some((folder) => holds(folder, source) || holds(source, folder))) {
      const advice = "Keep programs apart from the Bridge's data and workspaces.";
      throw new Refusal(500, 'worker_files_private', `${source} cannot be shown to an isolated program. ${advice}`);
    }
    return ['--ro-bind', source, inside];
  });
}

function confinement(site: Site, kind: WorkerKind, launch: Launch): string[] {
  return [
    ...['--unshare-all', '--unshare-user', '--uid', NOBODY, '--gid', NOBODY, '--hostname', 'worker'],
    ...['--cap-drop', 'ALL', '--die-with-parent', '--clearenv'],
    ...Object.entries(environmentOf(kind)).flatMap((variable) => ['--setenv', ...variable]),
    ...systemFiles(),
    ...['--size', String(kind.limits.scratchBytes), '--tmpfs', '/tmp', '--chdir', '/tmp'],
    ...(kind.mounts?.(site.inApp) ?? []),
    ...programFiles(site, launch.programFiles ?? {}),
    ...['--remount-ro', '/'],
  ];
}

/** Set inside the user namespace, where the count of tasks is the worker's alone. */
function kernelLimits({ limits }: WorkerKind): string[] {
  const { tasks, descriptors, scratchBytes, allocationBytes } = limits;
  const data = allocationBytes && { data: allocationBytes };
  return underLimits({ nproc: tasks, nofile: descriptors, fsize: scratchBytes, ...data });
}

/** Node and bubblewrap both pass on descriptors that the Bridge itself inherited. 436 is close_range. */
function closingFrom(descriptor: number): string[] {
  return ['/usr/bin/perl', '-e', `syscall(436, ${descriptor}, 0xffffffff, 0) or exec { $ARGV[0] } @ARGV; die $!`];
}

export function spawnConfined(site: Site, kind: WorkerKind, launch: Launch): ChildProcess {
  const filterPipe = 3 + kind.extraPipes;
  const command = [
    ...[site.inApp ? launcherOf(kind) : 'bwrap', ...confinement(site, kind, launch)],
    ...['--seccomp', String(filterPipe), '--', ...closingFrom(filterPipe), ...kernelLimits(kind), ...launch.command],
  ];
  const [choom, ...raised] = FIRST_TO_GO;
  const child = spawn(choom, [...raised, ...command], {
    cwd: '/',
    // Serves only to find bubblewrap outside the App.
    env: { PATH: process.env.PATH },
    stdio: Array(filterPipe + 1).fill('pipe'),
    // A session without a terminal, and a process group that the namespace's first process never leaves.
    detached: true,
    uid: site.user,
    gid: site.user,
  });
  // A start that fails closes them, and is reported by the process's end.
  for (const pipe of child.stdio ?? []) pipe?.on('error', () => {});
  (child.stdio?.[filterPipe] as Writable | undefined)?.end(workerFilter(kind));
  return child;
}
