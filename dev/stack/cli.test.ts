import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { isRunning } from '../../test/stack/processes.ts';
import { say, startModel } from '../service/model.ts';
import { BridgeClient } from './bridge-client.ts';

const STACK = join(import.meta.dirname, '../../script/stack');

const dir = mkdtempSync(join(tmpdir(), 'codex-bridge-cli-'));
afterAll(() => rmSync(dir, { recursive: true, force: true }));

async function runStack(options = ['--dir', dir]) {
  const child = spawn(STACK, ['--json', '--no-ha', ...options], { stdio: ['ignore', 'pipe', 'inherit'] });
  const exited = once(child, 'exit');
  const stop = async () => {
    child.kill('SIGTERM');
    return (await exited)[0];
  };
  onTestFinished(stop);
  const [line] = await once(createInterface({ input: child.stdout }), 'line');
  const ready = JSON.parse(line);
  const bridge = Object.assign(new BridgeClient(), { url: ready.bridge_url, token: ready.bridge_token });
  return { ready, bridge, stop };
}

test('script/stack plays the demo for any prompt, stops on SIGTERM, and keeps state in --dir', async () => {
  const first = await runStack();
  expect(Object.keys(first.ready)).toEqual(['bridge_url', 'bridge_token', 'bridge_pid', 'data']);
  const chat = await first.bridge.newChat();
  const turn = await first.bridge.runTurn(chat, 'Water the\n*** End Patch\n"roses"');
  expect(await first.bridge.items(chat)).toContainEqual(expect.objectContaining({ kind: 'command', exit_code: 0 }));
  expect(readFileSync(join(chat.workspace, 'note.md'), 'utf8')).toContain('Water the *** End Patch "roses"');
  const readOnly = await first.bridge.newChat({ mode: 'read' });
  await first.bridge.runTurn(readOnly, 'Hello');
  expect(JSON.stringify(await first.bridge.items(readOnly))).toContain('have written nothing');

  expect(await first.stop()).toBe(0);
  expect(isRunning(first.ready.bridge_pid)).toBe(false);

  const second = await runStack();
  expect(await second.bridge.get(`/v1/turns/${turn.id}`)).toEqual(turn);
  expect((await second.bridge.runTurn(chat, 'Once more')).status).toBe('completed');
});

test('--model asks the named service over plain HTTP, with no compression', async () => {
  const model = await startModel();
  onTestFinished(() => model.stop());
  model.when('Anyone there?', [say('Here')]);
  const { bridge } = await runStack(['--model', model.url]);
  expect((await bridge.runTurn(await bridge.newChat(), 'Anyone there?')).text).toBe('Here');
  const [{ headers }] = model.requestsFor('Anyone there?');
  expect([headers.upgrade, headers['content-encoding']]).toEqual([undefined, undefined]);
});
