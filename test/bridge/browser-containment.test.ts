import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { WebSocket, WebSocketServer } from 'ws';
import { say, script } from '../../dev/service/model.ts';
import { isRunning } from '../stack/processes.ts';
import { webForFile } from '../stack/web.ts';

const { network, model, bridge, site, browse, browserProcesses } = await webForFile();
const nas = await site('http://nas.lan', 'Private');
network.names.set('inside.example.com', [nas.address]);
await site('http://calm.example.com', 'All is calm');

test('a page that redirects, embeds or re-resolves towards the LAN gets nothing', async () => {
  const hosts = ['nas.lan', nas.address, 'inside.example.com', 'mixed.example.com'];
  const echo = new WebSocketServer({ noServer: true });
  const sockets = await network.serve('http://socket.example.com', (_, response) => response.end());
  sockets.web.on('upgrade', (...upgrade) => echo.handleUpgrade(...upgrade, (socket) => socket.send('Live 21')));
  network.names.set('mixed.example.com', [sockets.address, nas.address]);
  await network.serve('http://redirect.example.com', (request, response) =>
    response.writeHead(302, { location: `http:/${request.url}` }).end(),
  );
  const embeds = hosts.map(
    (host) => `<img src="http://${host}/a"><iframe src="http://${host}/b"></iframe>
      <img src="http://redirect.example.com/${host}">
      <script>tries.push(fetch('http://${host}/c', { mode: 'no-cors' }), hear('ws://${host}/d'))</script>`,
  );
  const page = await site(
    'http://embeds.example.com',
    `<body><script>
       const tries = [];
       const hear = (url) => new Promise((onmessage, onerror) => Object.assign(new WebSocket(url), { onmessage, onerror }));
     </script>${embeds.join('')}<script>
       Promise.allSettled(tries).then(async (all) => document.body.append(
         all.filter(({ status }) => status === 'rejected').length + ' failed. ' + (await hear('ws://socket.example.com')).data));
     </script>`,
  );
  const { use } = await browse();
  await use('open', { url: 'http://embeds.example.com' });
  await expect.poll(() => use('read')).toContain('8 failed. Live 21');
  expect(await use('open', { url: 'http://redirect.example.com/nas.lan' })).toContain('not lead to the public');
  expect(await use('open', { url: 'http://inside.example.com' })).toContain('not lead to the public');

  network.names.set('embeds.example.com', [nas.address]);
  page.hangUp();
  expect(await use('open', { url: 'http://embeds.example.com/again' })).toContain('not lead to the public');
  expect(nas.connections()).toBe(0);
});

test('Home Assistant is refused by its own name, and by another name for its address', async () => {
  const home = await site('http://home.example.org', 'Home Assistant');
  network.names.set('alias.example.com', [home.address]);
  const link = new WebSocket(`${bridge.url}/link/socket`, { headers: { authorization: `Bearer ${bridge.token}` } });
  await once(link, 'open');
  link.send(JSON.stringify({ type: 'house_addresses', addresses: [], hosts: ['home.example.org'] }));
  link.close();
  await once(link, 'close');
  const { use, asked } = await browse();
  expect(await use('open', { url: 'http://HOME.example.org./api' })).toContain('your Home Assistant');
  expect(asked).toEqual([]);
  expect(await use('open', { url: 'http://alias.example.com' })).toContain('your Home Assistant');
  expect(home.connections()).toBe(0);
});

test('a download, an untrusted certificate and an unknown name each say so', async () => {
  await network.serve('http://files.example.com', (_, response) =>
    response.writeHead(200, { 'content-type': 'application/pdf' }).end('%PDF-1.4'),
  );
  const secure = await site('https://secure.example.com', 'Secure');
  const { use, chat } = await browse();
  expect(await use('open', { url: 'http://files.example.com/manual.pdf' })).toContain('downloads none');
  expect(await use('open', { url: 'secure.example.com' })).toContain('certificate is not trusted');
  expect(await use('open', { url: 'nowhere.example.com' })).toContain('could not be found');
  // These empty folders stand there for as long as a turn runs.
  const placeholders = ['.agents', '.aws', '.codex'];
  expect([secure.paths, readdirSync(chat.workspace, { recursive: true }).sort()]).toEqual([[], placeholders]);
});

test.each([
  [
    'a memory hog',
    'worker_memory',
    'used too much memory',
    'const all = []; for (;;) all.push(new Uint8Array(2e7).fill(1))',
  ],
  [
    'an endless script',
    'browser_stuck',
    'did not answer for 30 seconds',
    "const wait = new XMLHttpRequest(); wait.open('GET', '/never', false); wait.send()",
  ],
  [
    'an endless transfer',
    'browser_bytes',
    'more than 100 MB',
    "fetch('/endless').then((reply) => reply.body.pipeTo(new WritableStream()))",
  ],
])('%s ends with a clear message, and leaves no process', async (_, code, message, source) => {
  const url = `http://${code.replace('_', '-')}.example.com`;
  await network.serve(url, (request, response) => {
    const flood = () => response.write(Buffer.alloc(1e6));
    if (request.url === '/endless') response.on('drain', flood).write(Buffer.alloc(1e6));
    else if (request.url === '/') response.setHeader('content-type', 'text/html').end(`<script>${source}</script>`);
  });
  const { use, notices } = await browse();
  await use('open', { url: 'http://calm.example.com' });
  const processes = browserProcesses();
  let output = await use('open', { url });
  if (output.includes('Address:'))
    await expect.poll(async () => (output = await use('read'))).not.toContain('Address:');
  expect(output).toContain(message);
  expect(processes.filter(({ pid }) => isRunning(pid))).toEqual([]);
  expect(await notices()).toContain(code);
});

test('after a crash the browser starts afresh, and Stop ends it', async () => {
  const { use, turn } = await browse();
  await use('open', { url: 'http://calm.example.com' });
  const renderers = browserProcesses().filter(({ argv }) => argv.join().includes('--type=renderer'));
  for (const { pid } of renderers) process.kill(pid, 'SIGKILL');
  expect(await use('read')).toContain('The page crashed');
  expect(browserProcesses()).toEqual([]);
  expect(await use('open', { url: 'http://calm.example.com' })).toContain('All is calm');
  await bridge.post(`/v1/turns/${turn.id}/stop`);
  await expect.poll(browserProcesses).toEqual([]);
});

test('a machine that is short of memory is told so, and starts no browser', async () => {
  const [program = '', ...enter] = network.enter;
  const inside = (...command: string[]) => execFileSync(program, [...enter, ...command]);
  const meminfo = join(bridge.dir, 'meminfo');
  writeFileSync(meminfo, readFileSync('/proc/meminfo', 'utf8').replace(/MemAvailable:.*/, 'MemAvailable: 307200 kB'));
  const { use, notices } = await browse();
  await use('read');
  inside('mount', '--bind', meminfo, '/proc/meminfo');
  const output = await use('open', { url: 'http://calm.example.com' }).finally(() => inside('umount', '/proc/meminfo'));
  expect(output).toContain('of free memory, and there is 300 MB');
  expect([await notices(), browserProcesses()]).toEqual([['worker_low_memory'], []]);
  expect(await use('open', { url: 'http://calm.example.com' })).toContain('All is calm');
});

test('a turn has only so many steps and captures', async () => {
  const loop = `const seen = [];
    for (let n = 0; n < 21; n++) seen.push(await tools.mcp__tools__browser_save_pdf({}));
    for (let n = 21; n < 101; n++) seen.push(await tools.mcp__tools__browser_read({}));
    text([19, 20, 99, 100].map((n) => JSON.stringify(seen[n])).join());`;
  model.when('Keep going', [script(`// @exec: {"yield_time_ms": 80000}\n${loop}`)], [say('Done')]);
  await bridge.runTurn(await bridge.newChat(), 'Keep going');
  expect(model.requestsFor('Keep going').at(-1).outputs[0]).toMatch(/No page.*its 20 files.*No page.*its 100 steps/);
});
