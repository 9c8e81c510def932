import type { List, Page } from '../contract/common.ts';
import type { BridgeEvent, Hello } from '../contract/events.ts';

const MAX_HELD_EVENTS = 2000;
const MAX_HELD_LENGTH = 2_000_000;

/** Receives each frame as JSON, which is made once however many subscribe. */
type Subscriber = (frame: string) => void;

/** The one ordered path from the Bridge to its clients. Recent events are held in memory so a client can resume. */
export class Feed {
  // Starting from the clock keeps numbers rising across restarts without writing to disk.
  #seq = Date.now() * 1000;
  readonly #held: string[] = [];
  #heldLength = 0;
  readonly #subscribers = new Set<Subscriber>();
  readonly #listeners: ((event: BridgeEvent) => void)[] = [];
  readonly #onceStored: (send: () => void) => void;

  /** `onceStored` holds an event back while what it tells of could still be rolled back. */
  constructor(onceStored = (send: () => void) => send()) {
    this.#onceStored = onceStored;
  }

  publish(event: BridgeEvent): void {
    this.#onceStored(() => this.#send(event));
  }

  #send(event: BridgeEvent): void {
    const frame = JSON.stringify({ seq: ++this.#seq, ...event });
    this.#held.push(frame);
    this.#heldLength += frame.length;
    while (this.#held.length > MAX_HELD_EVENTS || this.#heldLength > MAX_HELD_LENGTH) {
      this.#heldLength -= this.#held.shift()?.length ?? 0;
    }
    for (const subscriber of this.#subscribers) subscriber(frame);
    for (const listener of this.#listeners) listener(event);
  }

  /** Lets one part of the Bridge react to another's events, for the life of the process. */
  on<Type extends BridgeEvent['type']>(type: Type, listener: (event: BridgeEvent & { type: Type }) => void): void {
    this.#listeners.push((event) => {
      if (event.type === type) listener(event as BridgeEvent & { type: Type });
    });
  }

  /** Sends a hello, what was missed since `after`, then live events. `after` 0 asks for all that is held. */
  subscribe(after: number | undefined, subscriber: Subscriber): () => void {
    const oldest = this.#seq - this.#held.length;
    const resumed = after !== undefined && after >= oldest && after <= this.#seq;
    const fresh = after === 0 ? oldest : this.#seq;
    const hello: Hello = { type: 'hello', seq: resumed ? after : fresh, resumed };
    subscriber(JSON.stringify(hello));
    for (const frame of this.#held.slice(hello.seq - oldest)) subscriber(frame);
    this.#subscribers.add(subscriber);
    return () => this.#subscribers.delete(subscriber);
  }

  /** A list that is short enough to need no pages. */
  whole<T>(items: T[]): List<T> {
    return this.stamp({ items, next_cursor: null });
  }

  /** Marks a page with the feed's position. Read the page in the same tick. */
  stamp<P extends Page<unknown>>(page: P): P & { seq: number } {
    return { ...page, seq: this.#seq };
  }
}
