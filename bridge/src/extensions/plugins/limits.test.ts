// Real Git and a real HTTP exchange on a Unix socket. Names are not looked up, and the dialler leads only to this file's server.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { createServer, type RequestListener } from 'node:http';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, expect, onTestFinished, test, vi } from 'vitest';
import { openDatabase } from '../../store/migrate.ts';
import { projectsSchema } from '../../workspaces/projects.ts';
import { MIB } from '../../workspaces/quota.ts';
import { extensionsSchema } from '../schema.ts';
import { Marketplaces } from './marketplaces.ts';

vi.mock('node:dns/promises', () => ({ lookup: async () => [{ address: '93.184.216.34' }] }));
vi.mock('../../net/dial.ts', () => ({
  async dialPinned() {
    const socket = connect(socketPath);
    await once(socket, 'connect');
    return socket;
  },
}));

const dir = mkdtempSync(join(tmpdir(), 'marketplaces-'));
const socketPath = join(dir, 'git');
const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: '/dev/null', GIT_PROTOCOL: 'version=2' };
const INDEX = '.agents/plugins/marketplace.json';
let requests = 0;
/** Answers in place of Git when a pack is asked for. */
let onFetch: RequestListener | undefined;
const server = createServer(async (request, response) => {
  requests += 1;
  const body = Buffer.concat(await request.toArray());
  if (onFetch && body.includes('command=fetch')) return onFetch(request, response);
  const git = spawn('git', ['upload-pack', '--stateless-rpc', join(dir, dirname(request.url))], { env });
  git.stdin.end(body);
  git.stdout.pipe(response);
}).listen(socketPath);
afterAll(() => {
  server.close().closeAllConnections();
  rmSync(dir, { recursive: true });
});

/** Makes a repository without writing its files out. Gives its address. */
function publish(name: string, files: Record<string, string>): string {
  const cwd = join(dir, `${name}.git`);
  const entries = Object.entries(files).map(([path, text]) => `M 644 inline ${path}\ndata ${text.length}\n${text}\n`);
  const input = `commit refs/heads/main\ncommitter Test <test@example.com> 0 +0000\ndata 0\n${entries.join('')}`;
  execFileSync('git', ['init', '--quiet', '--bare', '--initial-branch=main', cwd], { env });
  execFileSync('git', ['fast-import', '--quiet'], { cwd, env, input });
  return `https://git.example.com/${name}.git`;
}

const catalogueOf = (...names: string[]) => JSON.stringify({ plugins: names.map((name) => ({ name, source: name })) });
const SMALL = publish('small', { [INDEX]: catalogueOf() });

function setUp() {
  const data = mkdtempSync(join(dir, 'data-'));
  const db = openDatabase(':memory:', [projectsSchema, extensionsSchema]);
  onTestFinished(() => {
    onFetch = undefined;
    vi.useRealTimers();
    db.close();
  });
  const marketplaces = new Marketplaces({
    db,
    paths: { data },
    backups: { isCopying: false },
    feed: { publish() {} },
    audit: { record() {}, note() {} },
    quota: { checkDisk() {} },
    houseAddresses: { current: () => [] },
  });
  return {
    db,
    marketplaces,
    add: (url: string) => marketplaces.add(url, 'test').catch(({ code }) => code),
    leftovers: () => [...marketplaces.list(), ...readdirSync(join(data, 'marketplaces'))],
  };
}

test('a download that declares more than 100 MiB is refused, and leaves nothing', async () => {
  const { add, leftovers } = setUp();
  onFetch = (_request, response) => response.writeHead(200, { 'content-length': 100 * MIB + 1 }).flushHeaders();
  expect([await add(SMALL), leftovers()]).toEqual(['response_too_large', []]);
});

test('a download that stalls ends after three minutes, leaves nothing and holds up no other', async () => {
  const { add, leftovers } = setUp();
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'], shouldAdvanceTime: true });
  onFetch = (_request, response) => response.write('000dpackfile\n0009\x01PACK', () => vi.advanceTimersByTime(180_000));
  expect([await add(SMALL), leftovers()]).toEqual(['server_timeout', []]);
  onFetch = undefined;
  expect(await add(SMALL)).toMatchObject({ url: SMALL });
});

test.each([
  ['16 MiB', (extra: number) => catalogueOf().padEnd(16 * MIB + extra)],
  ['20,000 entries', (extra: number) => JSON.stringify({ plugins: Array(20_000 + extra).fill(null) })],
])('a catalogue may have %s, and no more', async (limit, catalogue) => {
  const { add, leftovers } = setUp();
  const withExtra = (extra: number) => publish(`${Number.parseInt(limit, 10)}-${extra}`, { [INDEX]: catalogue(extra) });
  expect([await add(withExtra(1)), leftovers()]).toEqual(['not_a_marketplace', []]);
  expect(await add(withExtra(0))).toHaveProperty('id');
});

test('a plugin may have 2,000 files and 20 MiB, and no more', async () => {
  const { add, marketplaces } = setUp();
  const many = (name: string, length: number) => Array.from({ length }, (_, n) => [`${name}/${n}`, 'x']);
  const { id } = await add(
    publish('sizes', {
      [INDEX]: catalogueOf('many', 'more', 'large', 'larger'),
      ...Object.fromEntries([...many('many', 2000), ...many('more', 2001), ...many('larger', 1)]),
      'large/file': 'x'.repeat(20 * MIB),
      'larger/file': 'x'.repeat(20 * MIB),
    }),
  );
  for (const name of ['many', 'large']) expect((await marketplaces.stage(id, name)).name).toBe(name);
  for (const name of ['more', 'larger']) {
    await expect(marketplaces.stage(id, name)).rejects.toMatchObject({ code: 'plugin_too_large' });
  }
});

test('the twentieth marketplace is added, and the next is refused uncontacted', async () => {
  const { add, db } = setUp();
  for (let n = 1; n < 20; n += 1)
    db.run("INSERT INTO marketplaces VALUES (:n, '', :n, 0, 0, '', '', '')", { n: `${n}` });
  expect(await add(SMALL)).toHaveProperty('id');
  const before = requests;
  expect([await add('https://git.example.com/other.git'), requests]).toEqual(['too_many_marketplaces', before]);
});
