// Left out: scenarios for what the Bridge does not do (client credentials, client ID documents, accepting an
// elicitation), and for what its own endpoint does not offer, which includes answering any request with an Origin.
import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import type { McpServer } from '../../bridge/src/contract/mcp.ts';
import { openMcpEndpoint } from '../../bridge/src/gate/mcp-endpoint.ts';
import { clientScenarios, runConformance, type Scenario, toLocal } from '../stack/conformance.ts';
import { signInSteps } from '../stack/mcp-sign-in.ts';
import { networkForFile } from '../stack/network-mcp.ts';

const { bridge, model, network } = await networkForFile();
const { begin, finish, callTool } = signInSteps(bridge, model);
const parts = new AsyncDisposableStack();
afterAll(() => parts.disposeAsync());
const runScenario = await clientScenarios(network, parts);
const ALL_PASSED = /Passed: ([1-9]\d*)\/\1, 0 failed, 0 warnings/;

type Play = (server: McpServer, context: Scenario['context']) => Promise<unknown>;

async function expectToPass(name: string, play: Play) {
  const checks = await runScenario(name, async ({ url, context }) => {
    const credential = { kind: name.startsWith('auth/') ? 'oauth' : 'none' };
    const server = await bridge.post('/v1/mcp/servers', { name, url, reach: 'public', credential });
    await play(server, context).finally(() => bridge.delete(`/v1/mcp/servers/${server.id}`));
  });
  expect(checks.filter(({ status }) => status === 'FAILURE' || status === 'WARNING')).toEqual([]);
  expect(checks.map(({ status }) => status)).toContain('SUCCESS');
}

/** The scenario's provider agrees at once. Gives the server's health. */
async function signIn(server: McpServer, context: Scenario['context'] = null) {
  const { client_id: id, client_secret: secret } = context ?? {};
  const link = await begin(server, id ? { client: { id, secret } } : {});
  expect(link.body).toHaveProperty('url');
  const agreed = await fetch(toLocal(link.body.url), { redirect: 'manual' });
  const { body } = await finish(new URL(agreed.headers.get('location') ?? ''));
  return body.health ?? body;
}

describe('as a client', () => {
  test('initialize', () => expectToPass('initialize', async ({ health }) => expect(health.status).toBe('ok')));

  test.each([
    ['tools_call', 'add_numbers', 'is 5'],
    ['sse-retry', 'test_reconnection', 'completed successfully'],
  ])('%s', (name, tool, answer) =>
    expectToPass(name, async (server) => expect(await callTool(server, tool, { a: 2, b: 3 })).toContain(answer)),
  );

  test.each([
    ...['default', 'var1', 'var2', 'var3'].map((variant) => `metadata-${variant}`),
    ...['from-www-authenticate', 'from-scopes-supported', 'omitted-when-undefined'].map((way) => `scope-${way}`),
    ...['basic', 'post', 'none'].map((method) => `token-endpoint-auth-${method}`),
    ...['metadata-backcompat', 'endpoint-fallback'].map((way) => `2025-03-26-oauth-${way}`),
    ...['scope', 'not-supported'].map((way) => `offline-access-${way}`),
    'pre-registration',
  ])('auth/%s', (name) =>
    expectToPass(`auth/${name}`, async (...given) => expect(await signIn(...given)).toMatchObject({ status: 'ok' })),
  );

  test('auth/scope-step-up', () =>
    expectToPass('auth/scope-step-up', async (server) => {
      await signIn(server);
      expect(await callTool(server, 'test-tool')).toContain('wants more permission');
      await signIn(server);
      expect(await callTool(server, 'test-tool')).toMatch(/\btest\b/);
    }));

  test('auth/scope-retry-limit', () =>
    expectToPass('auth/scope-retry-limit', async (server) =>
      expect((await signIn(server)).status).toBe('needs_sign_in'),
    ));

  test('auth/resource-mismatch', () =>
    expectToPass('auth/resource-mismatch', async (server) => {
      expect((await begin(server)).body.error.code).toBe('oauth_wrong_resource');
    }));
});

test.each(['server-initialize', 'ping', 'tools-list'])('as the server that Codex sees: %s', async (name) => {
  const tools = () => [{ name: 'lamp', description: 'A lamp', inputSchema: { type: 'object' } }];
  const endpoint = await openMcpEndpoint(0);
  endpoint.serve({ tools: { tools, call: async () => ({ content: [] }) } }, console);
  onTestFinished(endpoint.close);
  expect(await runConformance('server', '--url', `${endpoint.origin}/tools`, '--scenario', name)).toMatch(ALL_PASSED);
});
