// Real Codex with its hooks off and nobody watching, so only the shim stands in the way.
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { Connection, UNWATCHED } from '../../bridge/src/codex/connection.ts';
import { initialize } from '../../bridge/src/codex/initialize.ts';
import { installedCodexFolder, prepareLaunch } from '../../bridge/src/codex/launch.ts';
import { endClearance, recordClearance } from '../../bridge/src/sandbox/clearances.ts';
import { preparePaths } from '../../bridge/src/settings/paths.ts';
import { exec, patch, patchText, say, startModel, viaScript } from '../../dev/service/model.ts';
import { saveSignIn } from '../stack/sign-in.ts';

const model = await startModel();
const paths = preparePaths(mkdtempSync(join(tmpdir(), 'clearances-')), undefined);
await saveSignIn(model, paths.codexHome);
const setting = { packageFolder: installedCodexFolder(), gateOrigin: model.url, scriptedService: model.url };
const launch = prepareLaunch(paths, setting);
const requirements = join(paths.codexRequirements, 'requirements.toml');
writeFileSync(requirements, readFileSync(requirements, 'utf8').replace('hooks = true', 'hooks = false'));
let turnEnded = () => {};
const codex = new Connection(launch, {
  ...UNWATCHED,
  notify: ({ method }) => method === 'turn/completed' && turnEnded(),
});
await initialize(codex);

afterAll(async () => {
  await codex.close();
  await model.stop();
  rmSync(paths.data, { recursive: true });
});

async function runTurn(cwd, text) {
  const config = { 'mcp_servers.gate.enabled': false, 'mcp_servers.tools.enabled': false };
  const { thread } = await codex.request('thread/start', { cwd, permissions: 'work', approvalPolicy: 'never', config });
  const ended = new Promise((resolve) => (turnEnded = resolve));
  await codex.request('turn/start', { threadId: thread.id, input: [{ type: 'text', text, text_elements: [] }] });
  await ended;
}

/** Says whether the step made its file. */
async function attempt(step) {
  const cwd = mkdtempSync(join(paths.workspaces, 'chat-'));
  model.queue.push([step], [say('Done')]);
  await runTurn(cwd, 'Go');
  return readdirSync(cwd).includes('made');
}

const HUNK = '*** Add File: made\n+x';
const idOf = (step) => step[0].item.call_id;

test.each([
  ['a command', exec('touch made')],
  ['a command in another shell', exec('touch made', { shell: '/bin/sh' })],
  ['a command in code mode', viaScript('exec_command', { cmd: 'touch made' })],
  ['a patch', patch(HUNK)],
  ['a patch written as a command', exec(`apply_patch <<'EOF'\n${patchText(HUNK)}EOF`)],
])("%s does nothing on another command's clearance", async (_what, step) => {
  recordClearance(paths.clearances, 'command', 'another');
  expect(await attempt(step)).toBe(false);
});

test.each([
  ['command', exec('touch made')],
  ['patch', patch(HUNK)],
])('a %s works on its own clearance, until that ends', async (kind, step) => {
  recordClearance(paths.clearances, kind, idOf(step));
  expect(await attempt(step)).toBe(true);
  endClearance(paths.clearances, idOf(step));
  expect(await attempt(step)).toBe(false);
});

test('Codex reads a workspace only while some call is cleared', async () => {
  const cwd = mkdtempSync(join(paths.workspaces, 'chat-'));
  mkdirSync(join(cwd, '.agents/skills/shed'), { recursive: true });
  writeFileSync(join(cwd, '.agents/skills/shed/SKILL.md'), '---\nname: shed\ndescription: Sheds.\n---\nPaint it red.');
  async function findsSkill(text) {
    await runTurn(cwd, text);
    return model.requests.at(-1).raw.includes('Paint it red');
  }
  endClearance(paths.clearances, 'another');
  expect(await findsSkill('Use $shed once')).toBe(false);
  recordClearance(paths.clearances, 'read', 'another');
  expect(await findsSkill('Use $shed again')).toBe(true);
});
