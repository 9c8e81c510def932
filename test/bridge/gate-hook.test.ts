// Wires real Codex to a gate whose check the test controls.
import { once } from 'node:events';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { installedCodexFolder } from '../../bridge/src/codex/launch.ts';
import { CodexRuntime } from '../../bridge/src/codex/runtime.ts';
import { Threads } from '../../bridge/src/codex/threads.ts';
import { Feed } from '../../bridge/src/events/feed.ts';
import { Gate } from '../../bridge/src/gate/gate.ts';
import { hookService } from '../../bridge/src/gate/hook-service.ts';
import { serveMcp } from '../../bridge/src/gate/mcp-endpoint.ts';
import { preparePaths } from '../../bridge/src/settings/paths.ts';
import { Workspaces } from '../../bridge/src/workspaces/workspaces.ts';
import { exec, patch, patchText, say, startModel, viaScript } from '../stack/model.ts';

const log = { debug() {}, info() {}, warn() {}, error() {} };
const paths = preparePaths(mkdtempSync(join(tmpdir(), 'gate-')), undefined);
const workspaces = new Workspaces(paths);
const model = await startModel();
const checks = new Map();
const gate = new Gate([(call, turn) => checks.get(turn.chatId)(call)]);
const endpoint = await serveMcp({ gate: hookService(gate) }, 0, log);
const setting = { packageFolder: installedCodexFolder(), gateOrigin: endpoint.origin, scriptedService: model.url };
const runtime = new CodexRuntime({ paths, setting, feed: new Feed(), log });
const threads = new Threads(runtime);
runtime.start();
await once(runtime, 'ready');

afterAll(async () => {
  await runtime.stop();
  endpoint.close();
  await model.stop();
  rmSync(paths.data, { recursive: true });
});

/** Runs a turn of one step that tries to make a file, in a new chat. Without `check`, the gate knows of no turn. */
async function attempt(slug, step, check?) {
  const chatId = workspaces.create('chat');
  const workspace = workspaces.open(chatId);
  const { signal } = new AbortController();
  checks.set(chatId, check);
  if (check) gate.admit({ chatId, signal, report() {} });
  const scratch = workspaces.scratchOf(chatId);
  const thread = await threads.acquire(null, { workspace, scratch, capability: gate.capabilityOf(chatId) });
  model.when(chatId, [step], [say('Done')]);
  const request = { text: chatId, profile: 'work', model: slug, effort: 'low', signal };
  expect(await thread.run(request, { started() {}, item() {}, delta() {} })).toEqual({ status: 'completed' });
  return { made: existsSync(join(workspace, 'made')), output: model.requestsFor(chatId).at(-1).outputs.join() };
}

const { data: models } = await runtime.connection.request('model/list', {});
const defaultModel = models.find(({ isDefault }) => isDefault).model;
const HUNK = '*** Add File: made\n+x';

describe.each([
  ['a direct command', 'gpt-5.5', 'Bash', () => exec('touch made')],
  ['a direct patch', 'gpt-5.5', 'apply_patch', () => patch(HUNK)],
  ['a command in code mode', defaultModel, 'Bash', () => viaScript('exec_command', { cmd: 'touch made' })],
  ['a patch in code mode', defaultModel, 'apply_patch', () => viaScript('apply_patch', patchText(HUNK))],
])('%s', (_name, slug, tool, step) => {
  test("is decided by its own chat's turn, while another chat runs", async () => {
    const seen = [];
    const [allowed, refused] = await Promise.all([
      attempt(slug, step(), (call) => void seen.push(call)),
      attempt(slug, step(), () => ({ code: 'no', message: 'Not in this chat.' })),
    ]);
    expect(seen).toMatchObject([{ tool, input: { command: expect.stringContaining('made') } }]);
    expect(allowed.made).toBe(true);
    expect(refused).toEqual({ made: false, output: expect.stringContaining('Not in this chat') });
  });

  test('is blocked when the gate fails', async () => {
    expect((await attempt(slug, step(), () => Promise.reject(new Error('broken')))).made).toBe(false);
  });

  test('is blocked outside a running turn', async () => {
    expect(await attempt(slug, step())).toEqual({ made: false, output: expect.stringContaining('running turn') });
  });
});
