import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { consentStack, STYLES } from '../stack/consent.ts';
import { bridgeForFile } from '../stack/fixture.ts';
import { pickTools } from '../stack/mcp.ts';
import { packageProcesses } from '../stack/mcp-packages.ts';

const args = ['--enable-mcp', '--enable-stdio-mcp'];
const env = { TZ: 'Pacific/Auckland' };
const { bridge, play, begin, next, decide } = await consentStack(await bridgeForFile({ args, env }));
const current = async () => (await bridge.get('/v1/mcp/servers')).items[0];
const running = () => packageProcesses(bridge.pid);
const NOON = { source_timezone: 'UTC', time: '12:00', target_timezone: 'Asia/Kathmandu' };

async function restartWith(...flags: string[]) {
  args.splice(0, args.length, ...flags);
  await bridge.restart();
}

test('the option alone starts nothing, and the package says what it is before it is approved', async () => {
  expect((await bridge.get('/v1/capabilities')).stdio_mcp).toEqual({ available: true, reason: null });
  expect((await bridge.get('/v1/mcp/packages')).items).toMatchObject([
    {
      name: 'mcp-server-time',
      source: 'PyPI',
      module: 'mcp_server_time',
      command: [expect.stringMatching(/python3\.14$/), '-I', '-S', '-B', '/package', '--local-timezone', env.TZ],
      dependencies: expect.arrayContaining([expect.stringMatching(/^pydantic \d/)]),
      grants: { memory_mb: expect.any(Number) },
    },
  ]);
  expect(await current()).toBeUndefined();
  expect(running()).toEqual([]);
});

test('a new connection is paused with every tool off, and takes no command, variable or credential', async () => {
  const [{ revision }] = (await bridge.get('/v1/mcp/packages')).items;
  const add = (more: object) => bridge.request('POST', '/v1/mcp/package-servers', { name: 'Time', revision, ...more });
  for (const more of [{ command: ['id'] }, { env: { A: 'b' } }, { revision: '../other' }]) {
    expect((await add(more)).status).toBe(400);
  }
  expect((await add({ revision: '0'.repeat(16) })).body.error.code).toBe('mcp_package_not_bundled');

  const { body: added } = await add({});
  expect(added).toMatchObject({ paused: true, reach: 'package', health: { status: 'ok' } });
  expect(added.tools).toMatchObject([
    { name: 'convert_time', use: 'off' },
    { name: 'get_current_time', use: 'off' },
  ]);
  expect(JSON.stringify(added.tools[1])).toContain("Use 'Pacific/Auckland' as local timezone");
  await expect.poll(running).toEqual([]);
  const credential = { kind: 'bearer', token: 'secret' };
  const refused = await bridge.request('PATCH', `/v1/mcp/servers/${added.id}`, { credential });
  expect(refused.body.error.code).toBe('invalid_credential');

  await pickTools(bridge, added, { convert_time: 'allow', get_current_time: 'ask' });
  expect((await play(await bridge.newChat({ model: 'gpt-5.5' }))).raw).not.toContain('mcp_time');
  await bridge.patch(`/v1/mcp/servers/${added.id}`, { paused: false });
});

test.each(STYLES)('Codex converts a time with the real mcp-server-time, in $style', async ({ model, use }) => {
  const last = await play(await bridge.newChat({ model }), [use('mcp_time__convert_time', NOON)]);
  expect(last.outputs[0]).toContain('T17:45:00+05:45');
  expect(running()).toHaveLength(1);
  expect(readFileSync(join(bridge.data, 'codex/config.toml'), 'utf8') + last.raw).not.toContain('python3.14');
});

test('a tool that asks names the package, and runs once approved', async () => {
  const chat = await bridge.newChat({ model: 'gpt-5.5' });
  const { finish } = await begin(chat, [STYLES[0].use('mcp_time__get_current_time', { timezone: 'Asia/Tokyo' })]);
  const approval = await next('approvals', chat);
  expect(approval.reasons[0]).toContain('mcp-server-time, which runs here');
  await decide(approval, 'approve');
  expect((await finish()).outputs[0]).toContain('+09:00');
});

test('a restart ends the worker, and starts none until a call needs it', async () => {
  const [pid] = running();
  await bridge.restart();
  expect(() => process.kill(pid, 0)).toThrow('ESRCH');
  expect(await current()).toMatchObject({ paused: false, health: { status: 'unknown' } });
  expect(running()).toEqual([]);
});

test.each(['NZST-12', 'nowhere', ''])('the zone "%s", which has no name, counts as UTC', async (zone) => {
  env.TZ = zone;
  await bridge.restart();
  expect((await bridge.get('/v1/mcp/packages')).items[0].command.at(-1)).toBe('UTC');
});

test('with the option off the connection is kept but paused, and turning it on resumes nothing', async () => {
  await restartWith('--enable-mcp');
  const { id, paused } = await current();
  expect(paused).toBe(true);
  expect((await bridge.get('/v1/capabilities')).stdio_mcp.reason).toContain('--enable-stdio-mcp');
  const resumed = await bridge.request('PATCH', `/v1/mcp/servers/${id}`, { paused: false });
  expect(resumed.body.error.code).toBe('stdio_mcp_disabled');
  expect((await bridge.post(`/v1/mcp/servers/${id}/test`)).health.problem.code).toBe('stdio_mcp_disabled');

  await restartWith('--enable-mcp', '--enable-stdio-mcp', '--mcp-packages', join(bridge.dir, 'nothing'));
  expect((await current()).paused).toBe(true);
  expect((await bridge.get('/v1/capabilities')).stdio_mcp.reason).toContain('script/setup');
});
