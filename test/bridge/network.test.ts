import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { expect, test } from 'vitest';
import { WebSocket } from 'ws';
import { networkForFile, serveRecorded } from '../stack/network-mcp.ts';

const PROXY = 'http://proxy.lan:3128';
const env = { HTTPS_PROXY: PROXY, NO_PROXY: '127.0.0.1', NODE_USE_ENV_PROXY: '1', NODE_TLS_REJECT_UNAUTHORIZED: '0' };
const { bridge, network, host } = await networkForFile({ env });
const proxy = await serveRecorded(network, PROXY, () => false);

async function healthOf(url: string, reach: string) {
  const { addresses } = await bridge.post('/v1/mcp/preview', { url, reach });
  const server = await bridge.post('/v1/mcp/servers', { name: url, url, reach, acknowledged_addresses: addresses });
  return server.health.problem?.code ?? server.health.status;
}

test('the test network has only loopback, and no route out', () => {
  const [program = '', ...enter] = network.enter;
  const inside = (file: string) => execFileSync(program, [...enter, 'cat', file], { encoding: 'utf8' });
  expect(inside('/proc/net/dev').match(/\w+(?=:)/g)).toEqual(['lo']);
  expect(inside('/proc/net/route').trim().split('\n')).toHaveLength(1);
});

test.each([
  ['public', 'https://four.example.com/mcp', undefined],
  ['public', 'https://six.example.com:8443/mcp', '2606:2800:220:1::9'],
  ['local', 'https://nas.lan/mcp', 'fd12::9'],
  ['local', 'https://192.168.77.200/mcp', undefined],
  ['local', 'http://[fd12::a]:8080/mcp', undefined],
])('a %s server at %s is reached under its own name, and through no proxy', async (reach, url, address) => {
  const front = await host(url, { ...(address && { address }) });
  expect(await healthOf(url, reach)).toBe('ok');
  expect(front.requests[0]?.headers.host).toBe(new URL(url).host);
  expect(proxy.requests).toEqual([]);
});

test.each([
  ['public', 'https://wrong.example.com/mcp'],
  ['local', 'https://wrong.lan/mcp'],
])("a %s server with another name's certificate gets no request, whatever the environment says", async (reach, url) => {
  const front = await host(url, { certifiedAs: 'other.example.com' });
  expect([await healthOf(url, reach), front.requests]).toEqual(['certificate_invalid', []]);
});

test('what Home Assistant reports as the house is not public, even after a restart without it', async () => {
  network.names.set('camera.example.com', ['2a02:8070:1:2::77']);
  const preview = async () =>
    (await bridge.request('POST', '/v1/mcp/preview', { url: 'https://camera.example.com', reach: 'public' })).body;
  expect((await preview()).addresses).toEqual(['2a02:8070:1:2::77']);

  const link = new WebSocket(`${bridge.url}/link/socket`, { headers: { authorization: `Bearer ${bridge.token}` } });
  await once(link, 'open');
  link.send(JSON.stringify({ type: 'house_addresses', addresses: ['2a02:8070:1:2::5/64'] }));
  await expect.poll(async () => (await preview()).error?.code).toBe('address_in_house');
  link.close();
  await bridge.restart();
  expect((await preview()).error.code).toBe('address_in_house');
});
