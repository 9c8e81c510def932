import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { interpret } from '../../../test/stack/bpf.ts';
import { seccompFilter } from './bpf.ts';
import { NO_NEW_NAMESPACES, shimFiles } from './shim.ts';

const [ALLOW, EPERM, ENOSYS, KILL] = [0x7fff0000, 0x50001, 0x50026, 0x80000000];
const NAMESPACE_FLAGS = [0x80, 0x20000, 0x2000000, 0x4000000, 0x8000000, 0x10000000, 0x20000000, 0x40000000];
// From the kernel's headers, apart from the tables under test.
const KERNELS = {
  x64: { audit: 0xc000003e, compat: 0x40000003, clone: 56, unshare: 272, setns: 308 },
  arm64: { audit: 0xc00000b7, compat: 0x40000028, clone: 220, unshare: 97, setns: 268 },
};

describe.each(Object.entries(KERNELS))('the %s filter', (architecture, { audit, compat, clone, unshare, setns }) => {
  const filter = seccompFilter(NO_NEW_NAMESPACES, architecture);

  test.each(NAMESPACE_FLAGS)('with flag %i denies the four namespace calls and no other', (flag) => {
    const verdicts = Array.from({ length: 600 }, (_, call) => [call, interpret(filter, audit, call, flag)]);
    const denied = Object.fromEntries(verdicts.filter(([, verdict]) => verdict !== ALLOW));
    expect(denied).toEqual({ [clone]: EPERM, [unshare]: EPERM, [setns]: EPERM, 435: ENOSYS });
  });

  test('allows forks and threads', () => {
    for (const flags of [0x1200011, 0x4111, 0x3d0f00]) expect(interpret(filter, audit, clone, flags)).toBe(ALLOW);
  });

  test('ends a process that uses other call numbers', () => {
    expect(interpret(filter, compat, 1)).toBe(KILL);
    expect(interpret(filter, audit, 0x40000000 | unshare)).toBe(KILL);
  });
});

test('the kernel enforces the filter that the shim adds, and threads still start', () => {
  const folder = mkdtempSync(join(tmpdir(), "the shim's $folder "));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const { path, content } of shimFiles(folder, 'bwrap', folder)) writeFileSync(path, content, { mode: 0o700 });
  const run = (bwrap, ...command) => execFileSync(bwrap, ['--dev-bind', '/', '/', ...command], { encoding: 'utf8' });
  const { clone, unshare, setns } = KERNELS[process.arch];
  const errors = `for ([${clone}, 0x10000011], [${unshare}, 0x10000000], [${setns}, -1], [435, 0]) {
    $result = syscall($$_[0], $$_[1], 0, 0, 0, 0);
    POSIX::_exit(0) if $result == 0 && $$_[0] == ${clone};
    print $result < 0 ? $! + 0 : "ok", " ";
  }`;

  const shim = join(folder, 'bwrap');
  expect(run('bwrap', 'perl', '-MPOSIX', '-e', errors)).toMatch(/^ok ok /);
  expect(run(shim, 'perl', '-MPOSIX', '-e', errors)).toBe('1 1 1 38 ');
  expect(run(shim, process.execPath, '-p', '6 * 7')).toContain('42');
});
