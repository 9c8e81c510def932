// The relay and its HTTP transport under a clock that the test moves. Nothing here connects.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, onTestFinished, test, vi } from 'vitest';
import { Feed } from '../events/feed.ts';
import { AddressRules } from '../net/rules.ts';
import { HttpTransport } from './http-transport.ts';
import { Registry } from './registry.ts';
import { Relay } from './relay.ts';
import { McpServers } from './servers.ts';

const dir = mkdtempSync(join(tmpdir(), 'relay-'));
afterAll(() => rmSync(dir, { recursive: true }));
const MINUTE = 60_000;
const EVENTS = { 'content-type': 'text/event-stream', 'mcp-session-id': 'one' };

/** One method of it can be made to `stall`. With `announces`, it says during a call that its tools changed. */
function scriptedServer() {
  const server = { description: 'Echoes', announces: false, stall: '', seen: [] as string[], closed: 0 };
  async function fetch(_url, { method: verb, body, signal }) {
    if (verb === 'GET') return new Response(null, { status: 405 });
    const { id, method = verb, params } = JSON.parse(body ?? '{}');
    server.seen.push(method);
    if (method === server.stall) {
      await new Promise((_resolve, reject) => signal.addEventListener('abort', () => reject(signal.reason)));
    }
    const result = {
      initialize: { ...params, capabilities: { tools: {} }, serverInfo: { name: 'scripted', version: '1' } },
      'tools/list': { tools: [{ name: 'echo', description: server.description, inputSchema: { type: 'object' } }] },
      'tools/call': { content: [{ type: 'text', text: 'Echo' }] },
    }[method];
    if (!result) return new Response(null, { status: 202 });
    const notices = server.announces && method === 'tools/call' ? [{ method: 'notifications/tools/list_changed' }] : [];
    const events = [...notices, { id, result }].map(
      (each) => `data: ${JSON.stringify({ jsonrpc: '2.0', ...each })}\n\n`,
    );
    return new Response(events.join(''), { headers: EVENTS });
  }
  return Object.assign(server, { fetch, close: async () => void server.closed++ });
}

function setUp() {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  vi.spyOn(AbortSignal, 'timeout').mockImplementation((delay) => {
    const controller = new AbortController();
    setTimeout(() => controller.abort(new DOMException('Timed out', 'TimeoutError')), delay);
    return controller.signal;
  });
  const server = scriptedServer();
  const registry = new Registry(mkdtempSync(join(dir, 'data-')));
  const audit = { record: vi.fn(), note: vi.fn() };
  const connect = ({ destination }) => ({
    transport: new HttpTransport(destination.url, server, { headers: [] }),
    secrets: () => [],
  });
  const relay = new Relay({ registry, audit, feed: new Feed(), connect });
  const rules = new AddressRules(
    () => [],
    async () => ['93.184.216.34'],
  );
  const servers = new McpServers({ registry, relay, rules, audit, bundled: [] });
  onTestFinished(() => {
    relay.close();
    vi.restoreAllMocks().useRealTimers();
  });
  const add = (name = 'Demo') =>
    servers.add({ name, url: 'https://mcp.example.com/mcp', reach: 'public', credential: { kind: 'none' } }, 'test');
  const count = (method: string) => server.seen.filter((each) => each === method).length;
  return { server, registry, relay, servers, audit, add, count };
}

/** With the tool allowed, and one turn to call it in. */
async function inTurn() {
  const parts = setUp();
  const { id, tools } = await parts.add();
  await parts.servers.update(id, { tools: [{ ...tools[0], use: 'allow' }] }, 'test');
  const [tool] = parts.registry.get(id).tools;
  const turn = { signal: new AbortController().signal };
  const call = () =>
    parts.relay.call(id, tool, {}, turn).then(
      ({ content }) => content[0].text,
      ({ code }) => code,
    );
  return { ...parts, call, view: () => parts.servers.get(id) };
}

/** Asserts that `work` ends exactly `limit` from now. */
async function endOf<T>(work: Promise<T>, limit: number): Promise<T> {
  const ended = vi.fn();
  void work.then(ended);
  await vi.advanceTimersByTimeAsync(0);
  await vi.advanceTimersByTimeAsync(limit - 1);
  expect(ended).not.toHaveBeenCalled();
  await vi.advanceTimersByTimeAsync(1);
  expect(ended).toHaveBeenCalled();
  return work;
}

test.each(['initialize', 'notifications/initialized', 'tools/list'])(
  'a server that stalls at %s is given up after 20 seconds',
  async (stall) => {
    const { server, servers, add } = setUp();
    server.stall = stall;
    const { id, health } = await endOf(add(), 20_000);
    expect(health).toMatchObject({ status: 'failing', problem: { code: 'server_timeout' } });
    server.stall = '';
    expect((await servers.test(id)).health.status).toBe('ok');
  },
);

test('a call is cancelled after five minutes, and is not repeated', async () => {
  const { server, call, count, view } = await inTurn();
  server.stall = 'tools/call';
  expect(await endOf(call(), 5 * MINUTE)).toBe('server_timeout');
  expect([count('tools/call'), count('notifications/cancelled'), view().health.status]).toEqual([1, 1, 'failing']);
  server.stall = '';
  expect([await call(), view().health.status]).toEqual(['Echo', 'ok']);
});

test('a connection closes five minutes after its last use, and the next call compares the tools again', async () => {
  const { server, call, count } = await inTurn();
  await vi.advanceTimersByTimeAsync(4 * MINUTE);
  await call();
  await vi.advanceTimersByTimeAsync(5 * MINUTE - 1);
  expect(server.seen.at(-1)).toBe('tools/call');
  expect([count('initialize'), server.closed]).toEqual([1, 0]);
  await vi.advanceTimersByTimeAsync(1);
  expect([count('DELETE'), server.closed]).toEqual([1, 1]);
  server.description = 'Something else';
  expect([await call(), count('initialize')]).toEqual(['mcp_tool_withdrawn', 2]);
});

test('a server that ignores the farewell is left after two seconds', async () => {
  const { server } = await inTurn();
  server.stall = 'DELETE';
  await vi.advanceTimersByTimeAsync(5 * MINUTE + 2000);
  expect(server.closed).toBe(1);
});

test('within a turn, tools are compared once, and again after the server announces a change', async () => {
  const { server, call, count, view, audit } = await inTurn();
  const before = count('tools/list');
  expect([await call(), await call(), count('tools/list')]).toEqual(['Echo', 'Echo', before + 1]);
  server.announces = true;
  expect([await call(), await call(), count('tools/list')]).toEqual(['Echo', 'Echo', before + 2]);
  server.description = 'Something else';
  expect([await call(), count('tools/call')]).toEqual(['mcp_tool_withdrawn', 4]);
  expect(view().tools).toMatchObject([{ use: 'off', changed_from: { description: 'Echoes' } }]);
  expect(audit.note).toHaveBeenCalledWith(expect.objectContaining({ action: 'mcp.tool_changed' }));
});

test('a seventeenth server is refused uncontacted, even among several added at once', async () => {
  const { servers, add, count } = setUp();
  const outcomes = await Promise.allSettled(Array.from({ length: 17 }, (_, n) => add(`Server ${n}`)));
  expect(outcomes.flatMap(({ reason }) => reason?.code ?? [])).toEqual(['too_many_servers']);
  expect([servers.list().length, count('initialize')]).toEqual([16, 16]);
  servers.remove(servers.list()[0].id, 'test');
  expect((await add()).health.status).toBe('ok');
});

test.each([
  ['http://172.30.32.1:8123/api/mcp', true],
  ['https://192.168.1.2/api/mcp/assist', true],
  ['http://172.30.32.1:9000/mcp', false],
])('%s may be a local server, with a warning if it looks like Home Assistant', async (url, warns) => {
  const { warnings } = await setUp().servers.preview({ url, reach: 'local' });
  expect(warnings.some(({ code }) => code === 'maybe_home_assistant')).toBe(warns);
});
