import { problemOf } from './api.ts';
import type { List, Problem, SequencedEvent } from './contract.ts';
import type { FeedListener } from './feed.ts';
import { Store } from './store.ts';

type Next = { cursor: string };

/** A paged list kept current by the feed. Pages and events travel apart, so their sequence numbers say which is newer. */
export abstract class LiveList<T extends { id: string }, Page extends List<T> = List<T>, Range = never>
  extends Store
  implements FeedListener
{
  items: readonly T[] = [];
  loaded = false;
  problem: Problem | undefined;
  readonly #fetchPage: (range?: Range | Next) => Promise<Page>;
  protected nextCursor: string | null = null;
  #seq = 0;
  /** The events that have arrived since the request in flight was sent. */
  #overtaking: SequencedEvent[] | undefined;

  constructor(fetchPage: (range?: Range | Next) => Promise<Page>) {
    super();
    this.#fetchPage = fetchPage;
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
    return this.loadFrom();
  }

  async loadMore(): Promise<void> {
    if (this.nextCursor === null || this.loading) return;
    await this.fetch({ cursor: this.nextCursor }, (page) => {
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

  /** Replaces the list with the page that `range` names. */
  protected loadFrom(range?: Range, taken?: (page: Page) => void): Promise<void> {
    return this.fetch(range, (page) => {
      this.#seq = page.seq;
      this.nextCursor = page.next_cursor;
      taken?.(page);
      this.#replace([...page.items]);
    });
  }

  protected async fetch(range: Range | Next | undefined, take: (page: Page) => void): Promise<void> {
    const overtaking: SequencedEvent[] = [];
    this.#overtaking = overtaking;
    let page: Page | undefined;
    let problem: Problem | undefined;
    try {
      page = await this.#fetchPage(range);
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
