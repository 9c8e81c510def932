// Every route and frame, driven from its schema. `SEED=2 SHARE=1` tries other input, and all of it.
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { globSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { request as httpRequest } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { beforeAll, describe, expect, test } from 'vitest';
import { WebSocket } from 'ws';
import { AssistRequest, AssistToolResult } from '../../bridge/src/contract/assist.ts';
import { ErrorBody } from '../../bridge/src/contract/common.ts';
import { MAX_DEPTH } from '../../bridge/src/contract/json.ts';
import { LinkRequest } from '../../bridge/src/contract/link.ts';
import { exec, hold, say } from '../../dev/service/model.ts';
import { badRequests, validRequest } from '../contract/bad-requests.ts';
import { shapeOf, spoiltValues, toJson } from '../contract/bad-values.ts';
import { routeTable } from '../contract/route-table.ts';
import { addServer, answering } from '../stack/mcp.ts';
import { RETURN_ADDRESS, signInSteps } from '../stack/mcp-sign-in.ts';
import { networkForFile } from '../stack/network-mcp.ts';
import { hostWithOAuth } from '../stack/network-oauth.ts';
import { scheduleCalls } from '../stack/schedules.ts';

let log = '';
const SUPERVISOR_TOKEN = randomBytes(16).toString('hex');
const world = await networkForFile({
  args: ['--enable-mcp', '--enable-local-mcp', '--log-level', 'debug', '--supervisor', 'http://own.lan:9000'],
  env: { SUPERVISOR_TOKEN },
  onLog: (written) => {
    log += written;
  },
});
const { bridge, model } = world;
const feed = await bridge.events(0);
const routes = await routeTable();
const bearer = { authorization: `Bearer ${bridge.token}` };
const own = await world.host('https://own.example.com/mcp');
const ownApp = await world.host('http://own.lan:9000/');
const offer = { slug: 'codex_host_access', ip_address: ownApp.address, port: 9000 };
/** Every reply of the Bridge to `send`, and every frame on a socket that a test opened. */
const replies = [];

/** Not `fetch`, which tidies a path and refuses some headers. */
async function send(method, { path, body = undefined }, headers = bearer) {
  const { hostname, port } = new URL(bridge.url);
  const framing = body && { 'content-type': 'application/json', 'content-length': Buffer.byteLength(body) };
  const request = httpRequest({ hostname, port, method, path, headers: { ...framing, ...headers }, agent: false });
  const [response] = await once(request.on('error', () => {}).end(body), 'response');
  const reply = { status: response.statusCode, text: await text(response) };
  replies.push(reply.text);
  return reply;
}

const problemIn = (reply) => reply.text.startsWith('{') && ErrorBody.safeParse(JSON.parse(reply.text)).data?.error;

describe('every route', () => {
  const UPGRADE = { connection: 'upgrade', upgrade: 'websocket', 'sec-websocket-version': '13' };
  const guarded = routes.filter(({ url }) => url !== '/live');
  const statusesOf = async (tried, headers) => {
    const statuses = new Map();
    for (const route of tried) {
      const upgrade = route.socket && { ...UPGRADE, 'sec-websocket-key': randomBytes(16).toString('base64') };
      const path = route.url.replaceAll(':', '');
      statuses.set(route.name, (await send(route.method, { path }, { ...headers, ...upgrade })).status);
    }
    return [...statuses];
  };

  test('is in the table that these tests use', () => {
    const names = routes.map(({ name }) => name);
    expect(names).toEqual(expect.arrayContaining(['GET /live', 'PUT /v1/uploads/:id', 'GET /link/assist']));
  });

  test.each([
    ['no token', {}, 401],
    ['a browser that has the token', { ...bearer, origin: bridge.url }, 403],
  ])('but liveness refuses %s', async (_who, headers, refusal) => {
    expect((await statusesOf(guarded, headers)).filter(([, status]) => status !== refusal)).toEqual([]);
  });

  test('that reads a body refuses a huge one before it is sent', async () => {
    const readers = routes.filter(({ method }) => method !== 'GET');
    const huge = { ...bearer, 'content-type': 'application/json', 'content-length': 100_000_000 };
    expect((await statusesOf(readers, huge)).filter(([, status]) => status !== 413)).toEqual([]);
  });

  test('has a schema for what its path holds', () => {
    expect(routes.filter(({ url, schema }) => url.includes(':') && !schema.params)).toEqual([]);
  });
});

/** By what they are, each with the only files that may hold it. */
const secrets = new Map();
function plant(what, homes, value = `dummy${randomBytes(12).toString('hex')}`) {
  expect(value.length).toBeGreaterThan(15);
  secrets.set(what, { value, homes });
  return value;
}

test('secrets are planted in every credential field and store, and put to use', async () => {
  const STORE = ['data/mcp-servers.json'];
  const { begin, finish, callTool } = signInSteps(bridge, model);
  plant("the Bridge's token", ['data/token'], bridge.token);
  plant("the Supervisor's token", [], SUPERVISOR_TOKEN);
  const { tokens } = JSON.parse(readFileSync(join(bridge.data, 'codex/auth.json'), 'utf8'));
  plant("ChatGPT's access token", ['data/codex/auth.json'], tokens.access_token);
  plant("ChatGPT's refresh token", ['data/codex/auth.json'], tokens.refresh_token);

  const [token, value, path] = ['a bearer token', 'a header', 'a secret path'].map((what) => plant(what, STORE));
  const reflecting = (secret) => ({
    intercept: answering('tools/call', { error: { code: 1, message: `No ${secret}` } }),
  });
  for (const [url, credential, secret] of [
    ['https://bearer.example.com/mcp', { kind: 'bearer', token }, token],
    ['https://header.example.com/mcp', { kind: 'headers', headers: [{ name: 'x-key', value }] }, value],
    [`https://path.example.com/${path}`, { kind: 'none' }, path],
  ]) {
    const front = await world.host(url, reflecting(secret));
    const server = await addServer(bridge, { name: new URL(url).hostname, url, reach: 'public', credential });
    expect(await callTool(server, 'echo', { message: 'Hello' })).toContain('No ');
    expect(JSON.stringify(front.requests)).toContain(secret);
  }

  const site = await hostWithOAuth(world, 'https://oauth.example.com/mcp');
  const server = await addServer(bridge, {
    name: 'oauth',
    url: site.url,
    reach: 'public',
    credential: { kind: 'oauth' },
  });
  site.metadata.token_endpoint_auth_methods_supported = ['client_secret_post'];
  site.clients.set('given', [RETURN_ADDRESS]);
  const link = await begin(server, { client: { id: 'given', secret: plant('a client secret', STORE) } });
  const back = site.agree(link.body.url);
  plant('an OAuth code', [], back.searchParams.get('code'));
  expect((await finish(back)).body.health.status).toBe('ok');
  plant('an OAuth access token', STORE, [...site.accessTokens][0]);
  plant('an OAuth refresh token', STORE, [...site.refreshTokens][0]);
  expect(await callTool(server, 'echo', { message: 'Hello' })).toContain('Echo: Hello');

  const key = plant('the key of Host Access', [], randomBytes(32).toString('hex'));
  await bridge.post('/link/host/offers', { ...offer, key });
  await bridge.request('POST', '/v1/host/pairing', { slug: 'codex_host_access' });
});

/** Things that exist, so that odd input gets past a look-up and into the handler. */
async function furnish() {
  const project = await bridge.post('/v1/projects', { name: 'Garden' });
  const chat = await bridge.newChat({ project_id: project.id, model: 'gpt-5.5' });
  writeFileSync(join(chat.workspace, 'a'), 'a');
  model.when('Write', [exec('echo b > a; env')], [say('Done')]);
  const done = await bridge.runTurn(chat, 'Write');
  // Whatever is started from here on waits, so odd prompts cost no work.
  await bridge.patch('/v1/settings', { max_parallel_turns: 1 });
  const gap = hold();
  model.when('Wait', [gap]);
  const busy = await bridge.newChat();
  const running = await bridge.send(busy, 'Wait');
  await gap.reached;
  const schedule = await scheduleCalls(bridge).create();
  const skill = await bridge.post(`/v1/projects/${project.id}/skills`, { name: 'a', description: 'a', body: 'a' });
  const ids = {
    '/turns/:id/steer': running,
    '/turns/': done,
    '/queue/': await bridge.send(busy, 'Later'),
    '/projects/': project,
    '/chats/': chat,
    '/items/': (await bridge.items(chat)).at(-2),
    '/schedules/': schedule,
    '/notes/': await bridge.post('/v1/notes', { text: 'The boiler is in the loft' }),
    '/uploads/': await bridge.post('/v1/uploads', { name: 'b', size: 1 }),
    '/mcp/': await addServer(bridge, { name: 'Own', url: own.url, reach: 'public' }),
  };
  const everywhere = {
    project_id: project.id,
    chat_id: chat.id,
    schedule_id: schedule.id,
    start: '2100-01-01T07:00',
    rrule: 'FREQ=DAILY;COUNT=2',
    due_at: '2100-01-01T07:00:00Z',
    url: `${own.url}/`,
    redirect_uri: RETURN_ADDRESS,
    ...offer,
  };
  const byRoute = {
    '/occurrences': { from: '2100-01-01T00:00:00Z', to: '2100-01-02T00:00:00Z' },
    '/mcp/': { revision: '0'.repeat(16) },
    '/skills/': { skill: skill.id, revision: skill.revision },
    '/instructions': { revision: (await bridge.get('/v1/instructions')).revision },
    '/home/entities/': { entity_id: 'light.hall' },
    '/offers': { key: '0'.repeat(64) },
  };
  const pick = (table, url) => Object.entries(table).find(([part]) => url.includes(part))?.[1];
  return (url) => ({ ...everywhere, ...pick(byRoute, url), id: pick(ids, url)?.id ?? chat.id });
}

/** A request that could make the Bridge dial is sent only if it names this test's own server. */
function staysHere({ body, invalid }) {
  if (invalid) return true;
  const { url = `${own.url}/`, ip_address = offer.ip_address, port = offer.port } = JSON.parse(body ?? '{}') ?? {};
  return url.startsWith(`${own.url}/`) && ip_address === offer.ip_address && port === offer.port;
}

function faultIn(reply, { invalid }) {
  if (reply.status < 400) return invalid && 'was accepted';
  if (reply.status === 500 || (invalid && reply.status > 500)) return 'was not refused';
  const problem = problemIn(reply);
  return !(problem && /^[a-z\d_]+$/.test(problem.code) && problem.message.length < 1000) && 'got no structured refusal';
}

async function openSocket(path) {
  const socket = new WebSocket(bridge.url + path, { headers: bearer });
  const frames = [];
  socket.on('message', (data) => frames.push(JSON.parse(String(data))));
  socket.on('message', (data) => replies.push(String(data)));
  await once(socket, 'open');
  return { socket, frames };
}

/** Gives the last frame of the exchange. */
async function askAssist(frame) {
  const { socket, frames } = await openSocket('/link/assist');
  socket.send(frame);
  while (!['done', 'error'].includes(frames.at(-1)?.type)) await once(socket, 'message');
  socket.terminate();
  return frames.at(-1);
}

function framesFor(subject, schema, known) {
  const spoilt = spoiltValues(subject, shapeOf(schema), known).map(({ label, value }) => {
    const frame = toJson(value);
    return {
      label,
      frame,
      invalid: /: deep( list| object)?$/.test(label) || !schema.safeParse(JSON.parse(frame)).success,
    };
  });
  const broken = ['', '{"type":', Buffer.from([0xff, 0])].map((frame) => ({ label: `${frame}`, frame, invalid: true }));
  return [...spoilt, ...broken];
}

describe('bad input', () => {
  let knownFor: Awaited<ReturnType<typeof furnish>>;
  beforeAll(async () => {
    knownFor = await furnish();
  });

  test('starts from a valid request to each route', () => {
    const http = routes.filter(({ socket }) => !socket);
    expect(http.filter((route) => validRequest(route, knownFor(route.url)).invalid).map(({ name }) => name)).toEqual(
      [],
    );
  });

  test('is tried on every socket', () => {
    const sockets = routes.filter(({ socket, method }) => socket && method === 'GET').map(({ url }) => url);
    expect(sockets.toSorted()).toEqual(['/link/assist', '/link/socket', '/v1/events']);
  });

  test('closes the link with a reason, unless the schema accepts it', async () => {
    for (const { label, frame, invalid } of framesFor('link', LinkRequest, { ...knownFor(''), id: 1 })) {
      const { socket } = await openSocket('/link/socket');
      socket.send(frame);
      socket.ping();
      const closed = once(socket, 'close').then(([code, reason]) => `${code} ${reason}`);
      const outcome = await (invalid ? closed : Promise.race([closed, once(socket, 'pong').then(() => 'open')]));
      expect.soft(outcome, label).toBe(invalid ? '1008 invalid_request' : 'open');
      socket.terminate();
    }
  });

  test('is ignored on the event socket', async () => {
    for (const { frame } of framesFor('events', LinkRequest, {})) feed.socket.send(frame);
    feed.socket.ping();
    await once(feed.socket, 'pong');
    expect(feed.socket.readyState).toBe(WebSocket.OPEN);
  });

  test('gets an answer or a refusal from Assist', async () => {
    for (const { label, frame, invalid } of framesFor('assist', AssistRequest, {})) {
      const { code } = await askAssist(frame);
      if (invalid) expect.soft(code, label).toBe('invalid_request');
      else expect.soft(code, label).not.toBe('internal_error');
    }
  });

  test('that is half a character reaches the model mended, and does not stall Codex', async () => {
    const text = 'Half \ud83c, whole 🌷, spelt \\ud83c';
    expect(await askAssist(toJson({ source: 'ai_task', caller: { id: 'fresh' }, text }))).toMatchObject({
      type: 'done',
    });
    expect(model.requests.at(-1).prompt).toContain(text.toWellFormed());
  });

  test.each([{ properties: { a: null } }, { properties: { a: { type: 'string' } }, required: 7 }])(
    "in an answer's schema, %j, is left to the model",
    async (fields) => {
      model.when('Shape', [say('{}')]);
      const request = {
        source: 'ai_task',
        caller: { id: 'fresh' },
        text: 'Shape',
        schema: { type: 'object', ...fields },
      };
      expect(await askAssist(toJson(request))).toMatchObject({ type: 'done', data: {} });
    },
  );

  test('that is the deepest schema allowed is still read by Codex', async () => {
    const wrap = (inner) => ({ type: 'object', properties: { a: inner } });
    const schema = Array(MAX_DEPTH.request / 2 - 1)
      .fill(0)
      .reduce(wrap, { type: 'string' });
    const ask = (given) =>
      askAssist(toJson({ source: 'ai_task', caller: { id: 'fresh' }, text: 'Deep', schema: given }));
    model.when('Deep', [say('{}')]);
    expect(await ask(schema)).toMatchObject({ type: 'done' });
    expect(await ask(wrap(schema))).toMatchObject({ code: 'invalid_request' });
  });

  test("stops Assist when it comes as a tool's result", async () => {
    const gap = hold();
    model.when('Hold on', [gap]);
    const { socket, frames } = await openSocket('/link/assist');
    socket.send(JSON.stringify({ source: 'assist', caller: { id: 'fresh' }, text: 'Hold on' }));
    await gap.reached;
    for (const { frame } of framesFor('result', AssistToolResult, {})) socket.send(frame);
    await expect.poll(() => frames.at(-1)?.type).toBe('error');
    expect(frames.at(-1).code).not.toBe('internal_error');
    socket.terminate();
  });

  // What removes things or changes the rules goes last, and within that, parts before the whole.
  const lateness = ({ method, url }) =>
    /settings|logout/.test(url) ? 1000 : method === 'DELETE' ? 500 - url.length - 100 * /file/.test(url) : 0;
  const ordered = routes.toSorted((a, b) => lateness(a) - lateness(b));

  test.each(ordered.map((route) => [route.name, route]))('never breaks %s', async (_name, route) => {
    const known = knownFor(route.url);
    const faults = [];
    for (const request of [...badRequests(route, known), validRequest(route, known)].filter(staysHere)) {
      const reply = await send(route.method, request);
      const fault = faultIn(reply, request);
      if (fault) faults.push(`${request.label} ${fault}: ${reply.status} ${reply.text.slice(0, 200)}`);
    }
    expect(faults).toEqual([]);
  });

  test('leaves the Bridge ready, with every list readable and no error in its log', async () => {
    const lists = routes.filter(({ method, url, socket }) => method === 'GET' && !socket && !url.includes(':'));
    for (const route of lists) {
      const request = validRequest(route, knownFor(route.url));
      expect.soft(faultIn(await send('GET', request), request), route.name).toBe(false);
    }
    expect((await bridge.get('/v1/health')).status).toBe('ready');
    expect(log.split('\n').filter((line) => /"level":[56]0/.test(line))).toEqual([]);
  });
});

test('after all that, no secret is in a log, event, reply, diagnostics, audit entry, model request or file', async () => {
  // The integration's diagnostics show these states.
  const { socket, frames } = await openSocket('/link/socket');
  await expect.poll(() => frames.map(({ type }) => type)).toContain('entity_states');
  socket.terminate();
  const files = globSync('**/{*,.*}', { cwd: bridge.dir })
    .map((path) => [path, statSync(join(bridge.dir, path), { throwIfNoEntry: false })])
    .filter(([, stat]) => stat?.isFile() && stat.size < 5e7)
    .map(([path]) => [path, readFileSync(join(bridge.dir, path))]);
  const places = [
    ['the log', log],
    ['events', JSON.stringify(feed.events)],
    ['replies', replies.join('\n')],
    ['the audit log', (await send('GET', { path: '/v1/audit/export' })).text],
    ['model requests', model.requests.map(({ raw }) => raw).join('\n')],
  ];
  for (const [place, content] of places) expect(content.length, place).toBeGreaterThan(0);
  const holders = (value) => [...places, ...files].filter(([, content]) => content.includes(value)).map(([at]) => at);
  expect(holders(secrets.get('a bearer token').value)).toContain('data/mcp-servers.json');
  for (const [what, { value, homes }] of secrets) {
    expect
      .soft(
        holders(value).filter((place) => !homes.includes(place)),
        what,
      )
      .toEqual([]);
  }
});
