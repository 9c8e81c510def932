import { once } from 'node:events';
import { createServer, type IncomingMessage, type RequestListener } from 'node:http';
import { type AddressInfo, connect } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { Endpoint, type EndpointOptions } from './endpoint.ts';
import { AddressRules } from './rules.ts';

const URLS = { public: 'https://mcp.example.com/mcp?key=hush', local: 'http://nas.lan:8080/mcp' };
const ADDRESSES = { public: '93.184.216.34', local: '192.168.1.20' };
const trickle: RequestListener = (_request, response) => void response.write('start');

/** The dialler records what it was asked for, and connects to this test's own server whatever that was. */
async function open(kind: keyof typeof URLS, handler: RequestListener, limits?: EndpointOptions) {
  const seen: IncomingMessage[] = [];
  const server = createServer(handler).on('request', (request) => seen.push(request));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const world = { answers: [ADDRESSES[kind]], house: [] as string[] };
  const rules = new AddressRules(
    () => world.house,
    async () => world.answers,
  );
  const dialled: string[][] = [];
  const url = URLS[kind];
  const endpoint = new Endpoint(rules, await (kind === 'public' ? rules.checkPublic(url) : rules.checkLocal(url)), {
    ...limits,
    async dial(_url, addresses) {
      dialled.push(addresses);
      const socket = connect((server.address() as AddressInfo).port, '127.0.0.1');
      await once(socket, 'connect');
      return socket;
    },
  });
  onTestFinished(async () => {
    await endpoint.close();
    server.close();
  });
  const get = (init?: RequestInit) => endpoint.fetch(url, init);
  const outcome = (init?: RequestInit) =>
    get(init)
      .then((response) => response.text())
      .catch((error) => error.code);
  return { endpoint, world, dialled, seen, get, outcome };
}

test('dials the checked address, under the saved name', async () => {
  const { get, dialled, seen } = await open('public', (request, response) => request.pipe(response));
  const response = await get({ method: 'POST', body: 'é', headers: { host: 'other.example.com', 'x-key': '1' } });
  expect(await response.text()).toBe('é');
  expect(dialled).toEqual([[ADDRESSES.public]]);
  expect(seen[0]).toMatchObject({ url: '/mcp?key=hush', headers: { host: 'mcp.example.com', 'x-key': '1' } });
});

test('a public name is checked again at each connection', async () => {
  const { world, outcome, dialled } = await open('public', (_, response) =>
    response.setHeader('connection', 'close').end('ok'),
  );
  world.answers = ['93.184.216.35'];
  expect(await outcome()).toBe('ok');
  world.answers = ['93.184.216.35', '192.168.1.1'];
  expect(await outcome()).toBe('address_not_public');
  Object.assign(world, { answers: ['2a02:8070::9'], house: ['2a02:8070::1/64'] });
  expect(await outcome()).toBe('address_in_house');
  expect(dialled).toEqual([['93.184.216.35']]);
});

test('a local name is checked again at each request, even with a connection open', async () => {
  const { world, outcome, dialled, seen } = await open('local', (_, response) => response.end('ok'));
  expect(await outcome()).toBe('ok');
  world.answers = [ADDRESSES.local, '192.168.1.21'];
  expect(await outcome()).toBe('address_changed');
  expect([dialled, seen.length]).toEqual([[[ADDRESSES.local]], 1]);
});

test('no other URL gets traffic', async () => {
  const { endpoint, dialled } = await open('local', trickle);
  for (const url of ['http://nas.lan:8080/admin', 'http://nas.lan/mcp', `${URLS.local}?a`, URLS.public, 'nonsense']) {
    await expect(endpoint.fetch(url)).rejects.toMatchObject({ code: 'other_destination' });
  }
  expect(dialled).toEqual([]);
});

test.each([301, 302, 303, 307, 308])('a %i is not followed', async (status) => {
  const { outcome, seen } = await open('public', (_, response) => response.writeHead(status, { location: '/b' }).end());
  expect([await outcome({ redirect: 'follow' }), seen.length]).toEqual(['redirect_refused', 1]);
});

test('sizes are limited, whether declared or streamed', async () => {
  const limits = { maxRequestBytes: 20, maxResponseBytes: 10, maxRunning: 1 };
  const streamed = await open('local', (request, response) => request.pipe(response), limits);
  const post = (body: string) => streamed.outcome({ method: 'POST', body });
  expect(await post('é'.repeat(11))).toBe('request_too_large');
  expect(await post('a'.repeat(11))).toBe('response_too_large');
  expect(await post('a'.repeat(10))).toBe('a'.repeat(10));
  const declared = await open(
    'local',
    (_, response) => response.setHeader('content-length', 11).flushHeaders(),
    limits,
  );
  expect(await declared.outcome()).toBe('response_too_large');
});

test.each([
  ['never answers', () => {}],
  ['never finishes', trickle],
])('a server that %s runs out of time', async (_name, handler) => {
  expect(await (await open('local', handler, { timeoutMs: 50 })).outcome()).toBe('server_timeout');
});

test('a request past the limit is refused until another has ended', async () => {
  const { get, outcome } = await open('local', trickle, { maxRunning: 1 });
  const first = await get();
  expect(await outcome()).toBe('server_busy');
  await first.body?.cancel();
  expect((await get()).status).toBe(200);
});

test('a short answer that nobody reads does not hold its place', async () => {
  const { get } = await open('local', (_, response) => response.writeHead(401).end('no'), { maxRunning: 1 });
  await get();
  await expect.poll(async () => (await get()).status).toBe(401);
});

test('closing cancels what runs, and blocks what follows', async () => {
  const { endpoint, get, outcome, seen } = await open('local', trickle);
  const reading = (await get()).text().catch((error) => error.code);
  await endpoint.close();
  expect([await reading, await outcome(), seen.length]).toEqual(['connection_closed', 'connection_closed', 1]);
  await expect.poll(() => seen[0]?.socket.destroyed).toBe(true);
});

test("the caller's signal ends a request with its own reason", async () => {
  const caller = new AbortController();
  const { get } = await open('local', () => caller.abort('enough'));
  await expect(get({ signal: caller.signal })).rejects.toBe('enough');
});

test('a failure says nothing of the URL', async () => {
  const { get } = await open('public', (request) => request.socket.destroy());
  const error = await get().catch((error) => error);
  expect([error.code, error.cause]).toEqual(['server_unreachable', undefined]);
  expect(error.stack).not.toContain('hush');
});
