import type { InboxEntry } from '../contract/approvals.ts';

export interface InboxSource {
  entries(): InboxEntry[];
}

/** Everything that waits for a person, newest first. A source publishes `inbox.changed` when its entries change. */
export class Inbox {
  readonly #sources: () => InboxSource[];

  constructor(sources: () => InboxSource[]) {
    this.#sources = sources;
  }

  entries(): InboxEntry[] {
    return this.#sources()
      .flatMap((source) => source.entries())
      .sort((a, b) => b.created_at.localeCompare(a.created_at));
  }
}
