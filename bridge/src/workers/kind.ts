// What a feature tells the boundary. docs/code/workers.md explains the boundary itself.
import type { Duplex } from 'node:stream';
import type { Refusal } from '../contract/refusal.ts';
import type { WorkerKindName } from '../contract/workers.ts';
import type { Denial } from '../sandbox/bpf.ts';

export { MIB } from '../sandbox/limits.ts';

export interface Limits {
  lifetimeMs: number;
  /** Processes and threads together. */
  tasks: number;
  /** Of all its processes together. This and the scratch are what it takes from the shared budget. */
  memoryBytes: number;
  /** What the kernel lets one process allocate. It bounds a burst between two looks at `memoryBytes`. */
  allocationBytes?: number;
  /** The size of /tmp, which is in memory and ends with the worker. */
  scratchBytes: number;
  /** For each process. */
  descriptors: number;
  /** One message, in either direction. */
  messageBytes: number;
  /** All messages from the worker in its life, by number and by size. */
  messages: number;
  outputBytes: number;
  /** All that it prints beside its messages. */
  logBytes: number;
}

export interface WorkerKind {
  /** Also names its AppArmor child, its launcher `bwrap-NAME` and its proof. */
  name: WorkerKindName;
  /** Begins a sentence, such as "The browser". */
  title: string;
  limits: Limits;
  /** The worker's descriptors that carry messages, and the character that ends each. */
  channel: { input: number; output: number; separator: string };
  /** How many private pipes it gets beyond the standard three, from descriptor 3 on. */
  extraPipes: number;
  /** Beside `PATH`, `HOME`, `TMPDIR` and `LANG`. Nothing is inherited. */
  environment: Record<string, string>;
  /** What its seccomp filter refuses, beside what every worker's does. */
  denials: Denial[];
  /** Lets it make namespaces for a sandbox of its own. It still cannot mount. */
  innerSandbox: boolean;
  /** Bubblewrap's arguments for what it needs beside /usr, /tmp and three devices. The proof runs with them too. */
  mounts?(inApp: boolean): string[];
  /** Its own part of the proof, run after the common part. Fails by throwing the cause. */
  prove?(start: (launch: Launch) => RunningWorker): Promise<void>;
}

export interface Launch {
  /** The program's absolute path inside the worker, and its arguments. */
  command: string[];
  /** Read-only program files: the path inside the worker, and the path outside. Never the Bridge's own state. */
  programFiles?: Record<string, string>;
  /** Gets each whole message. If it throws, the worker ends as `bad_message`. */
  onMessage(message: string): void;
  /** Stops the worker. */
  signal?: AbortSignal;
}

export type EndReason =
  'stopped' | 'exited' | 'time' | 'memory' | 'machine_memory' | 'tasks' | 'output' | 'message_size' | 'bad_message';

export interface WorkerEnd {
  reason: EndReason;
  /** Says why in a householder's words, with the code `worker_REASON`. */
  refusal: Refusal;
  /** The end of what it printed beside its messages. It is untrusted text. */
  log: string;
}

export interface RunningWorker {
  /** Throws a refusal if the message is too large, or the worker has ended or does not read. */
  send(message: string): void;
  /** A private pipe that is not part of the channel. It is destroyed when the worker ends. */
  pipe(descriptor: number): Duplex;
  /** Aborts the moment that the worker is told to end, with the refusal as its reason. Tie connections to it. */
  readonly revoked: AbortSignal;
  /** Settles once its processes and scratch are gone, or new work is blocked. Never rejects. */
  readonly ended: Promise<WorkerEnd>;
  stop(): Promise<WorkerEnd>;
}
