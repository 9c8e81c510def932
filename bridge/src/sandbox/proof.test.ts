import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { preparePaths } from '../settings/paths.ts';
import { CANARY_VARIABLE, proveSandbox } from './proof.ts';

test('every attempt of the proof succeeds where there is no sandbox, and is named', async () => {
  const paths = preparePaths(mkdtempSync(join(tmpdir(), 'proof-')), undefined);
  for (const file of [paths.token, join(paths.codexHome, 'config.toml')]) writeFileSync(file, '');
  const server = createServer((socket) => socket.destroy());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const runs = [];
  onTestFinished(async () => {
    await Promise.allSettled(runs);
    server.close();
    rmSync(paths.data, { recursive: true });
  });

  const env = { PATH: process.env.PATH, [CANARY_VARIABLE]: '1' };
  const run = ([program, ...args], cwd) => {
    runs.push(promisify(execFile)(program, args, { cwd, env }));
    return runs.at(-1);
  };
  await expect(proveSandbox({ paths, openPort: server.address().port, run })).rejects.toThrow(
    /sign-in, read the Bridge's data, read another workspace, read Codex's environment, open a network connection, make a namespace, write outside/,
  );
});

test.each([
  ['label=local_codex_bridge//commands (enforce)', 'passed'],
  ['label=local_codex_bridge//commands (complain)', 'is not enforced'],
  ['label=docker-default (enforce)', 'is not enforced'],
  ['', 'no label'],
])('in the App, an otherwise sound sandbox that reports "%s": %s', async (label, outcome) => {
  const paths = preparePaths(mkdtempSync(join(tmpdir(), 'proof-')), undefined);
  onTestFinished(() => rmSync(paths.data, { recursive: true }));
  const run = async (_command, cwd, profile) => {
    if (profile === 'work') writeFileSync(join(cwd, profile), '');
    return { stdout: `${label}\n${readFileSync(join(cwd, 'canary'))}`, stderr: '' };
  };
  const proof = proveSandbox({ paths, openPort: 0, appArmor: true, run });
  expect(await proof.then(() => 'passed', String)).toContain(outcome);
});
