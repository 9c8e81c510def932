import { constants } from 'node:os';
import { type Architecture, type Denial, seccompFilter } from '../sandbox/bpf.ts';
import { NO_NEW_NAMESPACES } from '../sandbox/shim.ts';
import type { WorkerKind } from './kind.ts';

const { EPERM } = constants.errno;

/** Each call's number on amd64, and on aarch64 if it exists there. */
export const CALLS = {
  acct: [163, 89],
  add_key: [248, 217],
  bpf: [321, 280],
  chroot: [161, 51],
  clone: [56, 220],
  delete_module: [176, 106],
  fanotify_init: [300, 262],
  finit_module: [313, 273],
  fork: [57],
  fsconfig: [431, 431],
  fsmount: [432, 432],
  fsopen: [430, 430],
  fspick: [433, 433],
  init_module: [175, 105],
  inotify_init: [253],
  inotify_init1: [294, 26],
  io_uring_enter: [426, 426],
  io_uring_register: [427, 427],
  io_uring_setup: [425, 425],
  kexec_file_load: [320, 294],
  kexec_load: [246, 104],
  keyctl: [250, 219],
  memfd_create: [319, 279],
  memfd_secret: [447, 447],
  mmap: [9, 222],
  mount: [165, 40],
  mount_setattr: [442, 442],
  move_mount: [429, 429],
  mq_open: [240, 180],
  msgget: [68, 186],
  open_by_handle_at: [304, 265],
  open_tree: [428, 428],
  open_tree_attr: [467, 467],
  perf_event_open: [298, 241],
  pidfd_getfd: [438, 438],
  pivot_root: [155, 41],
  process_vm_readv: [310, 270],
  process_vm_writev: [311, 271],
  ptrace: [101, 117],
  quotactl: [179, 60],
  reboot: [169, 142],
  request_key: [249, 218],
  semget: [64, 190],
  setns: [308, 268],
  shmget: [29, 194],
  socket: [41, 198],
  swapoff: [168, 225],
  swapon: [167, 224],
  syslog: [103, 116],
  umount2: [166, 39],
  unshare: [272, 97],
  userfaultfd: [323, 282],
  vfork: [58],
} satisfies Record<string, [number, number?]>;

export function refuse(name: keyof typeof CALLS, when?: Denial['when']): Denial {
  const [x64, arm64] = CALLS[name];
  return { call: { x64, ...(arm64 && { arm64 }) }, errno: EPERM, ...(when && { when }) };
}

export const refuseAll = (...names: (keyof typeof CALLS)[]) => names.map((name) => refuse(name));

const EVERY_WORKER = [
  // AppArmor's rules follow the paths that a process sees.
  ...refuseAll('mount', 'umount2', 'pivot_root', 'setns', 'open_by_handle_at', 'mount_setattr', 'move_mount'),
  ...refuseAll('fsopen', 'fsconfig', 'fsmount', 'fspick', 'open_tree', 'open_tree_attr'),
  // Its namespace's first process must stay bubblewrap's, because ending that one ends them all.
  ...refuseAll('ptrace', 'process_vm_readv', 'process_vm_writev', 'pidfd_getfd'),
  // Parts of the kernel that no namespace divides, or that get round a filter.
  ...refuseAll('add_key', 'keyctl', 'request_key', 'bpf', 'perf_event_open', 'userfaultfd', 'fanotify_init', 'syslog'),
  ...refuseAll('io_uring_setup', 'io_uring_enter', 'io_uring_register', 'acct', 'quotactl', 'swapon', 'swapoff'),
  ...refuseAll('init_module', 'finit_module', 'delete_module', 'kexec_load', 'kexec_file_load', 'reboot'),
  // Memory that would belong to no process.
  ...refuseAll('shmget', 'msgget', 'semget', 'mq_open', 'memfd_secret'),
  // Families from 32 up include vsock, which reaches a hypervisor from any network namespace.
  refuse('socket', { argument: 0, anyBitOf: 0xffff_ffe0 }),
];

export function workerFilter({ denials, innerSandbox }: WorkerKind, architecture = process.arch as Architecture) {
  const nesting = innerSandbox ? [] : [...NO_NEW_NAMESPACES, refuse('chroot')];
  return seccompFilter([...EVERY_WORKER, ...nesting, ...denials], architecture);
}
