// Real Codex, signed out and in throwaway folders, with one part of its configuration spoilt.
import { once } from 'node:events';
import { mkdtempDisposableSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parse, stringify } from 'smol-toml';
import { expect, test } from 'vitest';
import { preparePaths } from '../settings/paths.ts';
import { Connection, UNWATCHED } from './connection.ts';
import { installedCodexFolder, prepareLaunch } from './launch.ts';
import { verifyCodex } from './verify.ts';

test.each([
  ['nothing is spoilt', () => {}, 'passed'],
  ['a hook is missing', ({ rules }) => delete rules.hooks.PreToolUse, 'did not load its PreToolUse hook'],
  ['a hook fails open', ({ rules }) => delete rules.hooks.PostToolUse[0].hooks[0].onFailure, 'its PostToolUse hook'],
  ['a hook sees only one tool', ({ rules }) => (rules.hooks.PreToolUse[0].matcher = 'Bash'), 'its PreToolUse hook'],
  ['hooks are off', ({ rules }) => (rules.features.hooks = false), 'its PreToolUse hook'],
  ["others' hooks may run", ({ rules }) => delete rules.allow_managed_hooks_only, 'did not load its requirements'],
  ['the gate is elsewhere', ({ config }) => (config.mcp_servers.gate.url += '2'), 'own two MCP servers'],
  ['plugins are on', ({ config }) => (config.features.plugins = true), 'plugin loader must be off'],
])('the check at the start of Codex, when %s', async (_what, spoil, outcome) => {
  using data = mkdtempDisposableSync(join(tmpdir(), 'verify-'));
  await using gate = createServer((socket) => socket.destroy()).listen(0, '127.0.0.1');
  await once(gate, 'listening');
  const gateOrigin = `http://127.0.0.1:${gate.address().port}`;
  const setting = { packageFolder: installedCodexFolder(), gateOrigin, scriptedService: gateOrigin };
  const paths = preparePaths(data.path, undefined);
  writeFileSync(paths.token, '');
  const launch = prepareLaunch(paths, setting);

  const files = [join(paths.codexRequirements, 'requirements.toml'), join(paths.codexHome, 'config.toml')];
  const [rules, config] = files.map((file) => parse(readFileSync(file, 'utf8')));
  spoil({ rules, config });
  for (const [at, content] of [rules, config].entries()) writeFileSync(files[at], stringify(content));

  const codex = new Connection(launch, UNWATCHED);
  await using _closing = { [Symbol.asyncDispose]: () => codex.close() };
  const clientInfo = { name: 'test', title: null, version: '1' };
  await codex.request('initialize', { clientInfo, capabilities: { experimentalApi: true } });
  codex.send({ method: 'initialized' });
  expect(await verifyCodex(codex, paths, setting).then(() => 'passed', String)).toContain(outcome);
});
