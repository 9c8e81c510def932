const LEASE_MS = 45_000;
const MAX_VIEWERS = 200;

/** Which chats are on somebody's screen. A tab that closes without a word counts until its lease ends. */
export class Viewers {
  readonly #leases = new Map<string, { chatId: string; expiry: NodeJS.Timeout }>();
  readonly #onLeave: () => void;

  constructor(onLeave: () => void) {
    this.#onLeave = onLeave;
  }

  set(viewer: string, chatId: string | null): void {
    const before = this.#leases.get(viewer);
    clearTimeout(before?.expiry);
    this.#leases.delete(viewer);
    if (chatId && this.#leases.size < MAX_VIEWERS) {
      this.#leases.set(viewer, { chatId, expiry: setTimeout(() => this.set(viewer, null), LEASE_MS).unref() });
    }
    if (before && before.chatId !== chatId) this.#onLeave();
  }

  has(chatId: string): boolean {
    return [...this.#leases.values()].some((lease) => lease.chatId === chatId);
  }
}
