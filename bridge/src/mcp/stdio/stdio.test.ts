// Real workers under a clock that the test moves.
import { chmodSync, existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, onTestFinished, test, vi } from 'vitest';
import { buildSamplePackages, packageProcesses } from '../../../../test/stack/mcp-packages.ts';
import { Feed } from '../../events/feed.ts';
import { STDIO } from '../../workers/kinds/stdio.ts';
import { Workers } from '../../workers/workers.ts';
import { Registry } from '../registry.ts';
import { Relay } from '../relay.ts';
import { Packages } from './packages.ts';
import { connectToPackage } from './transport.ts';

const dir = mkdtempSync(join(tmpdir(), 'stdio-'));
afterAll(() => rmSync(dir, { recursive: true }));
const folder = buildSamplePackages(dir, ['1']);
const packages = new Packages(folder, false);
const [{ revision }] = packages.list();
const workers = new Workers({ site: { inApp: false, privateFolders: [] }, log: console, onChange() {} }, [STDIO]);
const running = () => packageProcesses(process.pid);
const MINUTE = 60_000;

async function connected() {
  expect(await workers.unavailable('stdio')).toBeUndefined();
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'performance'], shouldAdvanceTime: true });
  const registry = new Registry(mkdtempSync(join(dir, 'data-')));
  registry.add({ id: 'id', policy_name: 'mcp_sample', destination: { kind: 'package' }, tools: [] });
  const connect = () => connectToPackage({ packages, workers }, revision);
  const relay = new Relay({ registry, feed: new Feed(), connect });
  onTestFinished(async () => {
    vi.useRealTimers();
    relay.close();
    await vi.waitUntil(() => running().length === 0, 20_000);
  });
  await relay.test('id');
  const tools = registry.get('id').tools.map((tool) => ({ ...tool, use: 'allow' }));
  registry.update('id', { tools });
  const turn = { signal: new AbortController().signal };
  return (name: string) =>
    relay.call(
      'id',
      tools.find((tool) => tool.name === name),
      {},
      turn,
    );
}

test('a worker ends after an idle minute, and the next call starts another', async () => {
  const call = await connected();
  expect(running()).toHaveLength(1);
  vi.advanceTimersByTime(MINUTE);
  await expect.poll(running).toEqual([]);
  expect((await call('version')).content[0].text).toBe('Version 1');
});

test('a call that never answers ends its worker', async () => {
  const call = await connected();
  const outcome = call('stall').catch(({ code }) => code);
  await expect.poll(() => existsSync(`/proc/${running()[0]}/root/tmp/stalled`)).toBe(true);
  vi.advanceTimersByTime(5 * MINUTE);
  expect(await outcome).toBe('worker_time');
  await expect.poll(running).toEqual([]);
});

test('a busy worker is replaced between calls, before its time runs out', async () => {
  const call = await connected();
  const [first] = running();
  for (let passed = 0; passed < STDIO.limits.lifetimeMs - 5 * MINUTE; passed += MINUTE / 2) {
    vi.advanceTimersByTime(MINUTE / 2);
    expect((await call('version')).isError).toBe(false);
  }
  await expect.poll(running).toHaveLength(1);
  expect(running()).not.toContain(first);
});

test.runIf(process.getuid() === 0)('in the App, a file that others could change stops activation', async () => {
  const inApp = new Packages(folder, true);
  expect((await inApp.verified(revision)).programFiles).toMatchObject({ '/package': join(folder, revision) });
  chmodSync(join(folder, revision, 'sample.py'), 0o666);
  await expect(inApp.verified(revision)).rejects.toMatchObject({ code: 'mcp_package_changed' });
  chmodSync(join(folder, 'manifest.json'), 0o666);
  expect(new Packages(folder, true).damage?.code).toBe('mcp_packages_missing');
});
