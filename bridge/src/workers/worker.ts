import type { ChildProcess } from 'node:child_process';
import type { Duplex } from 'node:stream';
import { Refusal } from '../contract/refusal.ts';
import { isShort, type Memory, WATCH_MS } from '../sandbox/limits.ts';
import { killGroup, type Process, ProcessTree, removeProcesses, usageOf } from '../sandbox/processes.ts';
import type { EndReason, Launch, RunningWorker, WorkerEnd, WorkerKind } from './kind.ts';
import { type Site, spawnConfined } from './launcher.ts';
import { messageReader } from './messages.ts';

/** How long the last words of a worker that has exited may take to arrive. */
const DRAIN_MS = 1000;
const KEPT_LOG_BYTES = 4096;
const MAX_UNREAD_MESSAGES = 4;

const ENDINGS: Record<EndReason, string> = {
  stopped: 'was stopped.',
  exited: 'ended unexpectedly. Try again.',
  time: 'ran for too long and was stopped.',
  memory: 'used too much memory and was stopped.',
  machine_memory: 'was stopped because this machine is running out of memory.',
  tasks: 'started too many processes and was stopped.',
  output: 'printed too much and was stopped.',
  message_size: 'sent a message that was too large and was stopped.',
  bad_message: 'sent something unreadable and was stopped.',
};

export interface WorkerParts {
  site: Site;
  /** The machine's own, unless given. */
  memory?: Memory;
  /** Replaced in tests, since a process that survives SIGKILL cannot be made to order. */
  remove?: typeof removeProcesses;
}

/** One confined program, from its start to the moment that nothing of it is left. */
export class Worker implements RunningWorker {
  readonly kind: WorkerKind;
  readonly ended: Promise<WorkerEnd>;
  readonly #parts: WorkerParts;
  readonly #child: ChildProcess;
  readonly #tree: ProcessTree;
  readonly #revoke = new AbortController();
  readonly #outcome = Promise.withResolvers<WorkerEnd>();
  readonly #timers: NodeJS.Timeout[];
  #log = Buffer.alloc(0);
  #logBytes = 0;
  #left: Process[] | undefined;
  #gone = false;

  constructor(parts: WorkerParts, kind: WorkerKind, launch: Launch) {
    this.kind = kind;
    this.#parts = parts;
    this.ended = this.#outcome.promise;
    this.#child = spawnConfined(parts.site, kind, launch);
    this.#tree = new ProcessTree(this.#child.pid ?? -1);
    this.#timers = [
      setTimeout(() => this.#end('time'), kind.limits.lifetimeMs),
      setInterval(() => this.#end(this.#brokenLimit()), WATCH_MS),
    ];
    this.#child.on('error', (error) => {
      this.#keepLog(Buffer.from(error.message));
      this.#end('exited');
    });
    this.#child.on('exit', () => {
      if (!this.revoked.aborted) this.#timers.push(setTimeout(() => this.#end('exited'), DRAIN_MS));
    });
    this.#child.on('close', () => this.#end('exited'));
    launch.signal?.addEventListener('abort', () => this.stop(), { signal: this.revoked });

    const read = messageReader(kind, (message) => this.revoked.aborted || launch.onMessage(message));
    for (const descriptor of new Set([1, 2, kind.channel.output])) {
      const take = descriptor === kind.channel.output ? read : (chunk: Buffer) => this.#keepLog(chunk);
      this.#child.stdio?.[descriptor]?.on('data', (chunk) => this.#end(take(chunk)));
    }
  }

  get revoked(): AbortSignal {
    return this.#revoke.signal;
  }

  /** True only once it is certain that nothing of it is left. */
  get gone(): boolean {
    return this.#gone;
  }

  pipe(descriptor: number): Duplex {
    return this.#child.stdio[descriptor] as Duplex;
  }

  send(message: string): void {
    this.revoked.throwIfAborted();
    const { title, limits, channel } = this.kind;
    if (message.includes(channel.separator)) throw new Error('A message must not contain its separator.');
    if (Buffer.byteLength(message) > limits.messageBytes) {
      throw new Refusal(413, 'worker_request_too_large', `${title} cannot take a request this large.`);
    }
    const input = this.pipe(channel.input);
    if (input.writableLength > MAX_UNREAD_MESSAGES * limits.messageBytes) {
      throw new Refusal(503, 'worker_not_reading', `${title} is not taking requests. Try again later.`);
    }
    input.write(message + channel.separator);
  }

  stop(): Promise<WorkerEnd> {
    this.#end('stopped');
    return this.ended;
  }

  /** Kills what is left and waits for a bounded time. It can be tried again. */
  async cleanUp(): Promise<void> {
    const { pid } = this.#child;
    try {
      this.#left ??= pid ? killGroup(pid) : [];
      this.#left = await (this.#parts.remove ?? removeProcesses)(this.#left);
      this.#gone = this.#left.length === 0;
    } catch {
      // /proc could not be read, so nothing is certain.
    }
  }

  #keepLog(chunk: Buffer): EndReason | undefined {
    this.#log = Buffer.concat([this.#log, chunk]).subarray(-KEPT_LOG_BYTES);
    this.#logBytes += chunk.length;
    return this.#logBytes > this.kind.limits.logBytes ? 'output' : undefined;
  }

  #brokenLimit(): EndReason | undefined {
    const { limits } = this.kind;
    try {
      const { tasks, memoryBytes } = usageOf(this.#tree.read().all());
      if (memoryBytes > limits.memoryBytes) return 'memory';
      // The kernel refuses them first, unless the Bridge runs as root.
      if (tasks > limits.tasks) return 'tasks';
    } catch {
      // What cannot be watched does not run.
      return 'stopped';
    }
    return isShort(this.#parts.memory) ? 'machine_memory' : undefined;
  }

  #end(reason: EndReason | undefined): void {
    if (!reason || this.revoked.aborted) return;
    const refusal = new Refusal(502, `worker_${reason}`, `${this.kind.title} ${ENDINGS[reason]}`);
    for (const timer of this.#timers) clearTimeout(timer);
    void this.cleanUp().then(() => this.#outcome.resolve({ reason, refusal, log: this.#log.toString() }));
    for (const pipe of this.#child.stdio ?? []) pipe?.destroy();
    this.#revoke.abort(refusal);
  }
}
