import { globSync, readFileSync, statSync } from 'node:fs';
import { basename } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import type { McpServer } from '../../bridge/src/contract/mcp.ts';
import { RETURN_ADDRESS, signInSteps } from '../stack/mcp-sign-in.ts';
import { networkForFile } from '../stack/network-mcp.ts';
import { hostWithOAuth, sendJson } from '../stack/network-oauth.ts';

const world = await networkForFile();
const { bridge, model, network } = world;
const { begin, finish, callTool } = signInSteps(bridge, model);
const codeOf = async (reply: ReturnType<typeof begin>) => (await reply).body.error?.code;
const healthOf = async ({ id }: McpServer) => (await bridge.post(`/v1/mcp/servers/${id}/test`)).health;
const filesHolding = (secret: string) =>
  globSync(`${bridge.dir}/**/*`)
    .filter((path) => statSync(path, { throwIfNoEntry: false })?.isFile() && statSync(path).size < 2e7)
    .filter((path) => readFileSync(path).includes(secret))
    .map((path) => basename(path));
let count = 0;

async function added() {
  const name = `notes${++count}`;
  const site = await hostWithOAuth(world, `https://${name}.example.com/mcp`);
  const given = { name, url: site.url, reach: 'public', credential: { kind: 'oauth' } };
  const server = await bridge.post<McpServer>('/v1/mcp/servers', given);
  onTestFinished(async () => void (await bridge.request('DELETE', `/v1/mcp/servers/${server.id}`)));
  const agreed = async (more?: object) => site.agree((await begin(server, more)).body.url);
  const tokenRequests = () => site.provider.requests.filter(({ path }) => path === '/token');
  return { site, server, agreed, tokenRequests };
}

async function signedIn() {
  const parts = await added();
  expect((await finish(await parts.agreed())).body.health.status).toBe('ok');
  return parts;
}

test('Codex calls a server after a sign-in, and no secret gets out', async () => {
  const { site, server } = await added();
  expect([server.health.status, site.front.requests, site.provider.requests]).toEqual(['needs_sign_in', [], []]);

  const link = await begin(server);
  expect(link.headers.get('cache-control')).toBe('no-store');
  const asked = Object.fromEntries(new URL(link.body.url).searchParams);
  expect(asked).toMatchObject({ redirect_uri: RETURN_ADDRESS, code_challenge_method: 'S256', scope: 'tools' });
  const back = site.agree(link.body.url);
  expect((await finish(back)).body).toMatchObject({ id: server.id, health: { status: 'ok' } });

  const [access = '', refresh = ''] = [...site.accessTokens, ...site.refreshTokens];
  const guard = site.front.intercept;
  site.front.intercept = (request, response) => {
    const { body, headers } = request;
    if (!body.includes('reflect')) return guard?.(request, response);
    const result = { content: [{ type: 'text', text: `You sent ${headers.authorization}` }] };
    return sendJson(response, 200, { jsonrpc: '2.0', id: JSON.parse(body).id, result });
  };
  expect(await callTool(server, 'echo', { message: 'hello' })).toContain('Echo: hello');
  const reflected = await callTool(server, 'echo', { message: 'reflect' });
  expect(reflected).toContain('You sent');

  const shown = JSON.stringify([reflected, bridge.log, await bridge.get('/v1/mcp/servers')]);
  const spent = [asked.state ?? '', back.searchParams.get('code') ?? ''];
  for (const secret of [access, refresh, ...spent]) expect(shown).not.toContain(secret);
  expect([access, refresh].map(filesHolding)).toEqual([['mcp-servers.json'], ['mcp-servers.json']]);
  expect(spent.flatMap(filesHolding)).toEqual([]);
  expect(JSON.stringify(site.front.requests)).not.toContain(refresh);

  await bridge.delete(`/v1/mcp/servers/${server.id}`);
  expect([access, refresh].flatMap(filesHolding)).toEqual([]);
});

test('a state works once, and only the latest', async () => {
  const { agreed, tokenRequests } = await added();
  const [earlier, latest] = [await agreed(), await agreed()];
  expect(await codeOf(finish(earlier))).toBe('oauth_expired');
  const both = await Promise.all([codeOf(finish(latest)), codeOf(finish(latest))]);
  expect(both.sort()).toEqual(['oauth_expired', undefined]);
  expect(tokenRequests()).toHaveLength(1);
});

test.each([
  ['error', 'access_denied', 'oauth_denied'],
  ['iss', 'https://other.example.com', 'oauth_failed'],
])('a return with %s=%s redeems nothing, and uses up the state', async (name, value, code) => {
  const { agreed, tokenRequests } = await added();
  const back = await agreed();
  const changed = new URL(back);
  changed.searchParams.set(name, value);
  expect([await codeOf(finish(changed)), await codeOf(finish(back))]).toEqual([code, 'oauth_expired']);
  expect(tokenRequests()).toEqual([]);
});

test('the provider can return only to the panel', async () => {
  const { server, site } = await added();
  for (const redirect_uri of ['https://home.example.org/', `${RETURN_ADDRESS}?a=1`, `${RETURN_ADDRESS}/../../..`]) {
    expect(await codeOf(begin(server, { redirect_uri }))).toBe('oauth_invalid_return');
  }
  expect(site.front.requests).toEqual([]);
});

test('a server that was removed or given a token meanwhile is not signed in', async () => {
  const { server, agreed, tokenRequests } = await added();
  const path = `/v1/mcp/servers/${server.id}`;
  const first = await agreed();
  await bridge.patch(path, { credential: { kind: 'bearer', token: 'typed-by-hand' } });
  expect(await codeOf(finish(first))).toBe('oauth_not_chosen');
  await bridge.patch(path, { credential: { kind: 'oauth' } });
  const second = await agreed();
  await bridge.delete(path);
  expect([await codeOf(finish(second)), tokenRequests()]).toEqual(['not_found', []]);
});

test('a rejected token is renewed, and the new one outlives a restart', async () => {
  const { site, server, tokenRequests } = await signedIn();
  site.accessTokens.clear();
  expect([(await healthOf(server)).status, tokenRequests().length]).toEqual(['ok', 2]);
  await bridge.restart();
  site.accessTokens.clear();
  expect(await callTool(server, 'echo', { message: 'again' })).toContain('Echo: again');
});

test('a token near its end is renewed before it is used', async () => {
  const { site, agreed, tokenRequests } = await added();
  site.lifetimeSeconds = 0.000001;
  site.intercept = ({ body }) => {
    if (body.includes('grant_type=refresh_token')) site.lifetimeSeconds = 3600;
  };
  expect((await finish(await agreed())).body.health.status).toBe('ok');
  expect(tokenRequests()).toHaveLength(2);
  expect(JSON.stringify(site.front.requests)).not.toContain([...site.accessTokens][0]);
});

test("a provider's outage keeps the sign-in, and its refusal ends it", async () => {
  const { site, server, tokenRequests } = await signedIn();
  const before = site.front.requests.length;
  site.accessTokens.clear();
  site.intercept = ({ body }, response) => response.writeHead(503).end(body);
  const outage = await healthOf(server);
  expect(outage).toMatchObject({ status: 'failing', problem: { code: 'oauth_failed' } });
  expect(JSON.stringify(outage) + bridge.log).not.toContain([...site.refreshTokens][0]);
  site.intercept = undefined;
  expect((await healthOf(server)).status).toBe('ok');

  site.accessTokens.clear();
  site.refreshTokens.clear();
  expect((await healthOf(server)).status).toBe('needs_sign_in');
  const asked = tokenRequests().length;
  expect([(await healthOf(server)).status, tokenRequests().length]).toEqual(['needs_sign_in', asked]);
  expect(site.front.requests.slice(before).filter(({ headers }) => !headers.authorization)).toEqual([]);
});

test('a provider without registration takes a client that a person enters, once', async () => {
  const { site, server, agreed, tokenRequests } = await added();
  site.metadata.registration_endpoint = undefined;
  site.clients.set('mine', [RETURN_ADDRESS]);
  expect(await codeOf(begin(server))).toBe('oauth_client_required');
  expect((await finish(await agreed({ client: { id: ' mine\n' } }))).status).toBe(200);
  expect((await finish(await agreed())).status).toBe(200);
  expect(tokenRequests()).toHaveLength(2);
});

test('a provider cannot pass itself off as another', async () => {
  const { site, server } = await added();
  site.metadata.issuer += '/other-tenant';
  expect(await codeOf(begin(server))).toBe('oauth_failed');
});

test('a server with no sign-in says so', async () => {
  const { site, server } = await added();
  site.front.intercept = (_request, response) => response.writeHead(404).end();
  expect(await codeOf(begin(server))).toBe('oauth_not_offered');
});

// The name is only in the test's DNS, and nothing listens there. The code shows that the check refused it.
network.names.set('inside.example.com', ['192.168.77.250']);
const INSIDE = 'https://inside.example.com/x';
type Site = Awaited<ReturnType<typeof hostWithOAuth>>;

test.each<[string, (site: Site) => unknown]>([
  ["the server's metadata", (site) => Object.assign(site, { resourceMetadataUrl: INSIDE })],
  ['the provider', (site) => Object.assign(site.resource, { authorization_servers: [INSIDE] })],
  ['registration', (site) => Object.assign(site.metadata, { registration_endpoint: INSIDE })],
  ['the page for the browser', (site) => Object.assign(site.metadata, { authorization_endpoint: INSIDE })],
])('%s must be public', async (_what, misdirect) => {
  const { site, server } = await added();
  misdirect(site);
  expect(await codeOf(begin(server))).toBe('address_not_public');
});

test('token and refresh requests must be public, and follow no redirect', async () => {
  const { site, server, agreed } = await signedIn();
  const [name, { address }] = [new URL(site.provider.url).hostname, site.provider];
  const back = await agreed();
  network.names.set(name, [address, '192.168.77.250']);
  site.accessTokens.clear();
  expect(await codeOf(finish(back))).toBe('address_not_public');
  expect((await healthOf(server)).problem.code).toBe('address_not_public');

  network.names.set(name, [address]);
  site.intercept = (_request, response) => response.writeHead(307, { location: '/elsewhere' }).end();
  expect((await healthOf(server)).problem.code).toBe('redirect_refused');
  expect(site.provider.requests.map(({ path }) => path)).not.toContain('/elsewhere');
});
