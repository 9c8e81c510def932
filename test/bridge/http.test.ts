import { once } from 'node:events';
import { get } from 'node:http';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { describe, expect, test } from 'vitest';
import { WebSocket } from 'ws';
import { API_VERSIONS, LINK_VERSIONS } from '../../bridge/src/contract/common.ts';
import { bridgeForFile } from '../stack/fixture.ts';

const { bridge } = await bridgeForFile({ signIn: false });

const PROBLEM = { error: { code: expect.stringMatching(/^[a-z_]+$/), message: expect.any(String) } };
const SOCKETS = ['/v1/events', '/link/socket', '/link/assist'];

const bearer = () => ({ authorization: `Bearer ${bridge.token}` });

/** The status with which an upgrade is refused. */
async function refusedUpgrade(path, headers) {
  const socket = new WebSocket(bridge.url + path, { headers });
  const [request, response] = await once(socket, 'unexpected-response');
  request.destroy();
  return response.statusCode;
}

/** Writes raw bytes, and gives all that comes back until the Bridge hangs up. */
function rawExchange(...lines) {
  const { hostname, port } = new URL(bridge.url);
  const socket = connect(Number(port), hostname);
  socket.write(lines.join('\r\n'));
  return text(socket);
}

const postHead = (length) => [
  'POST /v1/chats HTTP/1.1',
  'host: bridge',
  `authorization: Bearer ${bridge.token}`,
  'content-type: application/json',
  `content-length: ${length}`,
  '',
];

describe('the token', () => {
  test('is not needed for liveness', async () => {
    expect((await fetch(`${bridge.url}/live`)).status).toBe(200);
  });

  test('is needed even for a route that does not exist', async () => {
    const response = await fetch(`${bridge.url}/no/such/route`);
    expect([response.status, await response.json()]).toEqual([401, PROBLEM]);
  });

  test('must be exact, and in the header', async () => {
    const { token } = bridge;
    for (const authorization of ['Bearer', token, `Basic ${token}`, `Bearer ${token}x`, `Bearer ${token.slice(1)}`]) {
      expect((await bridge.request('GET', '/v1/health', undefined, { authorization })).status).toBe(401);
    }
    expect((await fetch(`${bridge.url}/v1/health?access_token=${token}`)).status).toBe(401);
    expect(bridge.log).not.toContain(token);
  });

  test.each(SOCKETS)('is needed for %s', async (path) => {
    expect(await refusedUpgrade(path, {})).toBe(401);
  });
});

describe('a browser', () => {
  test.each(['http://example.com', 'null'])('with Origin %s is refused even with the token', async (origin) => {
    const reply = await bridge.request('GET', '/v1/health', undefined, { origin });
    expect([reply.status, reply.body]).toEqual([403, PROBLEM]);
    expect(reply.headers.has('access-control-allow-origin')).toBe(false);
  });

  test.each(SOCKETS)('cannot open %s', async (path) => {
    expect(await refusedUpgrade(path, { ...bearer(), origin: bridge.url })).toBe(403);
  });

  test('is told not to store replies', async () => {
    expect((await bridge.request('GET', '/v1/account')).headers.get('cache-control')).toBe('no-store');
  });
});

describe('the API version', () => {
  const withVersion = (path, version) => bridge.request('GET', path, undefined, { 'x-codex-bridge-api': `${version}` });

  test('is accepted within the range', async () => {
    expect((await withVersion('/v1/health', API_VERSIONS.max)).status).toBe(200);
  });

  test.each([API_VERSIONS.min - 1, API_VERSIONS.max + 1, 'newest'])('%s is refused', async (version) => {
    expect((await withVersion('/v1/health', version)).body).toEqual(PROBLEM);
  });

  test('can be learnt by a client of any version', async () => {
    expect((await withVersion('/link/info', API_VERSIONS.max + 1)).body.api).toEqual(LINK_VERSIONS);
  });

  test("of the first release still reaches the API, but not the integration's routes", async () => {
    expect((await withVersion('/v1/health', 1)).status).toBe(200);
    expect((await withVersion('/link/actions/turns/any', 1)).body.error).toEqual({
      code: 'unsupported_api_version',
      message: expect.stringContaining('Update the integration'),
    });
  });
});

describe('bad input', () => {
  test.each([
    ['POST', '/v1/chats', { mode: 'unconfined' }, 400],
    ['POST', '/v1/chats', { workspace: '/' }, 400],
    ['POST', '/v1/chats', { project_id: 'missing' }, 404],
    ['POST', '/v1/projects', { name: '  ' }, 400],
    ['PATCH', '/v1/settings', { max_parallel_turns: 0 }, 400],
    ['PATCH', '/v1/settings', { sandbox: false }, 400],
    ['POST', '/v1/chats/missing/turns', { text: 'Hello' }, 404],
    ['POST', '/v1/chats/missing/turns', { text: ' \n' }, 400],
    ['POST', '/v1/turns/missing/stop', undefined, 404],
    ['GET', '/v1/chats/..%2Fdata', undefined, 400],
    ['GET', '/v1/chats/%zz', undefined, 400],
    ['GET', '/v1/chats/missing/items', undefined, 404],
    ['GET', '/v1/chats?limit=100000', undefined, 400],
    ['GET', '/v1/chats?cursor=nonsense', undefined, 400],
    ['GET', '/v1/items/missing/output', undefined, 404],
    ['GET', '/v1/nothing', undefined, 404],
  ])('%s %s %j gives %i and changes nothing', async (method, path, body, status) => {
    const { seq } = await bridge.get('/v1/chats');
    const reply = await bridge.request(method, path, body);
    expect([reply.status, reply.body]).toEqual([status, PROBLEM]);
    expect((await bridge.get('/v1/chats')).seq).toBe(seq);
  });

  test('broken JSON is named as such', async () => {
    const headers = { ...bearer(), 'content-type': 'application/json' };
    const response = await fetch(`${bridge.url}/v1/chats`, { method: 'POST', headers, body: '{"mode":' });
    expect(response.status).toBe(400);
    expect((await response.json()).error.message).toContain('JSON');
  });
});

test.each(['/v1/events?after=0', '/link/socket'])('a plain request for %s is told to use a WebSocket', async (path) => {
  expect(await bridge.request('GET', path)).toMatchObject({
    status: 426,
    body: { error: { code: 'websocket_required' } },
  });
});

test('a list is paged without gap or repeat', async () => {
  const made = [];
  for (let count = 0; count < 5; count += 1) made.push((await bridge.newChat()).id);
  const listed = [];
  for (let query = ''; query !== null; ) {
    const { items, next_cursor } = await bridge.get(`/v1/chats?limit=2${query}`);
    listed.push(...items.map((chat) => chat.id));
    query = next_cursor && `&cursor=${encodeURIComponent(next_cursor)}`;
  }
  expect(listed.toSorted()).toEqual(made.toSorted());
});

describe('limits', () => {
  test('a huge body is refused before it is sent', async () => {
    expect(await rawExchange(...postHead(100_000_000), '')).toMatch(/^HTTP\/1.1 413 .*"code"/s);
  });

  test.each(SOCKETS)('a huge frame closes %s', async (path) => {
    const socket = new WebSocket(bridge.url + path, { headers: bearer() });
    await once(socket, 'open');
    socket.send(Buffer.alloc(20_000_000, ' '));
    const [code] = await once(socket, 'close');
    // The Bridge hangs up without reading on, so its "too big" may be lost to the reset.
    expect(code).toBeOneOf([1009, 1006]);
  });

  test('a request that stalls is cut off', async () => {
    const stalled = [rawExchange('GET /v1/health HTTP/1.1', 'host: bri'), rawExchange(...postHead(100), '{')];
    for (const reply of await Promise.all(stalled)) expect(reply).toMatch(/^HTTP\/1.1 408.*"request_timeout"/s);
  });

  test('a flood without the token is slowed down, and does not lock the administrator out', async () => {
    const knock = async () => {
      const [response] = await once(get(`${bridge.url}/v1/health`), 'response');
      return response.resume();
    };
    let response = await knock();
    for (let count = 0; count < 20_000 && response.statusCode === 401; count += 1) response = await knock();
    expect(response.statusCode).toBe(429);
    expect(Number(response.headers['retry-after'])).toBeGreaterThan(0);
    expect((await bridge.request('GET', '/v1/health')).status).toBe(200);
  });
});
