// Real Codex under the policies that a ChatGPT workspace can send it.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, onTestFinished, test } from 'vitest';
import { WebSocket } from 'ws';
import { Connection, UNWATCHED } from '../../bridge/src/codex/connection.ts';
import { initialize } from '../../bridge/src/codex/initialize.ts';
import { installedCodexFolder, prepareLaunch } from '../../bridge/src/codex/launch.ts';
import { preparePaths } from '../../bridge/src/settings/paths.ts';
import { call, exec, hold, patch, say, viaScript } from '../../dev/service/model.ts';
import { until } from '../../dev/stack/wait.ts';
import { bridgeForFile } from '../stack/fixture.ts';

const { model, bridge } = await bridgeForFile({ signIn: false });
const savedPolicy = join(bridge.data, 'codex/cloud-config-bundle-cache.json');
const HOOKS_OFF = { requirements: '[features]\nhooks = false' };
const HARMLESS = {
  requirements: `
allowed_approval_policies = ["on-request", "never"]
allowed_sandbox_modes = ["read-only", "workspace-write"]
allowed_web_search_modes = ["cached"]
enforce_residency = "us"
application.network.enabled = false
features = { hooks = true, memories = false }
mcp_servers.docs.identity.url = "http://127.0.0.1:9/docs"
rules.prefix_rules = [{ pattern = [{ token = "shutdown" }], decision = "forbidden" }]`,
  config: `
model_verbosity = "low"
approval_policy = "on-request"
sandbox_mode = "danger-full-access"
features.plugins = true`,
};

const refused = (code = 'workspace_policy') =>
  until(`the cause to be ${code}`, async () => {
    const { cause } = await bridge.get('/v1/health');
    return cause?.code === code && cause;
  });
const made = (name) => readdirSync(bridge.workspaces, { recursive: true }).some((path) => path.endsWith(name));

async function signInUnder(policy, plan = 'enterprise') {
  Object.assign(model.account, { policy, plan });
  await bridge.post('/v1/account/login');
}

async function signOut() {
  expect(await bridge.post('/v1/account/logout')).toMatchObject({ status: 'signed_out' });
  await bridge.waitForHealth('ready');
}

async function askAssist(text) {
  const socket = new WebSocket(`${bridge.url}/link/assist`, { headers: { authorization: `Bearer ${bridge.token}` } });
  onTestFinished(() => socket.close());
  await once(socket, 'open');
  socket.send(JSON.stringify({ source: 'assist', attended: true, text }));
  return JSON.parse(String((await once(socket, 'message'))[0]));
}

async function expectNoTurn(code = 'workspace_policy') {
  const text = randomUUID();
  const reply = await bridge.request('POST', `/v1/chats/${chat.id}/turns`, { text });
  expect([reply.status, JSON.stringify(reply.body)]).toEqual([503, expect.stringContaining(`"${code}"`)]);
  expect((await bridge.get('/v1/capabilities')).chat.reason).toContain("workspace's policy");
  expect(await askAssist(text)).toMatchObject({ type: 'error', code });
  expect(model.requestsFor(text)).toEqual([]);
}

/** A command waits for approval in Ask mode, and is confined when it runs. */
async function expectGatedTurn() {
  const name = randomUUID();
  model.when(name, [exec(`touch ${name}; cat ${bridge.tokenFile}`)], [say('Done')]);
  const turn = await bridge.send(await bridge.newChat({ mode: 'ask' }), name);
  await bridge.waitForTurn(turn, 'waiting');
  expect(made(name)).toBe(false);
  const [approval] = (await bridge.get('/v1/approvals')).items;
  await bridge.post(`/v1/approvals/${approval.id}`, { decision: 'approve' });
  await bridge.waitForTurn(turn, 'completed');
  expect(made(name)).toBe(true);
  expect(model.requestsFor(name).at(-1).outputs[0]).toContain('No such file');
}

/** Does what Codex does every quarter of an hour, which it cannot be made to do sooner. */
function refreshPolicy(policy) {
  model.account.policy = policy;
  const saved = JSON.parse(readFileSync(savedPolicy, 'utf8'));
  saved.signed_payload.bundle.requirements_toml.enterprise_managed[0].contents = policy.requirements;
  writeFileSync(`${savedPolicy}.new`, JSON.stringify(saved));
  renameSync(`${savedPolicy}.new`, savedPolicy);
}

const chat = await bridge.newChat();
beforeEach(signOut);

test.each(['enterprise', 'business', 'edu'])(
  'on the %s plan, a policy without hooks stops every turn',
  async (plan) => {
    await signInUnder(HOOKS_OFF, plan);
    expect((await refused()).message).toContain('features.hooks');
    await expectNoTurn();
  },
);

test('signing out of a refused account revokes it, and another account then works', async () => {
  await signInUnder(HOOKS_OFF);
  await refused();
  model.accountRequests.length = 0;
  await signOut();
  expect(model.accountRequests).toContain('POST /oauth/revoke');
  await signInUnder(HOOKS_OFF, 'plus');
  await bridge.waitForAccount('signed_in');
  await expectGatedTurn();
});

const OWN_HOOK = '[[hooks.SessionStart]]\nhooks = [{ type = "command", command = "true" }]';
test.each([
  ['hooks.SessionStart', { requirements: OWN_HOOK }],
  ['permissions.work', { requirements: '[permissions.work.filesystem]\n"/var" = "read"' }],
  ['allowed_approval_policies', { requirements: 'allowed_approval_policies = ["on-request"]' }],
  ['allowed_web_search_modes', { requirements: 'allowed_web_search_modes = ["live"]' }],
  ['features.unified_exec_tty', { requirements: 'features.unified_exec_tty = true' }],
  ['mcp_servers.gate', { requirements: 'mcp_servers.gate.identity.url = "http://127.0.0.1:9/gate"' }],
  ['mcp_servers.other', { config: 'mcp_servers.other.command = "true"' }],
  ['notify', { config: 'notify = ["true"]' }],
])('a policy that sets %s is refused by name', async (name, policy) => {
  await signInUnder(policy);
  expect((await refused()).message).toContain(name);
  await expectNoTurn();
});

test('a policy that limits the hosts which Codex may reach is refused by name, and sign-out ends that', async () => {
  await signInUnder({ requirements: 'application.network.domains."chatgpt.com" = "allow"' });
  expect((await refused()).message).toContain('application.network');
  await signOut();
});

test('a harmless policy keeps working, also after a restart and a renewed token', async () => {
  await signInUnder(HARMLESS);
  await bridge.waitForAccount('signed_in');
  await expectGatedTurn();
  await bridge.restart();
  await bridge.waitForAccount('signed_in');
  model.accountRequests.length = 0;
  model.tokens.expire();
  model.dropSockets();
  expect((await bridge.runTurn(chat, 'Renew')).status).toBe('completed');
  expect(model.accountRequests).toContain('POST /oauth/token');
  await expectGatedTurn();
});

test('a refusal holds across a restart, and ends by itself once the policy is mended', async () => {
  await signInUnder(HOOKS_OFF);
  await refused();
  await bridge.restart();
  await refused();
  await expectNoTurn();
  model.account.policy = HARMLESS;
  await bridge.waitForHealth('ready');
  await bridge.waitForAccount('signed_in');
  expect((await bridge.runTurn(chat, 'Mended')).status).toBe('completed');
});

test('a policy that Codex saved earlier is refused at the next start, and fetched afresh', async () => {
  await signInUnder(HARMLESS);
  await bridge.waitForAccount('signed_in');
  await bridge.kill('SIGTERM');
  rmSync(savedPolicy);
  model.account.policy = HOOKS_OFF;
  const setting = { packageFolder: installedCodexFolder(), gateOrigin: model.url, scriptedService: model.url };
  const codex = new Connection(prepareLaunch(preparePaths(bridge.data, bridge.workspaces), setting), UNWATCHED);
  await initialize(codex);
  await codex.request('configRequirements/read', undefined);
  await codex.close();

  model.account.policy = HARMLESS;
  await bridge.restart();
  await bridge.waitForHealth('ready');
  expect(bridge.log).toContain('policy sets features.hooks');
  await bridge.waitForAccount('signed_in');
  await expectGatedTurn();
});

test.each(['off', 'all'])(
  'a policy that arrives between two turns stops the second (guardian %s)',
  async (guardian) => {
    await bridge.patch('/v1/settings', { guardian });
    onTestFinished(() => bridge.patch('/v1/settings', { guardian: 'off' }));
    await signInUnder(HARMLESS);
    await bridge.waitForAccount('signed_in');
    await bridge.runTurn(chat, 'Before the change');
    const rated = model.guardian.requests.length;
    refreshPolicy(HOOKS_OFF);
    const reply = await bridge.request('POST', `/v1/chats/${chat.id}/turns`, { text: 'After the change' });
    await refused();
    await signOut();
    if (reply.status < 300) expect((await bridge.waitForTurn(reply.body)).status).toBe('failed');
    expect(model.requestsFor('After the change')).toEqual([]);
    expect(model.guardian.requests).toHaveLength(rated);
  },
);

test('a policy that arrives during a turn ends it', async () => {
  await signInUnder(HARMLESS);
  await bridge.waitForAccount('signed_in');
  const held = hold();
  model.when('Under way', [held, say('Late')]);
  const turn = await bridge.send(chat, 'Under way');
  await held.reached;
  refreshPolicy(HOOKS_OFF);
  expect(await bridge.waitForTurn(turn)).toMatchObject({ status: 'failed', error: { code: 'workspace_policy' } });
  held.release();
});

test('a plan that gains a policy with a renewed token is refused when Codex first loads it', async () => {
  await signInUnder(HOOKS_OFF, 'plus');
  await bridge.waitForAccount('signed_in');
  model.account.plan = 'enterprise';
  model.tokens.expire();
  model.dropSockets();
  await bridge.runTurn(chat, 'Renew into a workspace');
  await bridge.restart();
  await refused();
  await expectNoTurn();
});

test('a policy that Codex cannot load is named, and sign-out works though Codex cannot start', async () => {
  await signInUnder({ requirements: 'not [ TOML' });
  await refused('workspace_policy_unavailable');
  await bridge.restart();
  await refused('workspace_policy_unavailable');
  await expectNoTurn('workspace_policy_unavailable');
  await signOut();
  expect(existsSync(join(bridge.data, 'codex/auth.json'))).toBe(false);
});

test('waiting on a command that was cleared is no skipped hook', async () => {
  await signInUnder({}, 'plus');
  await bridge.waitForAccount('signed_in');
  const session = ({ outputs }) => Number(outputs[0].match(/session ID (\d+)/)[1]);
  model.when(
    'Wait for it',
    [exec('sleep 2; echo $((40 + 2))', { yield_time_ms: 250 })],
    (request) => [call('write_stdin', { session_id: session(request), yield_time_ms: 60_000 })],
    [say('Done')],
  );
  expect((await bridge.runTurn(await bridge.newChat({ mode: 'auto' }), 'Wait for it')).status).toBe('completed');
  expect(model.requestsFor('Wait for it').at(-1).outputs.at(-1)).toMatch(/^42$/m);
});

test.each([
  ['a command', (name) => exec(`touch ${name}`)],
  ['a command in code mode', (name) => viaScript('exec_command', { cmd: `touch ${name}` })],
  ['a patch', (name) => patch(`*** Add File: ${name}\n+x`)],
])('%s for which no hook was called does nothing, and ends the turn and Codex', async (_what, step) => {
  await signInUnder({}, 'plus');
  await bridge.waitForAccount('signed_in');
  // Behind every check: Codex reads this file again for each thread.
  await bridge.runTurn(chat, 'Let the checks of the sign-in end');
  const requirements = join(bridge.data, 'codex-requirements/requirements.toml');
  writeFileSync(requirements, readFileSync(requirements, 'utf8').replace('hooks = true', 'hooks = false'));
  const name = randomUUID();
  model.when(name, [step(name)], [say('Done')]);
  const turn = await bridge.runTurn(await bridge.newChat({ mode: 'ask' }), name);
  expect(turn).toMatchObject({ status: 'failed', error: { code: 'gate_skipped' } });
  expect(made(name)).toBe(false);
  await bridge.waitForHealth('ready');
});
