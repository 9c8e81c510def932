// Only Codex's home is on the disk that fills, so the Bridge goes on storing what Codex cannot.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { bridgeForFile } from '../stack/fixture.ts';
import { say } from '../stack/model.ts';
import { findProcess, isRunning } from '../stack/processes.ts';
import { until } from '../stack/wait.ts';

const DISK_BYTES = 32 * 1024 * 1024;
const dir = mkdtempSync(join(tmpdir(), 'codex-disk-'));
const home = join(dir, 'data/codex');
mkdirSync(home, { recursive: true, mode: 0o700 });
afterAll(() => rmSync(dir, { recursive: true, force: true }));
const mount = `mount -t tmpfs -o size=${DISK_BYTES},mode=700 none "$0" && exec "$@"`;
const { model, bridge } = await bridgeForFile({ dir, under: ['unshare', '-Urm', 'sh', '-c', mount, home] });

const codexPid = () => findProcess(bridge.pid, 'codex', 'app-server');

/** Codex is killed before there is room again, with whatever it had yet to save. */
async function onFullDisk(work) {
  const ballast = join(`/proc/${bridge.pid}/root`, home, 'ballast');
  expect(() => writeFileSync(ballast, Buffer.alloc(DISK_BYTES))).toThrow('ENOSPC');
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
