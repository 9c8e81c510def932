import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, onTestFinished, test } from 'vitest';

const SCRIPT = join(import.meta.dirname, '../../script/scan-repository.ts');
const DUMMY = `ghp_${'x'.repeat(36)}`;

function scan(files) {
  const cwd = mkdtempSync(join(tmpdir(), 'scan-'));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  execFileSync('git', ['init', '--quiet'], { cwd });
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(cwd, path)), { recursive: true });
    writeFileSync(join(cwd, path), content);
  }
  return spawnSync(process.execPath, [SCRIPT], { cwd, encoding: 'utf8' });
}

test('tokens and runtime state are named, and not printed', () => {
  const state = ['config/.storage/auth', 'data/bridge.sqlite-wal', 'data/codex/auth.json', 'data/token'];
  const { status, stdout } = scan({
    'a.ts': `// First\nconst key = '${DUMMY}';`,
    'b.tar.gz': gzipSync(DUMMY),
    ...Object.fromEntries(state.map((path) => [path, ''])),
  });
  expect(status).toBe(1);
  expect(stdout.trim().split('\n')).toEqual([
    'a.ts:2: a key or token',
    'b.tar.gz:1: a key or token',
    ...state.map((path) => `${path}: runtime state`),
  ]);
});

test('source that only speaks of tokens passes, and so does what git ignores', () => {
  expect(scan({ 'token.ts': 'const token = load();', '.gitignore': '.state/', '.state/token': DUMMY }).status).toBe(0);
});
