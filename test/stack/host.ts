// The real Host Access service beside a "host": process 1 of a PID and mount namespace with a throwaway root.
import assert from 'node:assert/strict';
import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { until } from '../../dev/stack/wait.ts';
import { type Announced, HOST_SLUG } from './host-consent.ts';
import { descendants, isRunning } from './processes.ts';
import type { startSupervisor } from './supervisor.ts';

export const HOST_NAME = 'throwaway';
export const HOST_NODE = '/opt/node/bin/node';
const SERVICE = join(import.meta.dirname, '../../codex_host_access_app/service');
const NODE_PREFIX = dirname(dirname(process.execPath));
const PROOF = 'echo $(readlink /proc/1/ns/pid /proc/1/ns/mnt) $(cat /proc/1/root/marker); read go || exit';
/** As in a container, the service itself sees none of the host's files. */
const CONTAIN = [
  'unshare',
  '--mount',
  'sh',
  '-c',
  'mount -t tmpfs none /srv && mount -t tmpfs none /etc && exec "$@"',
  '-',
];

/** All that it has of the real machine, and only to read. */
const programs = () => ['/usr', '/bin', '/sbin', '/lib', '/lib64'].flatMap((path) => ['--ro-bind-try', path, path]);

export class TestHost {
  readonly root = fs.mkdtempSync(join(tmpdir(), 'throwaway-host-'));
  log = '';
  announced!: Announced;
  readonly #supervisor: Awaited<ReturnType<typeof startSupervisor>>;
  readonly #marker = randomBytes(8).toString('hex');
  #child: ChildProcessWithoutNullStreams | undefined;

  constructor(supervisor: Awaited<ReturnType<typeof startSupervisor>>) {
    this.#supervisor = supervisor;
    for (const folder of ['etc', 'srv', 'data', 'opt']) fs.mkdirSync(this.path(folder));
    fs.writeFileSync(this.path('marker'), this.#marker);
    fs.writeFileSync(this.path('opt/package.json'), '{"type": "module"}');
    this.becomeAnotherMachine();
  }

  path = (inHost: string) => join(this.root, inHost);
  has = (inHost: string) => fs.existsSync(this.path(inHost));

  becomeAnotherMachine(): void {
    fs.writeFileSync(this.path('etc/machine-id'), `${randomBytes(16).toString('hex')}\n`);
  }

  /** The command lines of what runs on the host, the service included. */
  processes(): { pid: number; line: string }[] {
    const all = descendants(this.#child?.pid ?? -1).filter(({ pid }) => isRunning(pid));
    return all.map(({ pid, argv }) => ({ pid, line: argv.join(' ').trim() }));
  }

  /** With `isProtected`, process 1 shares the service's mounts, as it does in a container of its own. */
  async start({ isProtected = false } = {}): Promise<void> {
    await this.kill();
    const { url, token } = this.#supervisor.forHostAccess;
    const port = String(this.announced?.port ?? 0);
    const service = [HOST_NODE, '/opt/service/main.ts', '--host', '127.0.0.1', '--port', port, '--supervisor', url];
    const child = spawn('bwrap', [
      ...['--unshare-user', '--unshare-pid', '--unshare-uts', '--unshare-ipc', '--die-with-parent'],
      ...['--uid', '0', '--gid', '0', '--cap-add', 'ALL', '--hostname', HOST_NAME],
      ...['--bind', this.root, '/', ...programs(), '--proc', '/proc', '--dev', '/dev'],
      ...['--ro-bind', NODE_PREFIX, '/opt/node', '--ro-bind', SERVICE, '/opt/service'],
      ...['--clearenv', '--setenv', 'PATH', '/usr/bin:/bin', '--setenv', 'SUPERVISOR_TOKEN', token],
      ...['sh', '-c', `${PROOF}; exec "$@"`, '-', ...(isProtected ? [] : CONTAIN), ...service],
    ]);
    this.#child = child;
    this.log = '';
    for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (this.log += text));
    const logged = (text: string) =>
      until(`the host to log ${JSON.stringify(text)}`, () => {
        assert.equal(child.exitCode, null, this.log);
        return this.log.includes(text);
      });

    // The service starts only once its process 1 is known not to be this machine's.
    await logged('\n');
    const [pids = '', mounts = '', marker] = this.log.trim().split(' ');
    assert.equal(marker, this.#marker, this.log);
    assert(pids.startsWith('pid:') && pids !== fs.readlinkSync('/proc/self/ns/pid'));
    assert(mounts.startsWith('mnt:') && mounts !== fs.readlinkSync('/proc/self/ns/mnt'));
    child.stdin.end('\n');

    await logged('Announced');
    this.announced = this.#supervisor.messages.get(HOST_SLUG)?.config as Announced;
  }

  /** Ends the namespace, and so everything in it. */
  async kill(): Promise<void> {
    const child = this.#child;
    if (child?.exitCode === null && child.kill('SIGKILL')) await once(child, 'close');
    this.#child = undefined;
  }

  async stop(): Promise<void> {
    await this.kill();
    fs.rmSync(this.root, { recursive: true, force: true });
  }
}
