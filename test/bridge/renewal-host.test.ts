// Without a scripted service: the sign-in's host exists only inside the test's own network.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { startBridge } from '../../dev/stack/bridge.ts';
import { stateFolder, stopWith } from '../../dev/stack/parts.ts';
import { until } from '../../dev/stack/wait.ts';
import { type HostOptions, startNetwork } from '../stack/network.ts';

function jwt(exp: number) {
  const claims = { exp, email: 'demo@example.com', 'https://api.openai.com/auth': { chatgpt_account_id: 'account' } };
  return ['e30', Buffer.from(JSON.stringify(claims)).toString('base64url'), 'signature'].join('.');
}
const pair = (exp: number, refresh_token: string) => ({ id_token: jwt(exp), access_token: jwt(exp), refresh_token });
const [EXPIRED, RENEWED] = [pair(1, 'first'), pair(2 ** 32, 'second')];

/** As after a long time switched off. */
async function startWithExpiredSignIn(hostOptions?: HostOptions) {
  const parts = new AsyncDisposableStack();
  onTestFinished(() => parts.disposeAsync());
  const network = stopWith(parts, await startNetwork());
  const requests = [];
  const host = await network.serve(
    'https://auth.openai.com',
    async (request, response) => {
      requests.push({ url: request.url, headers: request.headers, body: await json(request) });
      response.setHeader('content-type', 'application/json').end(JSON.stringify(RENEWED));
    },
    hostOptions,
  );
  const dir = stateFolder(parts);
  const file = join(dir, 'data/codex/auth.json');
  mkdirSync(join(dir, 'data/codex'), { recursive: true });
  const tokens = { ...EXPIRED, account_id: 'account' };
  writeFileSync(file, JSON.stringify({ auth_mode: 'chatgpt', tokens, last_refresh: new Date().toISOString() }));
  // So that the network's authority is known only as one of the machine's.
  const env = { NODE_EXTRA_CA_CERTS: undefined };
  const bridge = stopWith(parts, await startBridge({ model: null, network, dir, env }));
  return { bridge, host, requests, savedTokens: () => JSON.parse(readFileSync(file, 'utf8')).tokens };
}

test('an expired sign-in is renewed once at the start, with the request that Codex made', async () => {
  const { bridge, requests, savedTokens } = await startWithExpiredSignIn();
  await expect.poll(savedTokens).toEqual({ ...RENEWED, account_id: 'account' });
  expect(requests).toMatchObject([
    {
      url: '/oauth/token',
      headers: { host: 'auth.openai.com', originator: expect.stringMatching(/^codex/) },
      body: { grant_type: 'refresh_token', refresh_token: 'first', client_id: expect.any(String) },
    },
  ]);
  expect(bridge.log).not.toContain(RENEWED.access_token);
});

test("a host with another's certificate never gets the refresh token", async () => {
  const { host, requests, savedTokens } = await startWithExpiredSignIn({ certifiedAs: 'other.example' });
  await until('a second try', () => host.connections() > 1);
  expect(requests).toEqual([]);
  expect(savedTokens().refresh_token).toBe('first');
});
