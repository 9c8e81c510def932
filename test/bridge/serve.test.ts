import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { globSync, readFileSync, statSync } from 'node:fs';
import { get } from 'node:https';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { ServeFlags } from '../../bridge/src/cli/serve.ts';
import { startBridge } from '../../dev/stack/bridge.ts';
import { ROOT, read } from '../manual/pages.ts';
import { bridgeForFile } from '../stack/fixture.ts';
import { descendants, isRunning } from '../stack/processes.ts';

const { model, bridge } = await bridgeForFile();

const modeOf = (path) => (statSync(path).mode & 0o777).toString(8);

test('listens on loopback unless told otherwise', () => {
  const port = Number(new URL(bridge.url).port).toString(16).toUpperCase().padStart(4, '0');
  const sockets = ['tcp', 'tcp6'].flatMap((table) => readFileSync(`/proc/net/${table}`, 'utf8').split('\n'));
  const listening = sockets.flatMap((line) => line.match(`(\\w+):${port} 0+:0000 0A`)?.[1] ?? []);
  expect(listening).toEqual(['0100007F']);
});

test('keeps its state from other users', async () => {
  await bridge.runTurn(await bridge.newChat(), 'Leave some state');
  expect(modeOf(bridge.tokenFile)).toBe('600');
  expect(bridge.token.length).toBeGreaterThanOrEqual(32);
  expect([bridge.data, bridge.workspaces].map(modeOf)).toEqual(['700', '700']);

  const entries = globSync(join(bridge.data, '*'));
  expect(entries).toContain(bridge.tokenFile);
  expect(entries.filter((path) => !modeOf(path).endsWith('00'))).toEqual([]);
});

test('refuses a second Bridge on the same data, and the first works on', async () => {
  await expect(startBridge({ model, dir: bridge.dir })).rejects.toThrow(/code 1 .*(already|another)/is);
  expect((await bridge.runTurn(await bridge.newChat(), 'Still there?')).status).toBe('completed');
});

test.each([
  [['--port', 'eighty'], /--port/],
  [['--no-sandbox'], /--no-sandbox/],
  [['--tls-cert', 'certificate.pem'], /--tls-key/],
  [['--tls-cert', 'missing.pem', '--tls-key', 'missing.pem'], /missing\.pem/],
])('refuses %j, and names the cause', async (args, cause) => {
  const error = await startBridge({ model, args }).catch((thrown) => thrown);
  expect(error.message).toMatch(cause);
  expect(error.message).not.toMatch(/^\s+at /m);
});

test('works without a temporary folder', async () => {
  const other = await startBridge({ model, env: { TMPDIR: join(bridge.dir, 'missing') } });
  onTestFinished(() => other.stop());
  await other.signIn();
  expect((await other.runTurn(await other.newChat(), 'Without one')).status).toBe('completed');
});

test('the help and the manual name every flag', () => {
  const help = execFileSync(join(ROOT, 'script/codex-bridge'), ['--help'], { encoding: 'utf8' });
  for (const text of [help, read('docs/guide/install.md')]) {
    expect(Object.keys(ServeFlags.shape).filter((flag) => !text.includes(`--${flag}`))).toEqual([]);
  }
});

test('serves TLS with the given certificate', async () => {
  const [cert, key] = ['cert.pem', 'key.pem'].map((name) => join(bridge.dir, name));
  const request = 'req -x509 -newkey ed25519 -nodes -subj /CN=bridge -addext subjectAltName=IP:127.0.0.1'.split(' ');
  execFileSync('openssl', [...request, '-out', cert, '-keyout', key], { stdio: 'pipe' });
  const secure = await startBridge({ model, args: ['--tls-cert', cert, '--tls-key', key], settle: false });
  onTestFinished(() => secure.stop());

  const options = { ca: readFileSync(cert), headers: { authorization: `Bearer ${secure.token}` } };
  const [response] = await once(get(`${secure.url}/v1/health`, options), 'response');
  expect(await json(response)).toMatchObject({ scripted: true });
  await expect(fetch(`${secure.url.replace('https:', 'http:')}/live`)).rejects.toThrow();
});

test.each(['SIGTERM', 'SIGINT'] as const)(
  '%s closes sockets, leaves no process, and keeps its identity',
  async (signal) => {
    const feed = await bridge.events();
    const identity = async () => [bridge.token, (await bridge.get('/link/info')).instance_id];
    const before = await identity();
    const children = descendants(bridge.pid).map(({ pid }) => pid);
    expect(children).not.toEqual([]);

    expect(await bridge.kill(signal)).toBe(0);
    expect(await feed.closed, 'closed with a handshake, not dropped').not.toBe(1006);
    await expect.poll(() => children.filter(isRunning)).toEqual([]);

    await bridge.restart();
    expect(await identity()).toEqual(before);
  },
);
