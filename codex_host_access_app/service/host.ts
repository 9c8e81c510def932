// The way into the host: the namespaces and the root of process 1.
import { spawn } from 'node:child_process';
import { hash } from 'node:crypto';
import { once } from 'node:events';
import { readlinkSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Answer, Outcome } from './wire.ts';

const MAX_OUTPUT_BYTES = 64 * 1024;
const GRACE_MS = 2000;
const PROBE_SECONDS = 10;
const NAMESPACES = { mnt: '--mount', uts: '--uts', ipc: '--ipc', net: '--net' };
/** Nothing of this process's own environment, which holds the Supervisor's token. */
const ENVIRONMENT = { PATH: '/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin', HOME: '/root' };

/** With Protection mode on, process 1 is in this container, and none differs. */
function foreignNamespaces(): string[] {
  return Object.entries(NAMESPACES)
    .filter(([name]) => readlinkSync(`/proc/1/ns/${name}`) !== readlinkSync(`/proc/self/ns/${name}`))
    .map(([, option]) => option);
}

/** Says whether the group still has a member. */
function signalGroup(group: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(-group, signal);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== 'ESRCH';
  }
}

/** Says whether the group is gone. */
async function endGroup(group: number): Promise<boolean> {
  for (const signal of ['SIGTERM', 'SIGKILL'] as const) {
    if (!signalGroup(group, signal)) return true;
    for (const until = performance.now() + GRACE_MS; performance.now() < until; await sleep(25)) {
      if (!signalGroup(group, 0)) return true;
    }
  }
  return false;
}

/** Runs it as root on the host, in a process group of its own. However it ends, the whole group is ended. */
export async function runOnHost(command: string, seconds: number, stop: AbortSignal): Promise<Outcome> {
  stop.throwIfAborted();
  const enter = ['--target', '1', ...foreignNamespaces(), '--root', '--wd=/proc/1/root'];
  const child = spawn('nsenter', [...enter, '--', '/bin/sh', '-c', '--', command], {
    detached: true,
    env: ENVIRONMENT,
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const closed = new Promise<true>((resolve) => child.on('close', () => resolve(true)));
  await once(child, 'spawn');

  const kept: Buffer[] = [];
  let bytes = 0;
  for (const stream of [child.stdout, child.stderr]) {
    stream.on('data', (chunk: Buffer) => {
      if (bytes < MAX_OUTPUT_BYTES) kept.push(chunk.subarray(0, MAX_OUTPUT_BYTES - bytes));
      bytes += chunk.length;
    });
  }

  const { promise, resolve } = Promise.withResolvers<Outcome['ending']>();
  const limit = setTimeout(resolve, seconds * 1000, 'time_limit');
  child.on('exit', () => resolve('exited'));
  stop.addEventListener('abort', () => resolve('stopped'));
  const ending = await promise;
  clearTimeout(limit);

  // Whatever still holds the output open has left the group.
  const confirmed = (await endGroup(child.pid as number)) && (await Promise.race([closed, sleep(GRACE_MS, false)]));
  child.stdout.destroy();
  child.stderr.destroy();
  const omitted_bytes = Math.max(0, bytes - MAX_OUTPUT_BYTES);
  return { ending, exit_code: child.exitCode, output: String(Buffer.concat(kept)), omitted_bytes, confirmed };
}

/** Asks the host which machine it is, which also proves that it can be entered. */
export async function identify(): Promise<Answer> {
  if (!foreignNamespaces().includes(NAMESPACES.mnt)) return { refused: 'protected' };
  const { output } = await runOnHost('cat /etc/machine-id; uname -n', PROBE_SECONDS, new AbortController().signal);
  const [, id, name] = /^([\da-f]{32})\s*(.+)\n$/.exec(output) ?? [];
  if (id && name) return { machine: { id: hash('sha256', `codex-host-access ${id}`), name } };
  console.log(`The host did not say which machine it is: ${output}`);
  return { refused: 'unidentified' };
}
