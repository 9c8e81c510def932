import type { Log } from '../contract/log.ts';
import { Refusal } from '../contract/refusal.ts';
import type { WorkerKindName, WorkersStatus } from '../contract/workers.ts';
import { type AppStart, recordedFailure } from '../sandbox/start-record.ts';
import { installationOf, whatRestarts } from '../settings/installation.ts';
import { requireRoom } from './budget.ts';
import type { Launch, RunningWorker, WorkerKind } from './kind.ts';
import { proveWorker } from './proof.ts';
import { Worker, type WorkerParts } from './worker.ts';

interface Parts extends WorkerParts {
  appStart: AppStart | undefined;
  log: Log;
  onChange(): void;
}

/** Admits, counts and ends the workers of every kind. */
export class Workers {
  readonly #parts: Parts;
  readonly #kinds: WorkerKind[];
  /** Outside the App, the Bridge runs the proofs itself. */
  readonly #ownProofs = new Map<WorkerKindName, Promise<string | null>>();
  readonly #running = new Set<Worker>();
  readonly #uncertain = new Set<Worker>();
  #closed = false;

  constructor(parts: Parts, kinds: WorkerKind[]) {
    this.#parts = parts;
    this.#kinds = kinds;
    for (const kind of parts.appStart ? [] : kinds) {
      const failure = proveWorker(parts, kind).then(
        () => null,
        (error: Error) => error.message,
      );
      this.#ownProofs.set(kind.name, failure);
    }
  }

  /** Why no worker of this kind can start, apart from a passing lack of room. */
  async unavailable(name: WorkerKindName): Promise<Refusal | undefined> {
    return (await this.#unproven(this.#kind(name))) ?? this.#blocked;
  }

  /** Throws a refusal without a valid proof, or without room in the budget. */
  async start(name: WorkerKindName, launch: Launch): Promise<RunningWorker> {
    const kind = this.#kind(name);
    const refusal = (await this.#unproven(kind)) ?? this.#blocked;
    if (refusal) throw refusal;
    if (this.#closed || launch.signal?.aborted) throw new Refusal(503, 'worker_stopped', `${kind.title} was stopped.`);
    const others = [...this.#running].map((worker) => worker.kind);
    requireRoom(kind, others, this.#parts.memory);
    const worker = new Worker(this.#parts, kind, launch);
    this.#running.add(worker);
    void worker.ended.then(({ reason }) => {
      this.#running.delete(worker);
      if (reason !== 'stopped') this.#parts.log.warn({ kind: name, reason }, 'A worker ended');
      if (worker.gone) return;
      this.#parts.log.error({ kind: name }, 'A worker may have left a process behind');
      this.#uncertain.add(worker);
      this.#parts.onChange();
    });
    return worker;
  }

  async status(): Promise<WorkersStatus> {
    const kinds = this.#kinds.map(async (kind) => ({
      name: kind.name,
      problem: (await this.#unproven(kind))?.problem ?? null,
      running: [...this.#running].filter((worker) => worker.kind === kind).length,
    }));
    const label_checked = this.#parts.site.inApp;
    return { kinds: await Promise.all(kinds), label_checked, blocked: this.#blocked?.problem ?? null };
  }

  /** Tries once more, for a bounded time, to remove what stopped workers left. It touches no other process. */
  async recover(): Promise<void> {
    await Promise.all([...this.#uncertain].map((worker) => worker.cleanUp()));
    for (const worker of this.#uncertain) if (worker.gone) this.#uncertain.delete(worker);
    this.#parts.onChange();
    if (this.#blocked) {
      const message = `An isolated program still has not stopped. Restart ${this.#whatRestarts}, or the machine if that does not help.`;
      throw new Refusal(503, 'workers_still_blocked', message);
    }
  }

  async close(): Promise<void> {
    this.#closed = true;
    await Promise.all([...this.#ownProofs.values(), ...[...this.#running].map((worker) => worker.stop())]);
  }

  get #blocked(): Refusal | undefined {
    if (this.#uncertain.size === 0) return undefined;
    const message = `An isolated program may not have stopped, so no other will start. Choose “Clean up” under Extensions, or restart ${this.#whatRestarts}.`;
    return new Refusal(503, 'workers_blocked', message);
  }

  get #whatRestarts(): string {
    return whatRestarts(installationOf(this.#parts.appStart));
  }

  #kind(name: WorkerKindName): WorkerKind {
    const kind = this.#kinds.find((each) => each.name === name);
    if (!kind)
      throw new Refusal(403, 'worker_disabled', 'This is switched off. “What Codex can use” says how to turn it on.');
    return kind;
  }

  async #unproven({ name, title }: WorkerKind): Promise<Refusal | undefined> {
    const { appStart } = this.#parts;
    const failure = appStart ? recordedFailure(appStart, name) : await this.#ownProofs.get(name);
    if (failure === null) return undefined;
    return new Refusal(503, 'worker_unproven', `${title} cannot be isolated here, so it will not run: ${failure}`);
  }
}
