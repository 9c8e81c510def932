// Only Codex's home is on the disk that fills, so the Bridge goes on storing what Codex cannot.
import {
  appendFileSync,
  globSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { say } from '../../dev/service/model.ts';
import { until } from '../../dev/stack/wait.ts';
import { bridgeForFile } from '../stack/fixture.ts';
import { findProcess, isRunning } from '../stack/processes.ts';

const DISK_BYTES = 32 * 1024 * 1024;
const PAGE_BYTES = 4096;
const dir = mkdtempSync(join(tmpdir(), 'codex-disk-'));
const home = join(dir, 'data/codex');
mkdirSync(home, { recursive: true, mode: 0o700 });
afterAll(() => rmSync(dir, { recursive: true, force: true }));
const mount = `mount -t tmpfs -o size=${DISK_BYTES},mode=700 none "$0" && exec "$@"`;
const { model, bridge } = await bridgeForFile({ dir, under: ['unshare', '-Urm', 'sh', '-c', mount, home] });

const codexPid = () => findProcess(bridge.pid, 'codex', 'app-server');

const inHome = (path) => join(`/proc/${bridge.pid}/root`, home, path);
const ballast = inHome('ballast');
const fillDisk = () => expect(() => writeFileSync(ballast, Buffer.alloc(DISK_BYTES))).toThrow('ENOSPC');

/** A file can grow to the end of its last page on a full disk, which may be all the room that loading a chat needs. */
function fillLastPages() {
  for (const name of globSync('**/*.jsonl', { cwd: inHome('sessions') })) {
    const path = inHome(`sessions/${name}`);
    appendFileSync(path, '\n'.repeat(PAGE_BYTES - (statSync(path).size % PAGE_BYTES)));
  }
}

/** Codex is killed before there is room again, with whatever it had yet to save. */
async function onFullDisk(work) {
  fillDisk();
  try {
    return await work();
  } finally {
    const pid = codexPid();
    process.kill(pid, 'SIGKILL');
    await until('Codex to end', () => !isRunning(pid));
    rmSync(ballast);
    await until('another Codex', codexPid);
    await bridge.waitForHealth('ready');
  }
}

test('a turn that Codex could not save is not forgotten', async () => {
  const chat = await bridge.newChat();
  await bridge.runTurn(chat, 'Remember the heron');
  model.when('Name a fish', [say(`${'Let me think. '.repeat(1000)}The pike.`)]);
  expect(await onFullDisk(() => bridge.runTurn(chat, 'Name a fish'))).toMatchObject({ status: 'completed' });

  await bridge.runTurn(chat, 'Which were they?');
  const [{ raw }] = model.requestsFor('Which were they?');
  expect(raw.match(/the heron|a fish|The pike/g)).toEqual(['the heron', 'a fish', 'The pike']);
});

test('a chat that Codex has no room to load says so, and goes on later', async () => {
  const chat = await bridge.newChat();
  await bridge.runTurn(chat, 'Remember the otter');
  await onFullDisk(() => {});
  fillLastPages();
  expect(await onFullDisk(() => bridge.runTurn(chat, 'No room'))).toMatchObject({ error: { code: 'disk_full' } });

  await bridge.runTurn(chat, 'Room again');
  expect(model.requestsFor('Room again')[0].raw).toContain('Remember the otter');
});

test('a first turn that Codex could not save is not forgotten', async () => {
  const chat = await bridge.newChat();
  expect(await onFullDisk(() => bridge.runTurn(chat, 'Remember the vole'))).toMatchObject({ status: 'completed' });

  await bridge.runTurn(chat, 'Which rodent?');
  expect(model.requestsFor('Which rodent?')[0].raw).toContain('Remember the vole');
});

test('a chat that Codex had no room to load goes on in the same Codex, with its whole record', async () => {
  const chat = await bridge.newChat();
  await bridge.runTurn(chat, 'Remember the mole');
  await onFullDisk(() => {});
  fillLastPages();
  fillDisk();
  expect(await bridge.runTurn(chat, 'No room yet')).toMatchObject({ error: { code: 'disk_full' } });
  rmSync(ballast);

  expect(await bridge.runTurn(chat, 'Which digger?')).toMatchObject({ status: 'completed' });
  expect(model.requestsFor('Which digger?')[0].raw).toContain('Remember the mole');
  expect(await bridge.items(chat)).not.toContainEqual(expect.objectContaining({ code: 'context_restored' }));
});

test('a chat that was unloaded with a turn unsaved goes on in the same Codex, and can be copied and deleted', async () => {
  const pid = codexPid();
  const chat = await bridge.newChat();
  await bridge.runTurn(chat, 'Remember the stoat');
  fillDisk();
  model.when('Name a bird', [say(`${'Let me think. '.repeat(1000)}The wren.`)]);
  await bridge.runTurn(chat, 'Name a bird');
  writeFileSync(join(chat.workspace, 'AGENTS.md'), 'A change here loads the thread again.');
  await bridge.runTurn(chat, 'Still no room');
  rmSync(ballast);

  expect(await bridge.runTurn(chat, 'Which two?')).toMatchObject({ status: 'completed' });
  const copy = await bridge.post(`/v1/chats/${chat.id}/fork`);
  expect(await bridge.runTurn(copy, 'Which two again?')).toMatchObject({ status: 'completed' });
  for (const prompt of ['Which two?', 'Which two again?']) {
    const [{ raw }] = model.requestsFor(prompt);
    expect(raw.match(/the stoat|a bird|The wren/g)).toEqual(['the stoat', 'a bird', 'The wren']);
  }

  for (const { id } of [chat, copy]) await bridge.request('DELETE', `/v1/chats/${id}`);
  const records = globSync('**/*.jsonl', { cwd: inHome('sessions') });
  expect(records.filter((path) => readFileSync(inHome(`sessions/${path}`), 'utf8').includes('the stoat'))).toEqual([]);
  expect(codexPid()).toBe(pid);
});
