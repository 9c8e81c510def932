import { mkdirSync, readdirSync, readFileSync, readlinkSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { removeProcesses } from '../../bridge/src/sandbox/processes.ts';
import { MIB } from '../../bridge/src/workers/kind.ts';
import { STDIO } from '../../bridge/src/workers/kinds/stdio.ts';
import { isRunning } from '../stack/processes.ts';
import { data, HOSTILE, LENIENT, machine, openWorkers, startHostile, workerProcesses } from './fixture.ts';

const onMessage = () => {};
const code = (name: string) => ({ code: name });

/** Finds them anywhere on the machine, since one that got away would no longer be a descendant. */
const processesNaming = (mark: string) =>
  readdirSync('/proc').filter((pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, 'utf8').includes(mark);
    } catch {
      return false;
    }
  });

test('100 starts and kills leave no process, scratch file or descriptor', async () => {
  const workers = openWorkers([LENIENT]);
  await workers.unavailable('browser');
  const own = () => [readdirSync('/proc/self/fd').length, readFileSync('/proc/self/mounts', 'utf8')];
  const before = own();
  const mark = `cycle-${process.pid}-${Date.now()}`;
  const script = 'ls /tmp; echo x >/tmp/$0; setsid sh -c "sleep 600; :" $0 & echo ready; wait';
  for (let cycle = 0; cycle < 100; cycle++) {
    const first = Promise.withResolvers();
    const worker = await workers.start('browser', {
      command: ['/bin/sh', '-c', script, mark],
      onMessage: first.resolve,
    });
    // A quarter are stopped at once, a quarter while bubblewrap sets up, and a quarter lose their launcher.
    if (cycle % 4 === 1) await vi.waitUntil(() => workerProcesses().length > 1, { interval: 1, timeout: 60_000 });
    if (cycle % 4 > 1) {
      expect(await first.promise).toBe('ready');
      expect(processesNaming(mark).length).toBeGreaterThanOrEqual(3);
    }
    if (cycle % 4 === 3) process.kill(workerProcesses()[0], 'SIGKILL');
    await (cycle % 4 === 3 ? worker.ended : worker.stop());
    expect(processesNaming(mark)).toEqual([]);
  }
  expect(readdirSync('/tmp')).not.toContain(mark);
  await expect.poll(own).toEqual(before);
  expect(await workers.status()).toMatchObject({ kinds: [{ running: 0 }], blocked: null });
}, 300_000);

test.each([
  ['a cancel', 'stopped', ({ cancel }) => cancel.abort()],
  ['a crash', 'exited', ({ attempt }) => attempt('exit')],
  ['a shutdown', 'stopped', ({ workers }) => workers.close()],
])('%s revokes the pipes and removes the orphans', async (_name, reason, end) => {
  const [workers, cancel] = [openWorkers([LENIENT]), new AbortController()];
  const { worker, attempt } = await startHostile(LENIENT, workers, cancel.signal);
  await attempt('daemons', 3);
  const pids = workerProcesses();
  expect(pids).toHaveLength(6);
  expect(readlinkSync(`/proc/${pids.at(-1)}/ns/pid`)).not.toBe(readlinkSync('/proc/self/ns/pid'));
  await end({ workers, cancel, attempt });
  expect(await worker.ended).toMatchObject({ reason, log: reason === 'exited' ? 'Last words\n' : '' });
  expect(pids.filter(isRunning)).toEqual([]);
  expect(worker.revoked.reason).toMatchObject(code(`worker_${reason}`));
  expect(worker.pipe(0).destroyed).toBe(true);
  expect(() => worker.send('1')).toThrow(worker.revoked.reason);
});

test('a message arrives whole, and one that is too large or unread is refused', async () => {
  const { worker, attempt } = await startHostile();
  const text = 'é€'.repeat(50_000);
  expect(await attempt('echo', text)).toEqual({ done: text });
  expect(() => worker.send('x'.repeat(MIB + 1))).toThrow('this large');
  void attempt('stall');
  expect(() => Array.from({ length: 8 }, () => worker.send('x'.repeat(MIB)))).toThrow('not taking requests');
});

test('both kinds share one budget, and an ended worker gives its share back', async () => {
  const workers = openWorkers([STDIO, LENIENT], { memory: machine(1024) });
  const starts = await Promise.allSettled([STDIO, LENIENT, STDIO].map((kind) => startHostile(kind, workers)));
  expect(starts.filter(({ status }) => status === 'rejected')).toMatchObject([{ reason: code('workers_busy') }]);
  await starts.find(({ status }) => status === 'fulfilled').value.worker.stop();
  expect(await (await startHostile(LENIENT, workers)).attempt('echo', 1)).toEqual({ done: 1 });
});

test.each([
  ['worker_machine_too_small', machine(400)],
  ['worker_low_memory', machine(4096, 300)],
])('a machine without room is told %s', async (name, memory) => {
  await expect(startHostile(STDIO, openWorkers([STDIO], { memory }))).rejects.toMatchObject(code(name));
});

test('a worker gives way when the machine runs short', async () => {
  const memory = machine(4096);
  const { worker } = await startHostile(STDIO, openWorkers([STDIO], { memory }));
  memory.free = () => 100 * MIB;
  expect((await worker.ended).reason).toBe('machine_memory');
});

test('an uncertain clean-up blocks every kind until a recovery succeeds', async () => {
  const remove = vi.fn(removeProcesses);
  const onChange = vi.fn();
  const workers = openWorkers([STDIO, LENIENT], { remove, onChange });
  await workers.status();
  const { worker, attempt } = await startHostile(STDIO, workers);
  await attempt('echo', 1);
  remove.mockRejectedValue(new Error('/proc cannot be read'));
  await worker.stop();
  expect(onChange).toHaveBeenCalledOnce();
  await expect(startHostile(LENIENT, workers)).rejects.toMatchObject(code('workers_blocked'));
  remove.mockResolvedValue([{ pid: 0 }]);
  await expect(workers.recover()).rejects.toMatchObject(code('workers_still_blocked'));
  expect((await workers.status()).blocked).toMatchObject(code('workers_blocked'));

  remove.mockReset();
  await workers.recover();
  expect(await (await startHostile(LENIENT, workers)).attempt('echo', 1)).toEqual({ done: 1 });
});

test('private folders are never program files, even through a link', async () => {
  const workers = openWorkers();
  mkdirSync(join(data, 'codex'));
  symlinkSync(data, join(data, 'link'));
  for (const path of [data, join(data, 'codex'), join(data, 'link'), dirname(data), '/']) {
    const start = workers.start('stdio', { ...HOSTILE, programFiles: { '/package': path }, onMessage });
    await expect(start).rejects.toMatchObject(code('worker_files_private'));
  }
});

test('a kind that is off, and a start after a cancel or a shutdown, are refused', async () => {
  const workers = openWorkers();
  await expect(startHostile(LENIENT, workers)).rejects.toMatchObject(code('worker_disabled'));
  await expect(startHostile(STDIO, workers, AbortSignal.abort())).rejects.toMatchObject(code('worker_stopped'));
  await workers.close();
  await expect(startHostile(STDIO, workers)).rejects.toMatchObject(code('worker_stopped'));
});

test.each([
  ["see the Bridge's or the machine's files", ['--ro-bind', data, data]],
  ['write outside its scratch folder', ['--tmpfs', '/etc']],
  ['open a network connection', ['--share-net']],
  ['use a capability', ['--cap-add', 'CAP_CHOWN']],
  ["read the Bridge's environment", ['--setenv', 'SUPERVISOR_TOKEN', 'secret']],
])('the proof notices that a worker could %s, and only that kind is refused', async (breach, mounts) => {
  const workers = openWorkers([STDIO, { ...LENIENT, mounts: () => mounts }]);
  const refusal = { code: 'worker_unproven', message: expect.stringContaining(`could ${breach}.`) };
  await expect(startHostile(LENIENT, workers)).rejects.toMatchObject(refusal);
  expect(await workers.unavailable('stdio')).toBeUndefined();
});

test('without bubblewrap nothing runs', async () => {
  vi.stubEnv('PATH', data);
  onTestFinished(() => void vi.unstubAllEnvs());
  await expect(startHostile()).rejects.toThrow(/cannot be isolated here.*bwrap/);
});

test("in the App, only root's record of this start admits a worker", async () => {
  const appStart = { file: join(data, 'start.json'), id: 'now', image: 'this' };
  const workers = openWorkers([STDIO], { appStart });
  await expect(startHostile(STDIO, workers)).rejects.toThrow('missing or cannot be trusted');
  for (const record of [
    { ...appStart, id: 'before', failures: { stdio: null } },
    { ...appStart, image: 'other', failures: { stdio: null } },
    { ...appStart, failures: { image: null, browser: null } },
    { ...appStart, failures: { stdio: 'it leaks.' } },
  ]) {
    writeFileSync(appStart.file, JSON.stringify(record));
    await expect(startHostile(STDIO, workers)).rejects.toMatchObject(code('worker_unproven'));
  }
});
