import type { Api } from './api.ts';
import { call } from './client.ts';
import type { HomeChangeSummary, SequencedEvent } from './contract.ts';
import { LiveList } from './live-list.ts';

/** Changes to the home, newest first: all of them, or one chat's. */
export class HomeChangeList extends LiveList<HomeChangeSummary> {
  readonly #api: Api;
  readonly #chatId: string | undefined;
  /** The latest request for each change, so that a slow answer never replaces a newer one. */
  readonly #asked = new Map<string, number>();

  constructor(api: Api, chatId?: string) {
    super((range) => call(api, 'GET home/changes', { query: chatId ? { chat_id: chatId, ...range } : range }));
    this.#api = api;
    this.#chatId = chatId;
  }

  protected compare(a: HomeChangeSummary, b: HomeChangeSummary): number {
    return Date.parse(b.created_at) - Date.parse(a.created_at);
  }

  protected apply(event: SequencedEvent): void {
    if (event.type !== 'home_change.changed' || (this.#chatId && event.chat_id !== this.#chatId)) return;
    const { id, seq } = event;
    this.#asked.set(id, seq);
    call(this.#api, 'GET home/changes/:id', { id }).then(
      (change) => this.#asked.get(id) === seq && this.upsert(change),
      () => this.load(),
    );
  }
}
