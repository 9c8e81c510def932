import type { Api } from './api.ts';
import type { CommandOutput, Item, SequencedEvent } from './contract.ts';
import { LiveList } from './live-list.ts';

/** The newest items of one chat, oldest first. */
export class Transcript extends LiveList<Item> {
  readonly chatId: string;

  constructor(api: Pick<Api, 'get'>, chatId: string) {
    super(api, `chats/${chatId}/items`);
    this.chatId = chatId;
  }

  protected compare(a: Item, b: Item): number {
    return a.position - b.position;
  }

  protected apply(event: SequencedEvent): void {
    if (event.type === 'item.updated' && event.item.chat_id === this.chatId) {
      const onUnloadedPage = this.hasMore && event.item.position < (this.items[0]?.position ?? 0);
      if (!onUnloadedPage) this.upsert(event.item);
    } else if (event.type === 'item.delta' && event.chat_id === this.chatId) {
      this.#append(event.item_id, event.offset, event.text);
    }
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

export const fetchOutput = (api: Api, itemId: string) => api.get<CommandOutput>(`items/${itemId}/output`);
