import type { Connection } from 'home-assistant-js-websocket';
import type { FeedFrame, SequencedEvent } from './contract.ts';
import { Store } from './store.ts';

const RETRY_MS = 2000;

type Frame = FeedFrame | { type: 'offline' };

export interface FeedListener {
  /** The feed is live again. Unless `resumed`, events were missed and what is shown must be fetched anew. */
  connected(resumed: boolean): void;
  receive(event: SequencedEvent): void;
}

/** The Bridge's events, each once and in order, across dropped sockets and restarts. */
export class Feed extends Store {
  status: 'connecting' | 'online' | 'offline' = 'connecting';
  readonly #connection: Connection;
  readonly #listeners = new Set<FeedListener>();
  #cursor: number | undefined;
  #subscription: AbortController | undefined;

  constructor(connection: Connection) {
    super();
    this.#connection = connection;
  }

  start(): void {
    this.#connection.addEventListener('ready', this.#open);
    this.#connection.addEventListener('disconnected', this.#dropped);
    this.#open();
  }

  stop(): void {
    this.#connection.removeEventListener('ready', this.#open);
    this.#connection.removeEventListener('disconnected', this.#dropped);
    this.#dropped();
  }

  listen(listener: FeedListener): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  readonly #dropped = (): void => {
    this.#subscription?.abort();
    this.#setStatus('connecting');
  };

  readonly #open = async (): Promise<void> => {
    this.#subscription?.abort();
    this.#subscription = new AbortController();
    const { signal } = this.#subscription;
    try {
      const unsubscribe = await this.#connection.subscribeMessage<Frame>(
        (frame) => signal.aborted || this.#receive(frame),
        { type: 'codex_bridge/subscribe', after: this.#cursor },
        // The library would subscribe again with the cursor of the first attempt.
        { resubscribe: false },
      );
      // Home Assistant may have ended the subscription already.
      const end = () => unsubscribe().catch(() => {});
      if (signal.aborted) end();
      else signal.addEventListener('abort', end);
    } catch {
      // After a restart, Home Assistant accepts sockets before it has loaded the integration.
      if (signal.aborted) return;
      this.#setStatus('offline');
      setTimeout(() => signal.aborted || this.#open(), RETRY_MS);
    }
  };

  #receive(frame: Frame): void {
    if (frame.type === 'offline') {
      this.#setStatus('offline');
    } else if (frame.type === 'hello') {
      const cursor = frame.resumed ? this.#cursor : undefined;
      this.#cursor = cursor ?? frame.seq;
      this.#setStatus('online');
      for (const listener of this.#listeners) listener.connected(cursor !== undefined);
    } else if (frame.seq > (this.#cursor ?? 0)) {
      this.#cursor = frame.seq;
      for (const listener of this.#listeners) listener.receive(frame);
    }
  }

  #setStatus(status: Feed['status']): void {
    this.status = status;
    this.notify();
  }
}
