import { type JSONRPCMessage, parseJSONRPCMessage, type Transport } from '@modelcontextprotocol/client';
import { Refusal } from '../../contract/refusal.ts';
import type { RunningWorker } from '../../workers/kind.ts';
import { STDIO } from '../../workers/kinds/stdio.ts';
import type { Workers } from '../../workers/workers.ts';
import { isTimeout } from '../failures.ts';
import { CALL_TIMEOUT_MS, type Connection } from '../session.ts';
import type { Packages } from './packages.ts';

/** Starting Python takes long on a small machine that is busy. */
const GREETING_MS = 120_000;
/** An idle worker holds its share of the budget. */
const IDLE_MS = 60_000;
/** A call that begins later might not end before the worker does. */
const LAST_CALL_MS = STDIO.limits.lifetimeMs - GREETING_MS - CALL_TIMEOUT_MS;

interface Launcher {
  packages: Pick<Packages, 'verified'>;
  workers: Pick<Workers, 'start'>;
}

/** JSON-RPC lines to and from one worker, which lives exactly as long as this does. */
class WorkerTransport implements Transport {
  onmessage?: NonNullable<Transport['onmessage']>;
  onclose?: () => void;
  worker: RunningWorker | undefined;
  readonly #launcher: Launcher;
  readonly #revision: string;
  readonly #closing = new AbortController();

  constructor(launcher: Launcher, revision: string) {
    this.#launcher = launcher;
    this.#revision = revision;
  }

  async start(): Promise<void> {
    const { packages, workers } = this.#launcher;
    this.worker = await workers.start('stdio', {
      ...(await packages.verified(this.#revision)),
      signal: this.#closing.signal,
      onMessage: (line) => line.trim() && this.onmessage?.(parseJSONRPCMessage(JSON.parse(line))),
    });
    // Not at once: whoever hears of it may start another, which needs this one's room.
    void this.worker.ended.then(() => this.onclose?.());
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.worker?.send(JSON.stringify(message));
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await this.worker?.ended;
  }
}

export function connectToPackage(launcher: Launcher, revision: string): Connection {
  const transport = new WorkerTransport(launcher, revision);
  const spentAt = performance.now() + LAST_CALL_MS;
  return {
    transport,
    secrets: () => [],
    greetingMs: GREETING_MS,
    idleMs: IDLE_MS,
    endsOnCancel: true,
    isSpent: () => !!transport.worker?.revoked.aborted || performance.now() > spentAt,
    explain(error) {
      if (error instanceof Refusal) return error;
      if (isTimeout(error)) return new Refusal(504, 'worker_time', 'The MCP package did not answer, and was stopped.');
      const ending: Refusal | undefined = transport.worker?.revoked.reason;
      // The library closes the transport itself when it dislikes a greeting.
      if (ending && ending.code !== 'worker_stopped') return ending;
      return new Refusal(502, 'mcp_invalid_answer', 'The package did not answer as an MCP server does.');
    },
  };
}
