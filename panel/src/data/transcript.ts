import type { Api } from './api.ts';
import { call, type Query } from './client.ts';
import type { Item, ItemList, SequencedEvent } from './contract.ts';
import { LiveList } from './live-list.ts';

/** Three pages. More would only slow the page down, and what is dropped is fetched again on the way back. */
const MAX_ITEMS = 300;

/** An unbroken stretch of one chat's items, oldest first. */
export class Transcript extends LiveList<Item, ItemList, Query<'GET chats/:id/items'>> {
  readonly chatId: string;
  /** The item that a link led to. */
  readonly target: string | undefined;
  /** The item being read, unless the reader is at the end. It is never dropped, and a reload returns to it. */
  reading: string | undefined;
  hasNewer = false;
  /** Counts the prompts sent since the chat was opened. */
  prompts = 0;

  constructor(api: Api, chatId: string, target?: string) {
    super((query) => call(api, 'GET chats/:id/items', { id: chatId, query }));
    this.chatId = chatId;
    this.target = target;
    this.reading = target;
  }

  override async load(): Promise<void> {
    const { reading } = this;
    await this.loadFrom(reading ? { around: reading } : undefined, (page) => {
      this.hasNewer = page.has_newer;
    });
    if (reading && this.problem?.code === 'not_found') await this.loadLatest();
  }

  loadLatest(): Promise<void> {
    this.reading = undefined;
    return this.load();
  }

  override async loadMore(): Promise<void> {
    await super.loadMore();
    this.#dropNewest();
  }

  async loadNewer(): Promise<void> {
    if (!this.hasNewer || this.loading) return;
    await this.fetch({ after: this.items.at(-1)?.position ?? 0 }, (page) => {
      this.hasNewer = page.has_newer;
      this.merge(page.items);
      this.#dropOldest();
    });
  }

  protected compare(a: Item, b: Item): number {
    return a.position - b.position;
  }

  protected apply(event: SequencedEvent): void {
    if (event.type === 'item.updated' && event.item.chat_id === this.chatId) {
      this.#update(event.item);
    } else if (event.type === 'item.delta' && event.chat_id === this.chatId) {
      this.#append(event.item_id, event.offset, event.text);
    }
  }

  #update(item: Item): void {
    const isNewest = item.position > (this.items.at(-1)?.position ?? 0);
    const isPrompt = isNewest && item.kind === 'user' && !this.find(item.id);
    if (isPrompt) this.prompts += 1;
    if (this.hasNewer && isNewest) {
      // A prompt that waited in the queue moves to the end.
      this.items = this.items.filter(({ id }) => id !== item.id);
      if (isPrompt) this.loadLatest();
      return;
    }
    if (this.hasMore && item.position < (this.items[0]?.position ?? 0)) return;
    this.upsert(item);
    // A page on its way has to join the end that it was asked for.
    if (this.loading) return;
    if (this.items.slice(0, -MAX_ITEMS).some(({ id }) => id === this.reading)) this.#dropNewest();
    else this.#dropOldest();
  }

  #dropOldest(): void {
    if (this.items.length <= MAX_ITEMS) return;
    this.items = this.items.slice(-MAX_ITEMS);
    this.nextCursor = String(this.items[0]?.position);
  }

  #dropNewest(): void {
    if (this.items.length <= MAX_ITEMS) return;
    this.items = this.items.slice(0, MAX_ITEMS);
    this.hasNewer = true;
  }

  #append(id: string, offset: number, text: string): void {
    const item = this.find(id);
    if (!item) return;
    // A batch of deltas can straddle the moment at which a page was read.
    const known = item.text.length - offset;
    if (known >= 0) this.upsert({ ...item, text: item.text + text.slice(known) });
    else if (!this.loading) this.load();
  }
}

export const fetchOutput = (api: Api, id: string) => call(api, 'GET items/:id/output', { id });
