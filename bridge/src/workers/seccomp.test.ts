import { describe, expect, test } from 'vitest';
import { interpret } from '../../../test/stack/bpf.ts';
import { STDIO } from './kinds/stdio.ts';
import { workerFilter } from './seccomp.ts';

const [ALLOW, EPERM, KILL] = [0x7fff0000, 0x50001, 0x80000000];
const [THREAD, FORK, NEW_USER] = [0x3d0f00, 0x1200011, 0x10000000];
// From the kernel's headers, apart from the table under test.
const KERNELS = {
  x64: { audit: 0xc000003e, other: 0x40000003, read: 0, clone: 56, mmap: 9, socket: 41, mount: 165, ptrace: 101 },
  arm64: { audit: 0xc00000b7, other: 0x40000028, read: 63, clone: 220, mmap: 222, socket: 198, mount: 40, ptrace: 117 },
};

describe.each(Object.entries(KERNELS))('on %s', (architecture, calls) => {
  const verdictsOf = (kind) => {
    const filter = workerFilter(kind, architecture);
    return (name: string, ...args: number[]) => interpret(filter, calls.audit, calls[name], ...args);
  };

  test('a package may start threads and map private memory, and little else', () => {
    const verdict = verdictsOf(STDIO);
    for (const call of [['read'], ['clone', THREAD], ['mmap', 0, 1, 3, 0x22]]) expect(verdict(...call)).toBe(ALLOW);
    const refused = [['clone', FORK], ['clone', THREAD | NEW_USER], ['mmap', 0, 1, 3, 0x21], ['socket', 1], ['mount']];
    for (const call of refused) expect(verdict(...call)).toBe(EPERM);
  });

  test('no kind may mount, trace or reach a hypervisor', () => {
    const verdict = verdictsOf({ ...STDIO, denials: [], innerSandbox: true });
    for (const call of [['mount'], ['ptrace'], ['socket', 40]]) expect(verdict(...call)).toBe(EPERM);
    for (const call of [
      ['socket', 2],
      ['clone', FORK | NEW_USER],
    ])
      expect(verdict(...call)).toBe(ALLOW);
  });

  test("another architecture's calls end the process", () => {
    expect(interpret(workerFilter(STDIO, architecture), calls.other, calls.read)).toBe(KILL);
  });
});
