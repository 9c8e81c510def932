import { type Api, problemOf } from './api.ts';
import type { List, Problem, SequencedEvent } from './contract.ts';
import type { FeedListener } from './feed.ts';
import { Store } from './store.ts';

/** A paged list kept current by the feed. Pages and events travel apart, so their sequence numbers say which is newer. */
export abstract class LiveList<T extends { id: string }> extends Store implements FeedListener {
  items: readonly T[] = [];
  loaded = false;
  problem: Problem | undefined;
  readonly #api: Pick<Api, 'get'>;
  readonly #path: string;
  #nextCursor: string | null = null;
  #seq = 0;
  /** The events that have arrived since the request in flight was sent. */
  #overtaking: SequencedEvent[] | undefined;

  constructor(api: Pick<Api, 'get'>, path: string) {
    super();
    this.#api = api;
    this.#path = path;
  }

  protected abstract apply(event: SequencedEvent): void;
  protected abstract compare(a: T, b: T): number;

  get hasMore(): boolean {
    return this.#nextCursor !== null;
  }

  get loading(): boolean {
    return this.#overtaking !== undefined;
  }

  find(id: string | undefined): T | undefined {
    return this.items.findLast((item) => item.id === id);
  }

  load(): Promise<void> {
    return this.#fetch(null);
  }

  async loadMore(): Promise<void> {
    if (this.hasMore && !this.loading) await this.#fetch(this.#nextCursor);
  }

  connected(resumed: boolean): void {
    if (!resumed || !this.loaded || this.problem) this.load();
  }

  receive(event: SequencedEvent): void {
    this.#overtaking?.push(event);
    if (this.loaded && event.seq > this.#seq) this.apply(event);
  }

  protected upsert(item: T): void {
    this.#replace([...this.items.filter(({ id }) => id !== item.id), item]);
  }

  #replace(items: T[]): void {
    this.items = items.sort((a, b) => this.compare(a, b));
    this.notify();
  }

  async #fetch(cursor: string | null): Promise<void> {
    const overtaking: SequencedEvent[] = [];
    this.#overtaking = overtaking;
    let page: List<T> | undefined;
    let problem: Problem | undefined;
    try {
      page = await this.#api.get(cursor ? `${this.#path}?cursor=${encodeURIComponent(cursor)}` : this.#path);
    } catch (error) {
      problem = problemOf(error);
    }
    if (this.#overtaking !== overtaking) return;
    this.#overtaking = undefined;
    this.problem = problem;
    if (!page) return this.notify();

    if (!cursor) this.#seq = page.seq;
    this.#nextCursor = page.next_cursor;
    this.loaded = true;
    this.#replace(cursor ? [...this.items, ...page.items.filter(({ id }) => !this.find(id))] : [...page.items]);
    for (const event of overtaking) if (event.seq > page.seq) this.apply(event);
  }
}
