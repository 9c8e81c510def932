import { expect, test } from 'vitest';
import { bridgeForFile } from '../stack/fixture.ts';
import { descendants, isRunning } from '../stack/processes.ts';

const { bridge } = await bridgeForFile({ signIn: false, args: ['--enable-mcp', '--enable-stdio-mcp'] });
const workerPids = () => descendants(bridge.pid).flatMap(({ pid, argv }) => (argv.includes('/package') ? [pid] : []));

test('outside the App the proof passes without a label, and no worker starts by itself', async () => {
  const status = { kinds: [{ name: 'stdio', problem: null, running: 0 }], label_checked: false, blocked: null };
  expect(await bridge.get('/v1/workers')).toEqual(status);
  expect(await bridge.post('/v1/workers/recover')).toEqual(status);
  expect(workerPids()).toEqual([]);
});

test('a worker does not outlive a killed Bridge', async () => {
  const [{ revision }] = (await bridge.get('/v1/mcp/packages')).items;
  const { id } = await bridge.post('/v1/mcp/package-servers', { name: 'Time', revision });
  await bridge.patch(`/v1/mcp/servers/${id}`, { paused: false });
  const pids = workerPids();
  expect(pids).toHaveLength(3);
  // Stopped, it cannot end by noticing that its pipes have closed.
  process.kill(pids[2], 'SIGSTOP');
  process.kill(bridge.pid, 'SIGKILL');
  await expect.poll(() => pids.filter(isRunning)).toEqual([]);
});
