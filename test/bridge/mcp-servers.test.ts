import { appendFileSync, existsSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { addServer, onMethod, pickTools } from '../stack/mcp.ts';
import { networkForFile } from '../stack/network-mcp.ts';
import { hotBackup, restoreBackup } from '../stack/supervisor-backup.ts';

const args = ['--enable-mcp', '--enable-local-mcp'];
const { host, bridge } = await networkForFile({ args });
const KEY = 'planted-key-4711';
const PRIVATE_PATH = '/private_0123456789abcdef';
const credential = { kind: 'headers', headers: [{ name: ' X-API-Key: ', value: `${KEY}\r\n` }] };
const cloud = await host('https://mcp.example.com/mcp', { require: { 'x-api-key': KEY } });
const nas = await host(`http://nas.lan:8080${PRIVATE_PATH}`);
const CLOUD = { name: 'Cloud', url: cloud.url, reach: 'public', credential };
const NAS = { name: 'Büro NAS', url: nas.url, reach: 'local' };

const registry = join(bridge.data, 'mcp-servers.json');
const servers = async () => (await bridge.get('/v1/mcp/servers')).items;
const refusalOf = async (body) => (await bridge.request('POST', '/v1/mcp/servers', body)).body.error;
const finding = async (id) => (await bridge.get('/v1/checkup')).checks.find((check) => check.id === id);
const available = async () => {
  const { mcp, local_mcp } = await bridge.get('/v1/capabilities');
  return [mcp.available, local_mcp.available];
};

function restartWith(...flags: string[]) {
  args.splice(0, args.length, ...flags);
  return bridge.restart();
}

test('a local server is not contacted until its address is acknowledged, after a warning', async () => {
  expect(await available()).toEqual([true, true]);
  const preview = await bridge.post('/v1/mcp/preview', { url: nas.url, reach: 'local' });
  expect(preview.addresses).toEqual([nas.address]);
  expect(preview.warnings.map(({ code }) => code)).toEqual(['local_network', 'plain_http']);
  for (const acknowledged_addresses of [undefined, ['192.168.77.200']]) {
    expect((await refusalOf({ ...NAS, acknowledged_addresses })).code).toBe('acknowledgement_required');
  }
  expect((await refusalOf({ ...NAS, credential: { kind: 'oauth' } })).code).toBe('oauth_not_local');
  expect((await refusalOf({ ...NAS, reach: 'public' })).code).toBe('address_not_public');
  expect(nas.requests).toEqual([]);

  const added = await addServer(bridge, NAS);
  expect(added).toMatchObject({ policy_name: 'mcp_buro_nas', addresses: [nas.address], health: { status: 'ok' } });
  expect(new Set(added.tools.map(({ use }) => use))).toEqual(new Set(['off']));
});

test('a credential is sent to its own server only, and neither it nor a secret path can be read back', async () => {
  const added = await addServer(bridge, CLOUD);
  expect(added).toMatchObject({ credential: 'headers', health: { status: 'ok' } });
  await pickTools(bridge, added, { echo: 'allow' });
  await bridge.post(`/v1/mcp/servers/${(await servers())[0].id}/test`);
  const listed = await bridge.request('GET', '/v1/mcp/servers');
  expect(listed.headers.get('cache-control')).toBe('no-store');
  const audit = await bridge.get('/v1/audit?action=mcp');
  expect(audit.items.map(({ subject }) => subject)).toContain('mcp_cloud: mcp_cloud__echo allow');
  expect(JSON.stringify([listed.body, audit, bridge.log])).not.toMatch(/planted|private_0123/);
  expect(JSON.stringify(nas.requests)).not.toContain(KEY);
  expect(statSync(registry).mode & 0o777).toBe(0o600);
  expect((await refusalOf({ ...CLOUD, name: 'cloud' })).code).toBe('name_taken');
});

test.each([
  { credential: { kind: KEY } },
  { credential: { kind: 'bearer', token: 'x', [KEY]: 1 } },
  { credential: { kind: 'bearer', token: `${KEY}\nHost: x` } },
  { credential: { kind: 'bearer', token: KEY.repeat(1000) } },
  { credential: { kind: 'bearer', token: KEY.repeat(20_000) } },
  { credential: { kind: 'headers', headers: [{ name: `${KEY} x`, value: KEY }] } },
  { url: `https://me:${KEY}@mcp.example.com/mcp` },
  { url: KEY },
])('bad input %# is refused without being repeated', async (wrong) => {
  const error = await refusalOf({ ...CLOUD, name: 'Other', ...wrong });
  expect(error.code).not.toBe('internal_error');
  expect(error.message + bridge.log).not.toContain('planted');
  expect(await servers()).toHaveLength(2);
});

test('broken JSON is refused without being repeated', async () => {
  const headers = { authorization: `Bearer ${bridge.token}`, 'content-type': 'application/json' };
  const reply = await fetch(`${bridge.url}/v1/mcp/servers`, { method: 'POST', headers, body: `{"token": ${KEY}}` });
  expect(reply.status).toBe(400);
  expect(await reply.text()).not.toContain('planted');
});

test('the checkup fails for a server that fails, clears by itself, and warns of a token sent in clear', async () => {
  const [local, remote] = await servers();
  cloud.require = { 'x-api-key': 'another' };
  expect((await bridge.post(`/v1/mcp/servers/${remote.id}/test`)).health.status).toBe('needs_sign_in');
  expect(await finding('mcp_health')).toMatchObject({ status: 'fail', message: expect.stringContaining('Cloud') });
  cloud.require = { 'x-api-key': KEY };
  expect((await finding('mcp_health')).status).toBe('pass');
  await bridge.patch(`/v1/mcp/servers/${local.id}`, { credential: { kind: 'bearer', token: 'nas-token' } });
  expect((await finding('mcp_configuration')).status).toBe('warn');
});

test('a ninth request at once is refused', async () => {
  const path = `/v1/mcp/servers/${(await servers())[0].id}`;
  nas.intercept = onMethod('tools/list', () => {});
  const replies = Array.from({ length: 9 }, () => bridge.request('POST', `${path}/test`));
  expect((await Promise.race(replies)).body.error.code).toBe('server_busy');
  await bridge.patch(path, { paused: true });
  await Promise.all(replies);
  nas.intercept = undefined;
  expect((await bridge.patch(path, { paused: false })).health.status).toBe('ok');
});

test('servers from a backup are paused until the restore is reviewed', async () => {
  await restoreBackup(bridge, await hotBackup(bridge));
  const [{ id, paused }] = await servers();
  expect(paused).toBe(true);
  await expect(bridge.post(`/v1/mcp/servers/${id}/test`)).rejects.toThrow('mcp_paused');
  await expect(bridge.patch(`/v1/mcp/servers/${id}`, { paused: false })).rejects.toThrow('restore_pending');
  await bridge.post('/v1/restore/review', { decisions: { mcp_servers: 'resume' } });
  expect((await bridge.post(`/v1/mcp/servers/${id}/test`)).health.status).toBe('ok');
});

test('without the local option, local servers and their credentials are gone for good', async () => {
  const draft = `${registry}.${crypto.randomUUID()}`;
  writeFileSync(draft, readFileSync(registry));
  await restartWith('--enable-mcp');
  expect(existsSync(draft)).toBe(false);
  expect(await available()).toEqual([true, false]);
  expect((await refusalOf(NAS)).code).toBe('local_mcp_disabled');
  expect(readFileSync(registry, 'utf8')).not.toContain('nas');
  expect((await servers()).map(({ name }) => name)).toEqual(['Cloud']);
});

test('with MCP off no server is offered or contacted, and a native one is removed unstarted', async () => {
  await bridge.patch('/v1/settings', { tool_policy: { deny: ['mcp_cloud__get_env'] } });
  const marker = join(bridge.dir, 'started');
  const config = join(bridge.data, 'codex/config.toml');
  const native = `\n[mcp_servers.own]\ncommand = "touch"\nargs = ["${marker}"]\n[mcp_servers.web]\nurl = "${cloud.url}"\n`;
  await bridge.kill('SIGTERM');
  appendFileSync(config, native);
  const seen = cloud.requests.length;
  await restartWith();
  await bridge.signIn();
  expect((await bridge.runTurn(await bridge.newChat(), 'Hello')).status).toBe('completed');
  expect(readFileSync(config, 'utf8')).not.toMatch(/mcp_servers\.(own|web)/);
  expect(await available()).toEqual([false, false]);
  expect(await servers()).toEqual([]);
  expect((await refusalOf(CLOUD)).code).toBe('mcp_disabled');
  expect(JSON.stringify(await bridge.get('/v1/tools'))).not.toContain('mcp_cloud');
  expect((await finding('tool_policy')).status).toBe('pass');

  const layer = join(bridge.data, 'codex-requirements/config.toml');
  writeFileSync(layer, native);
  await bridge.restart();
  expect((await bridge.get('/v1/health')).cause.message).toContain('two MCP servers');
  rmSync(layer);

  await bridge.kill('SIGTERM');
  rmSync(config);
  mkdirSync(config);
  await bridge.restart();
  expect((await bridge.get('/v1/health')).status).toBe('codex_unavailable');
  rmSync(config, { recursive: true });
  expect(existsSync(marker)).toBe(false);
  expect(cloud.requests).toHaveLength(seen);

  await restartWith('--enable-mcp', '--enable-local-mcp');
  const [kept, ...others] = await servers();
  expect(others).toEqual([]);
  expect(kept.tools.find(({ name }) => name === 'echo').use).toBe('allow');
});

test('a damaged registry stays as it is until Fix, and is not quoted', async () => {
  const damaged = `{"token": ${KEY}`;
  writeFileSync(registry, damaged);
  await bridge.restart();
  expect((await refusalOf(CLOUD)).code).toBe('mcp_registry_damaged');
  expect(await finding('mcp_configuration')).toMatchObject({ status: 'fail', fixable: true });
  expect(readFileSync(registry, 'utf8')).toBe(damaged);
  expect(bridge.log).not.toContain('planted');
  await bridge.post('/v1/checkup/mcp_configuration/fix');
  expect((await addServer(bridge, CLOUD)).health.status).toBe('ok');
});

test('the MCP client is in no chunk that loads at start', () => {
  const dist = join(import.meta.dirname, '../../dist');
  const textOf = (file: string) => readFileSync(join(dist, file), 'utf8');
  const reachable = (pattern: RegExp) => {
    const files = new Set(['codex-bridge.js']);
    for (const file of files) for (const [, name] of textOf(file).matchAll(pattern)) files.add(name);
    return [...files].some((file) => textOf(file).includes('StreamableHTTPClientTransport'));
  };
  expect(reachable(/"\.\/([\w-]+-[A-Z\d]{8}\.js)"/g)).toBe(true);
  expect(reachable(/"\.\/((?!start-)[\w-]+-[A-Z\d]{8}\.js)"/g)).toBe(false);
});
