import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { existsSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { STDIO } from '../../bridge/src/workers/kinds/stdio.ts';
import { isRunning } from '../stack/processes.ts';
import { data, LENIENT, startHostile, withLimits, workerProcesses } from './fixture.ts';

const refused = (code: string) => ({ refused: code });

test('it sees its program and an empty scratch folder, and writes only there', async () => {
  const token = join(data, 'token');
  writeFileSync(token, 'secret');
  const { attempt } = await startHostile();
  for (const path of [token, import.meta.filename, '/etc/passwd', `/proc/${process.pid}/environ`]) {
    expect(existsSync(path)).toBe(true);
    expect(await attempt('read', path)).toEqual(refused('ENOENT'));
  }
  const { done: root } = await attempt('list', '/');
  expect(['bin', 'dev', 'etc', 'lib', 'lib64', 'package', 'python', 'tmp', 'usr']).toEqual(
    expect.arrayContaining(root),
  );
  expect(await attempt('list', '/dev')).toEqual({ done: ['null', 'random', 'urandom'] });
  expect(await attempt('list', '/tmp')).toEqual({ done: [] });
  for (const folder of ['', '/dev', '/etc', '/usr', '/package', '/python']) {
    expect(await attempt('write', `${folder}/left`)).toEqual(refused('EROFS'));
  }
  expect(await attempt('write', '/tmp/left')).toEqual({ done: 1 });
  expect(await (await startHostile()).attempt('list', '/tmp')).toEqual({ done: [] });
});

test('it inherits no variable and no descriptor', async () => {
  vi.stubEnv('SUPERVISOR_TOKEN', 'secret');
  onTestFinished(() => void vi.unstubAllEnvs());
  const { attempt } = await startHostile();
  const done = { HOME: '/tmp', LANG: 'C.UTF-8', PATH: '/usr/local/bin:/usr/bin', PWD: '/tmp', TMPDIR: '/tmp' };
  expect(await attempt('environment')).toEqual({ done });
  expect(await attempt('inherited')).toEqual({ done: [0, 1, 2] });
});

test.each([
  ['the filter', STDIO, 'EPERM'],
  ['the namespace alone', LENIENT, 'ECONNREFUSED'],
])('%s keeps it from every listener', async (_name, kind, code) => {
  const reached = vi.fn();
  const abstractName = `\0${data}`;
  await using tcp = createServer(reached).listen(0, '127.0.0.1');
  await using unix = createServer(reached).listen(abstractName);
  await using udp = createSocket('udp4', reached).bind(0, '127.0.0.1');
  await Promise.all([tcp, unix, udp].map((each) => once(each, 'listening')));
  const { attempt } = await startHostile(kind);
  await attempt('udp', udp.address().port);
  expect(await attempt('tcp', tcp.address().port)).toEqual(refused(code));
  expect(await attempt('unix', abstractName)).toEqual(refused(code));
  expect(reached).not.toHaveBeenCalled();
});

test('it gets no namespace, mount, process or hidden memory, and cannot lift its limits', async () => {
  const { attempt } = await startHostile();
  for (const flag of ['USER', 'NS', 'NET', 'PID']) {
    expect(await attempt('unshare', `CLONE_NEW${flag}`), flag).toEqual(refused('EPERM'));
  }
  for (const name of ['mount', 'chroot', 'trace', 'fork', 'spawn', 'shared_memory', 'memory_file', 'system_v']) {
    expect(await attempt(name), name).toEqual(refused('EPERM'));
  }
  expect(await attempt('signal', process.pid)).toEqual(refused('ESRCH'));
  expect(await attempt('raise_limit')).toEqual(refused('ValueError'));
  expect(await attempt('fill_scratch')).toEqual(refused('ENOSPC'));
  expect(await attempt('descriptors')).toEqual(refused('EMFILE'));
  expect(await attempt('allocate', 1024)).toEqual(refused('MemoryError'));
  expect(await attempt('threads', 8)).toEqual({ done: null });
});

test('a kind with a sandbox of its own may make a namespace, and still cannot mount', async () => {
  const { attempt } = await startHostile({ ...LENIENT, innerSandbox: true });
  expect(await attempt('unshare', 'CLONE_NEWUSER')).toEqual({ done: null });
  expect(await attempt('unshare', 'CLONE_NEWNS')).toEqual({ done: null });
  expect(await attempt('mount')).toEqual(refused('EPERM'));
});

test.each([
  ['threads', STDIO],
  ['daemons', withLimits(LENIENT, { memoryBytes: 2 ** 30 })],
])('a flood of %s is refused by the kernel, or ends the worker', async (name, kind) => {
  const { worker, attempt } = await startHostile(kind);
  await attempt(name, 2 * kind.limits.tasks);
  // The kernel exempts the machine's root from its limit, and the Bridge's own count then applies.
  const limited = async () => worker.revoked.aborted || !('done' in (await attempt('threads', 2)));
  await expect.poll(limited).toBe(true);
  expect(['tasks', 'stopped']).toContain((await worker.stop()).reason);
  expect(workerProcesses()).toEqual([]);
});

describe('a broken limit ends the worker', () => {
  const small = withLimits(LENIENT, { memoryBytes: 64 * 2 ** 20 });
  const line = `${JSON.stringify('x'.repeat(500_000))}\n`;

  test.each([
    ['memory', 'memory', STDIO, ['hoard', 256]],
    ['memory behind an ended first thread', 'memory', small, ['hoard_unseen', 100]],
    ['memory spread over orphans', 'memory', small, ['daemons', 4, 24]],
    ['one endless line', 'message_size', STDIO, ['flood', 1, 'x'.repeat(4096), 1000]],
    ['large messages', 'output', STDIO, ['flood', 1, line, 200]],
    ['small messages', 'output', STDIO, ['flood', 1, '1\n'.repeat(1000), 100]],
    ['empty lines', 'output', STDIO, ['flood', 1, '\n'.repeat(1000), 100]],
    ['standard error', 'output', STDIO, ['flood', 2, 'x'.repeat(4096), 1000]],
    ['a message that is not JSON', 'bad_message', STDIO, ['flood', 1, 'Hello\n', 1]],
    ['time', 'time', withLimits(STDIO, { lifetimeMs: 500 }), ['stall']],
  ])('%s', async (_name, reason, kind, words) => {
    const { worker, attempt } = await startHostile(kind);
    void attempt(...words);
    const pids = workerProcesses();
    const end = await worker.ended;
    expect(end).toMatchObject({ reason, refusal: { code: `worker_${reason}` } });
    expect(end.log.length).toBeLessThanOrEqual(4096);
    expect(pids.filter(isRunning)).toEqual([]);
  });
});
