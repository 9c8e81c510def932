// Wires real Codex to a gate whose policy and audit log the test controls.
import { once } from 'node:events';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { askNobody } from '../../bridge/src/codex/connection.ts';
import { installedCodexFolder } from '../../bridge/src/codex/launch.ts';
import { Placeholders } from '../../bridge/src/codex/placeholders.ts';
import { CommandLimits } from '../../bridge/src/codex/runaway/limits.ts';
import { CodexRuntime } from '../../bridge/src/codex/runtime.ts';
import { Threads } from '../../bridge/src/codex/threads.ts';
import { Feed } from '../../bridge/src/events/feed.ts';
import { Approvals } from '../../bridge/src/gate/approvals.ts';
import { Catalogue } from '../../bridge/src/gate/catalogue.ts';
import { Consent } from '../../bridge/src/gate/consent.ts';
import { Gate } from '../../bridge/src/gate/gate.ts';
import { Grants, grantsSchema } from '../../bridge/src/gate/grants.ts';
import { hookService } from '../../bridge/src/gate/hook-service.ts';
import { openMcpEndpoint } from '../../bridge/src/gate/mcp-endpoint.ts';
import { toolsService } from '../../bridge/src/gate/tools-service.ts';
import { preparePaths } from '../../bridge/src/settings/paths.ts';
import { SettingsStore, settingsSchema } from '../../bridge/src/settings/settings.ts';
import { BackupGuard } from '../../bridge/src/store/backup-guard.ts';
import { openDatabase } from '../../bridge/src/store/migrate.ts';
import { StateFiles } from '../../bridge/src/store/state-files.ts';
import { Workspaces } from '../../bridge/src/workspaces/workspaces.ts';
import { exec, patch, patchText, say, startModel, viaScript } from '../../dev/service/model.ts';
import { saveSignIn } from '../stack/sign-in.ts';

const log = { debug() {}, info() {}, warn() {}, error() {} };
const paths = preparePaths(mkdtempSync(join(tmpdir(), 'gate-')), undefined);
const workspaces = new Workspaces(paths);
const model = await startModel();
const feed = new Feed();
const db = openDatabase(paths.database, [settingsSchema, grantsSchema]);
const recorders = new Map();
const audit = { record: (event) => recorders.get(event.chat_id)?.(event), note() {} };
const settings = new SettingsStore(db, feed, {});
const catalogue = new Catalogue(settings, () => []);
const grants = new Grants(db, feed, audit, { kinds: () => [], holders: () => [] });
const approvals = new Approvals(feed, audit, grants, () => {});
const gate = new Gate({
  catalogue,
  audit,
  consent: new Consent(grants),
  approvals,
  async beforeActing() {},
  async beforeWrite() {},
});
const commandLimits = new CommandLimits(settings, paths.workspaces);
const parts = { paths, gate, catalogue, audit, commandLimits, screen: async () => undefined };
const services = { gate: hookService(parts), tools: toolsService(parts) };
const endpoint = await openMcpEndpoint(0);
endpoint.serve(services, log);
await saveSignIn(model, paths.codexHome);
const setting = { packageFolder: installedCodexFolder(), gateOrigin: endpoint.origin, scriptedService: model.url };
const runtime = new CodexRuntime({ paths, setting, feed, log, askPerson: askNobody });
const threads = new Threads(runtime, new Placeholders(new BackupGuard(new StateFiles(paths.data), log)));
runtime.start();
await once(runtime, 'ready');

afterAll(async () => {
  await runtime.stop();
  endpoint.close();
  db.close();
  await model.stop();
  rmSync(paths.data, { recursive: true });
});

/** Runs a turn of one step that tries to make a file, in a new chat. Without `terms`, the gate knows of no turn. */
async function attempt(slug, step, terms?) {
  const chatId = workspaces.create('chat');
  const workspace = workspaces.open(chatId);
  const { signal } = new AbortController();
  const turn = { chatId, workspace, signal, mode: 'auto', actor: { attended: true }, origin: { kind: 'chat' } };
  recorders.set(chatId, terms?.record);
  if (terms) gate.admit({ ...turn, policies: terms.policies ?? [], report() {} });
  const scratch = workspaces.scratchOf(chatId);
  const offer = { instructions: '', toolset: '', builtIns: ['exec_command'], skillsOff: [], attended: true };
  const thread = await threads.acquire(
    null,
    { ...offer, workspace, scratch, capability: gate.capabilityOf(chatId) },
    slug,
  );
  model.when(chatId, [step], [say('Done')]);
  const request = { text: chatId, profile: 'work', model: slug, effort: 'low', signal };
  expect(await thread.run(request, { started() {}, item() {}, delta() {} })).toEqual({ status: 'completed' });
  return { made: existsSync(join(workspace, 'made')), output: model.requestsFor(chatId).at(-1).outputs.join() };
}

const { data: models } = await runtime.connection.request('model/list', {});
const defaultModel = models.find(({ isDefault }) => isDefault).model;
const HUNK = '*** Add File: made\n+x';

describe.each([
  ['a direct command', 'gpt-5.5', 'exec_command', () => exec('touch made')],
  ['a direct patch', 'gpt-5.5', 'apply_patch', () => patch(HUNK)],
  ['a command in code mode', defaultModel, 'exec_command', () => viaScript('exec_command', { cmd: 'touch made' })],
  ['a patch in code mode', defaultModel, 'apply_patch', () => viaScript('apply_patch', patchText(HUNK))],
])('%s', (_name, slug, tool, step) => {
  test("is decided by its own chat's turn, while another chat runs", async () => {
    const seen = [];
    const [allowed, refused] = await Promise.all([
      attempt(slug, step(), { record: (event) => seen.push(event) }),
      attempt(slug, step(), { policies: [{ allow: [], deny: [tool] }] }),
    ]);
    expect(seen).toMatchObject([{ verdict: 'allow', subject: expect.stringContaining(tool) }]);
    expect(allowed.made).toBe(true);
    expect(refused).toEqual({ made: false, output: expect.stringContaining('tool policy does not allow') });
  });

  test('is blocked when the gate fails', async () => {
    const record = () => {
      throw new Error('broken');
    };
    expect((await attempt(slug, step(), { record })).made).toBe(false);
  });

  test('is blocked outside a running turn', async () => {
    expect(await attempt(slug, step())).toEqual({ made: false, output: expect.stringContaining('running turn') });
  });
});
