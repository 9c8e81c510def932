import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';

const PROGRAMS = ['bash', 'sh', 'dirname', 'env', 'flock', 'head', 'mkdir', 'node', 'sha256sum', 'tail', 'uname'];
const pathOf = (name) => execFileSync('bash', ['-c', `type -P ${name}`], { encoding: 'utf8' }).trim();

/** Runs set-up as an ordinary user with no bubblewrap, and a `sudo` that only notes what it was given. */
function setUp(typed?: string) {
  const cwd = mkdtempSync(join(tmpdir(), 'setup-'));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  const bin = join(cwd, 'bin');
  mkdirSync(bin);
  for (const name of PROGRAMS) symlinkSync(pathOf(name), join(bin, name));
  writeFileSync(join(bin, 'sudo'), '#!/bin/sh\necho "$*" >> sudo.log\n', { mode: 0o755 });
  for (const name of ['apt-get', 'npm'])
    writeFileSync(join(bin, name), '#!/bin/sh\nmkdir -p node_modules\n', { mode: 0o755 });
  for (const name of ['setup', 'env.sh'])
    cpSync(join(import.meta.dirname, '../../script', name), join(cwd, 'script', name));
  writeFileSync(join(cwd, 'package-lock.json'), '{}');

  const run = typed === undefined ? ['script/setup'] : [pathOf('script'), '-qec', 'script/setup', '/dev/null'];
  const user = ['--dev-bind', '/', '/', '--unshare-user', '--uid', '1000', '--setenv', 'PATH', bin, '--'];
  const { stdout, stderr } = spawnSync('bwrap', [...user, ...run], { cwd, encoding: 'utf8', input: typed ?? 'y\n' });
  const log = join(cwd, 'sudo.log');
  return { said: stdout + stderr, sudo: existsSync(log) ? readFileSync(log, 'utf8') : '' };
}

test.for([
  ['with no terminal', undefined],
  ['after Enter alone', '\n'],
] as const)('%s, set-up prints the command and does not use sudo', ([, typed]) => {
  expect(setUp(typed)).toEqual({ said: expect.stringContaining('sudo apt-get install bubblewrap'), sudo: '' });
});

test('after a yes, set-up installs with sudo', () => {
  expect(setUp('y\n').sudo).toMatch(/apt-get install .* bubblewrap/);
});
