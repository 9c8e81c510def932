import { MIB, type WorkerKind } from '../kind.ts';
import { refuse, refuseAll } from '../seccomp.ts';

const CLONE_THREAD = 0x1_0000;
const MAP_SHARED = 0x1;

/** One Python process. In the App it may run only /usr/local/bin/python3.14, with its package mounted at /package. */
export const STDIO: WorkerKind = {
  name: 'stdio',
  title: 'The MCP package',
  limits: {
    lifetimeMs: 60 * 60_000,
    tasks: 32,
    memoryBytes: 192 * MIB,
    allocationBytes: 512 * MIB,
    scratchBytes: 16 * MIB,
    descriptors: 64,
    messageBytes: MIB,
    messages: 20_000,
    outputBytes: 64 * MIB,
    logBytes: MIB,
  },
  channel: { input: 0, output: 1, separator: '\n' },
  extraPipes: 0,
  environment: {},
  denials: [
    ...refuseAll('socket', 'fork', 'vfork', 'inotify_init', 'inotify_init1'),
    refuse('clone', { argument: 0, noBitOf: CLONE_THREAD }),
    // Shared memory can be filled and unmapped, and would then count against no limit.
    refuse('memfd_create'),
    refuse('mmap', { argument: 3, anyBitOf: MAP_SHARED }),
  ],
  innerSandbox: false,
};
