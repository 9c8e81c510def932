import { type Api, problemOf } from './api.ts';
import type { List, Problem, SequencedEvent } from './contract.ts';
import type { FeedListener } from './feed.ts';
import { Store } from './store.ts';

/** A paged list kept current by the feed. Pages and events travel apart, so their sequence numbers say which is newer. */
export abstract class LiveList<T extends { id: string }, Page extends List<T> = List<T>>
  extends Store
  implements FeedListener
{
  items: readonly T[] = [];
  loaded = false;
  problem: Problem | undefined;
  readonly #api: Pick<Api, 'get'>;
  readonly #path: string;
  protected nextCursor: string | null = null;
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
    return this.nextCursor !== null;
  }

  get loading(): boolean {
    return this.#overtaking !== undefined;
  }

  find(id: string | undefined): T | undefined {
    return this.items.findLast((item) => item.id === id);
  }

  load(): Promise<void> {
    return this.loadFrom('');
  }

  async loadMore(): Promise<void> {
    if (this.nextCursor === null || this.loading) return;
    await this.fetch(`?cursor=${encodeURIComponent(this.nextCursor)}`, (page) => {
      this.nextCursor = page.next_cursor;
      this.merge(page.items);
    });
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

  protected drop(id: string): void {
    if (this.find(id)) this.#replace(this.items.filter((item) => item.id !== id));
  }

  #replace(items: T[]): void {
    this.items = items.sort((a, b) => this.compare(a, b));
    this.notify();
  }

  protected merge(items: T[]): void {
    this.#replace([...this.items, ...items.filter(({ id }) => !this.find(id))]);
  }

  /** Replaces the list with the page that `query` names. */
  protected loadFrom(query: string, taken?: (page: Page) => void): Promise<void> {
    return this.fetch(query, (page) => {
      this.#seq = page.seq;
      this.nextCursor = page.next_cursor;
      taken?.(page);
      this.#replace([...page.items]);
    });
  }

  protected async fetch(query: string, take: (page: Page) => void): Promise<void> {
    const overtaking: SequencedEvent[] = [];
    this.#overtaking = overtaking;
    let page: Page | undefined;
    let problem: Problem | undefined;
    try {
      page = await this.#api.get<Page>(this.#path + (this.#path.includes('?') ? query.replace('?', '&') : query));
    } catch (error) {
      problem = problemOf(error);
    }
    if (this.#overtaking !== overtaking) return;
    this.#overtaking = undefined;
    this.problem = problem;
    if (!page) return this.notify();

    this.loaded = true;
    take(page);
    for (const event of overtaking) if (event.seq > page.seq) this.apply(event);
  }
}
