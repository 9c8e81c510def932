import { AsyncLocalStorage } from 'node:async_hooks';
import {
  type FetchLike,
  isJSONRPCRequest,
  type RequestId,
  StreamableHTTPClientTransport,
} from '@modelcontextprotocol/client';
import { Refusal } from '../contract/refusal.ts';

/** A server that asks for no delay must not keep the Bridge busy. */
const SOONEST_RECONNECT_MS = 250;

/** What is used of `net`'s endpoint. */
interface Way {
  fetch: FetchLike;
  close(): Promise<void>;
}

interface Login {
  headers: [string, string][];
}

type Send = StreamableHTTPClientTransport['send'];

const cutShort = () => new Refusal(502, 'mcp_answer_cut', "The server's answer broke off. The call may have run.");

/**
 * Streamable HTTP through one pinned endpoint. The library alone would wait out its time limit when a stream ends
 * without an answer, and would leave the stream of a cancelled call open.
 */
export class HttpTransport extends StreamableHTTPClientTransport {
  readonly #way: Way;
  readonly #streams = new Map<RequestId, AbortController>();
  /** The library's errors do not say whose stream failed. */
  readonly #request = new AsyncLocalStorage<RequestId>();

  constructor(url: string, way: Way, { headers }: Login) {
    super(new URL(url), {
      fetch: way.fetch,
      requestInit: { headers, redirect: 'error' },
      onInsufficientScope: 'throw',
      reconnectionScheduler(reconnect, delay) {
        const timer = setTimeout(reconnect, Math.max(delay, SOONEST_RECONNECT_MS)).unref();
        return () => clearTimeout(timer);
      },
    });
    this.#way = way;
    this.onerror = ({ cause }) => {
      // A lost connection may be resumed. Resuming past a limit would only meet it again.
      if (cause instanceof Refusal && cause.code !== 'server_unreachable') this.#fail(this.#request.getStore(), cause);
    };
    this.onmessage = (message) => {
      if (!('method' in message) && message.id !== undefined) this.#streams.delete(message.id);
    };
  }

  override async send(...[message, options]: Parameters<Send>): Promise<void> {
    if ('method' in message && message.method === 'notifications/cancelled') {
      const id = message.params?.requestId as RequestId;
      this.#streams.get(id)?.abort();
      this.#streams.delete(id);
    }
    if (!isJSONRPCRequest(message)) return super.send(message, options);
    const { id } = message;
    const stream = new AbortController();
    this.#streams.set(id, stream);
    const onRequestStreamEnd = () => this.#fail(id, cutShort());
    try {
      await this.#request.run(id, () =>
        super.send(message, { ...options, requestSignal: stream.signal, onRequestStreamEnd }),
      );
    } catch (error) {
      this.#streams.delete(id);
      throw error;
    }
  }

  override async close(): Promise<void> {
    await super.close();
    await this.#way.close();
  }

  #fail(id: RequestId | undefined, refusal: Refusal): void {
    if (id === undefined || !this.#streams.has(id)) return;
    this.#streams.get(id)?.abort();
    this.onmessage?.({ jsonrpc: '2.0', id, error: { code: 0, message: refusal.message, data: refusal } });
  }
}
