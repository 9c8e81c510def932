import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, afterEach, expect, onTestFinished, test } from 'vitest';
import { call } from '../../dev/service/model.ts';
import { until } from '../../dev/stack/wait.ts';
import { consentStack } from '../stack/consent.ts';
import { bridgeForFile } from '../stack/fixture.ts';
import { pickTools } from '../stack/mcp.ts';
import { buildSamplePackages, packageProcesses } from '../stack/mcp-packages.ts';

const dir = fs.mkdtempSync(join(tmpdir(), 'mcp-packages-'));
afterAll(() => fs.rmSync(dir, { recursive: true }));
// Version 3 does not start.
const folder = buildSamplePackages(dir, ['1', '3', '2']);
const args = ['--enable-mcp', '--enable-stdio-mcp', '--mcp-packages', folder];
const { bridge, play, begin, beginUnattended, next, decide } = await consentStack(await bridgeForFile({ args }));
const [one, broken, two] = (await bridge.get('/v1/mcp/packages')).items.map(({ revision }) => ({ revision }));

const use = (name: string, input = {}) => call(`mcp_sample__${name}`, input, 'mcp__tools');
const newChat = () => bridge.newChat({ model: 'gpt-5.5' });
const outputOf = async (step) => (await play(await newChat(), [step])).outputs[0];
const current = async () => (await bridge.get('/v1/mcp/servers')).items[0];
const running = () => packageProcesses(bridge.pid);
const codeOf = async (path: string, body: object) => (await bridge.request('POST', path, body)).body.error?.code;
const usesOf = ({ tools }) => Object.fromEntries(tools.map(({ name, use }) => [name, use]));

async function connect(uses = {}) {
  const added = await bridge.post('/v1/mcp/package-servers', { name: 'Sample', ...one });
  await pickTools(bridge, added, { version: 'allow', stall: 'allow', misbehave: 'allow', drifts: 'allow', ...uses });
  await bridge.patch(`/v1/mcp/servers/${added.id}`, { paused: false });
  return `/v1/mcp/servers/${added.id}`;
}

/** Starts a call that runs until it is released. */
async function stall() {
  const begun = await begin(await newChat(), [use('stall')]);
  const pid = await until('the call', () => running().find((each) => fs.existsSync(`/proc/${each}/root/tmp/stalled`)));
  return { ...begun, release: () => process.kill(pid, 'SIGUSR1') };
}

afterEach(async () => {
  for (const { id } of (await bridge.get('/v1/mcp/servers')).items) await bridge.delete(`/v1/mcp/servers/${id}`);
  await expect.poll(running).toEqual([]);
});

function flipByte(path: string) {
  const bytes = fs.readFileSync(path);
  bytes[bytes.length - 2] ^= 1;
  fs.writeFileSync(path, bytes);
}

test.each<[string, (files: string) => void]>([
  ['a changed byte', (files) => flipByte(join(files, 'sample.py'))],
  ['changed bytecode', (files) => flipByte(join(files, '__pycache__/sample.cpython-314.pyc'))],
  ['a changed list of digests', (files) => flipByte(`${files}.sha256`)],
  ['an added file', (files) => fs.writeFileSync(join(files, '.json.py'), '')],
  ['an added link', (files) => fs.symlinkSync('/tmp', join(files, 'json'))],
  ['a missing file', (files) => fs.rmSync(join(files, 'sample.py'))],
])('%s stops activation, though the package ran before', async (_name, change) => {
  const path = await connect();
  await bridge.patch(path, { paused: true });
  await expect.poll(running).toEqual([]);
  fs.cpSync(folder, `${folder}.good`, { recursive: true });
  onTestFinished(() => {
    fs.rmSync(folder, { recursive: true });
    fs.renameSync(`${folder}.good`, folder);
  });
  change(join(folder, one.revision));
  expect((await bridge.patch(path, { paused: false })).health.problem.code).toBe('mcp_package_changed');
  expect(await outputOf(use('version'))).toContain('not the approved ones');
  expect(running()).toEqual([]);
});

test.each([
  ['crash', 'ended unexpectedly'],
  ['babble', 'something unreadable'],
  ['stranger', 'something unreadable'],
  ['flood', 'too large'],
])('after a %s the call says why, and the next one gets a new worker', async (how, why) => {
  await connect();
  const { outputs } = await play(await newChat(), [use('misbehave', { how })], [use('version')]);
  expect(outputs).toEqual([expect.stringContaining(why), expect.stringContaining('Version 1')]);
  expect(running()).toHaveLength(1);
});

test('a worker that died while idle costs no call', async () => {
  await connect();
  process.kill(running()[0], 'SIGKILL');
  await until('the end', async () => (await bridge.get('/v1/workers')).kinds[0].running === 0);
  expect(await outputOf(use('version'))).toContain('Version 1');
});

test('stopping a turn ends the worker that runs its call', async () => {
  await connect();
  const { turn } = await stall();
  await bridge.post(`/v1/turns/${turn.id}/stop`);
  await expect.poll(running).toEqual([]);
});

test.each([
  ['pausing', (path: string) => bridge.patch(path, { paused: true })],
  ['removing', (path: string) => bridge.delete(path)],
])('%s cancels a running call and ends its worker', async (_name, act) => {
  const path = await connect();
  const { finish } = await stall();
  await act(path);
  expect((await finish()).outputs[0]).toContain('cancelled');
  expect(running()).toEqual([]);
});

test('an update waits for the running call, holds back a schedule’s, and can be rolled back', async () => {
  const path = await connect();
  expect((await current()).package).toMatchObject({ version: '1', update: two, rollback: null, staged: null });
  expect(await codeOf(`${path}/swap`, two)).toBe('mcp_revision_not_prepared');
  const old = await stall();

  const prepared = await bridge.post(`${path}/staged`, two);
  expect(usesOf(prepared.package.staged)).toMatchObject({ version: 'allow', drifts: 'off' });
  expect(usesOf(prepared).drifts).toBe('allow');
  expect(running()).toHaveLength(1);
  expect((await bridge.post(`${path}/swap`, two)).package).toMatchObject({ version: '1', staged: { waiting: true } });

  const chat = await newChat();
  const later = await beginUnattended(chat, undefined, [use('version')]);
  await until('the later call', async () =>
    JSON.stringify(await bridge.get(`/v1/chats/${chat.id}/items`)).includes('mcp_sample__version'),
  );
  await pickTools(bridge, prepared, { misbehave: 'off' });
  old.release();
  expect((await old.finish()).outputs[0]).toContain('Version 1');
  expect((await later.finish()).outputs[0]).toContain('Version 2');
  const updated = await current();
  expect(updated.package).toMatchObject({ version: '2', update: null, rollback: one, staged: null });
  expect(usesOf(updated)).toEqual({ version: 'allow', stall: 'allow', misbehave: 'off', drifts: 'off' });
  expect(running()).toHaveLength(1);

  await bridge.post(`${path}/staged`, one);
  await bridge.post(`${path}/swap`, one);
  expect(await outputOf(use('version'))).toContain('Version 1');
});

test('an approval for a tool that an update changes does not run it', async () => {
  const path = await connect({ drifts: 'ask' });
  const chat = await newChat();
  const { finish } = await begin(chat, [use('drifts')]);
  const approval = await next('approvals', chat);
  await bridge.post(`${path}/staged`, two);
  await bridge.post(`${path}/swap`, two);
  await decide(approval, 'approve');
  expect((await finish()).outputs[0]).toContain('Review it');
});

test('a failed update, or one that is called off, leaves the connection as it was', async () => {
  const path = await connect();
  const before = await current();
  expect(await codeOf(`${path}/staged`, broken)).toBe('worker_exited');
  expect(await codeOf(`${path}/staged`, one)).toBe('mcp_revision_unsuitable');
  expect(await current()).toEqual(before);
  expect(running()).toHaveLength(1);

  const old = await stall();
  await bridge.post(`${path}/staged`, two);
  await bridge.post(`${path}/swap`, two);
  await bridge.delete(`${path}/staged`);
  old.release();
  await old.finish();
  expect((await current()).package).toEqual(before.package);
});

test('a revision that an App update drops cannot run, and is not offered for rollback', async () => {
  const path = await connect();
  buildSamplePackages(dir, ['2']);
  await bridge.restart();
  expect((await current()).package).toMatchObject({ version: '1', bundled: false, update: two });
  expect(await outputOf(use('version'))).toContain('does not come with this Codex Bridge');

  await bridge.post(`${path}/staged`, two);
  expect((await bridge.post(`${path}/swap`, two)).package).toMatchObject({ bundled: true, rollback: null });
  expect(await codeOf(`${path}/staged`, one)).toBe('mcp_package_not_bundled');
  expect(await outputOf(use('version'))).toContain('Version 2');
});
