import { type Dispatcher, Pool } from 'undici';
import { Refusal } from '../contract/refusal.ts';
import { type Dialler, dialPinned } from './dial.ts';
import { refuse } from './refusals.ts';
import type { AddressRules, Destination } from './rules.ts';

const MIB = 1024 * 1024;
const LIMITS = {
  maxRequestBytes: 4 * MIB,
  /** For a whole response, streamed or not. */
  maxResponseBytes: 16 * MIB,
  /** From the start of a request to the end of its response. */
  timeoutMs: 600_000,
  /** Requests at once. One more is refused. */
  maxRunning: 16,
};
const NO_BODY = new Set([204, 205]);
const CERTIFICATE_ERROR = /CERT|UNABLE_TO_VERIFY/;

export type EndpointOptions = Partial<typeof LIMITS> & { dial?: Dialler };

/** The library's own errors can quote the request. */
function explain(error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  const code = String((error as NodeJS.ErrnoException | undefined)?.code);
  return refuse(CERTIFICATE_ERROR.test(code) ? 'certificate_invalid' : 'server_unreachable');
}

async function bodyOf({ body }: RequestInit): Promise<Buffer | null> {
  if (body === undefined || body === null) return null;
  return typeof body === 'string' ? Buffer.from(body) : Buffer.from(await new Response(body).arrayBuffer());
}

function headersOf({ headers }: Dispatcher.ResponseData): [string, string][] {
  return Object.entries(headers).flatMap(([name, values = []]) =>
    [values].flat().map((value): [string, string] => [name, value]),
  );
}

/**
 * The way to one saved URL and nowhere else. It dials only addresses that it has just checked, follows no redirect and
 * knows no proxy. It fails with a `Refusal`, or with the reason of the caller's own signal.
 */
export class Endpoint {
  readonly #rules: AddressRules;
  readonly #destination: Destination;
  readonly #url: URL;
  readonly #limits: typeof LIMITS;
  readonly #pool: Pool;
  readonly #running = new Set<AbortController>();

  constructor(rules: AddressRules, destination: Destination, { dial = dialPinned, ...limits }: EndpointOptions = {}) {
    this.#rules = rules;
    this.#destination = destination;
    this.#url = new URL(destination.url);
    this.#limits = { ...LIMITS, ...limits };
    this.#pool = new Pool(this.#url.origin, {
      headersTimeout: 0,
      bodyTimeout: 0,
      connect: (_options, connected) => {
        rules
          .recheck(destination)
          .then((addresses) => dial(this.#url, addresses))
          .then(
            (socket) => connected(null, socket),
            (error) => connected(explain(error), null),
          );
      },
    });
  }

  /** Read or cancel each response's body: until then, it counts as running. */
  readonly fetch = async (url: string | URL, init: RequestInit = {}): Promise<Response> => {
    if (URL.parse(String(url))?.href !== this.#url.href) throw refuse('other_destination');
    const body = await bodyOf(init);
    if (body && body.length > this.#limits.maxRequestBytes) throw refuse('request_too_large');
    const { signal, finish } = this.#begin(init.signal);
    const failure = (error: unknown) => {
      finish();
      return signal.aborted ? signal.reason : explain(error);
    };
    try {
      const answer = await untilAborted(this.#send(init, body, signal), signal);
      // Dropping a body that is unread counts as an error.
      answer.body.on('error', () => {}).once('close', finish);
      try {
        return this.#respond(answer, finish, failure);
      } catch (error) {
        answer.body.destroy();
        throw error;
      }
    } catch (error) {
      throw failure(error);
    }
  };

  /** Cancels what is running, and refuses what comes later. */
  async close(): Promise<void> {
    for (const request of this.#running) request.abort(refuse('connection_closed'));
    await this.#pool.destroy();
  }

  #begin(given: AbortSignal | null | undefined) {
    if (this.#pool.destroyed) throw refuse('connection_closed');
    if (this.#running.size >= this.#limits.maxRunning) throw refuse('server_busy');
    given?.throwIfAborted();
    const request = new AbortController();
    const follow = () => request.abort(given?.reason);
    given?.addEventListener('abort', follow);
    const overdue = setTimeout(() => request.abort(refuse('server_timeout')), this.#limits.timeoutMs).unref();
    this.#running.add(request);
    const finish = () => {
      clearTimeout(overdue);
      given?.removeEventListener('abort', follow);
      this.#running.delete(request);
    };
    return { signal: request.signal, finish };
  }

  async #send(init: RequestInit, body: Buffer | null, signal: AbortSignal) {
    // A connection that is already open does not excuse a local server from its check.
    if (this.#destination.kind === 'local') await this.#rules.recheck(this.#destination);
    signal.throwIfAborted();
    const headers = new Headers(init.headers);
    headers.delete('host');
    const path = this.#url.pathname + this.#url.search;
    return this.#pool.request({
      path,
      method: init.method ?? 'GET',
      headers: Object.fromEntries(headers),
      body,
      signal,
    });
  }

  #respond(answer: Dispatcher.ResponseData, finish: () => void, failure: (error: unknown) => unknown): Response {
    const { statusCode: status, body } = answer;
    if (status >= 300 && status < 400) throw refuse('redirect_refused');
    let room = this.#limits.maxResponseBytes;
    if (Number(answer.headers['content-length']) > room) throw refuse('response_too_large');
    const init = { status, headers: headersOf(answer) };
    if (NO_BODY.has(status)) {
      body.resume();
      return new Response(null, init);
    }
    const chunks = body[Symbol.asyncIterator]();
    const stream = new ReadableStream<Uint8Array>({
      async pull(controller) {
        try {
          const { done, value } = await chunks.next();
          if (done) return controller.close();
          room -= value.length;
          if (room < 0) throw refuse('response_too_large');
          controller.enqueue(value);
        } catch (error) {
          body.destroy();
          throw failure(error);
        }
      },
      cancel() {
        body.destroy();
        finish();
      },
    });
    return new Response(stream, init);
  }
}

/** Neither a look-up nor a handshake can be cancelled, but nobody has to wait for them. */
function untilAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    signal.addEventListener('abort', () => reject(signal.reason));
    work.then(resolve, reject);
  });
}
