import type { ChatGptAccount } from '../account/account.ts';
import type { Usage } from '../contract/account.ts';

const MINUTE_MS = 60_000;
/** The plan is also used elsewhere, of which nothing tells the Bridge. */
const LONGEST_WAIT_MS = 60 * MINUTE_MS;
const RETRY_MS = 5 * MINUTE_MS;

/** The last known usage. Each reading is a request to OpenAI, so wishes for one are merged. */
export class UsageWatch {
  windows: Usage['windows'] = [];
  readonly #account: ChatGptAccount;
  readonly #onRead: () => void;
  #next: { at: number; timer: NodeJS.Timeout } | undefined;
  #readings = 0;

  constructor(account: ChatGptAccount, onRead: () => void) {
    this.#account = account;
    this.#onRead = onRead;
  }

  readWithin(delayMs: number): void {
    const at = performance.now() + delayMs;
    if (this.#next && this.#next.at <= at) return;
    clearTimeout(this.#next?.timer);
    this.#next = { at, timer: setTimeout(() => this.#read(), delayMs).unref() };
  }

  stop(): void {
    clearTimeout(this.#next?.timer);
    this.#next = undefined;
    this.#readings++;
  }

  async #read(): Promise<void> {
    this.#next = undefined;
    const reading = ++this.#readings;
    const signedIn = this.#account.current.status === 'signed_in';
    const usage = signedIn ? await this.#account.usage().catch(() => undefined) : undefined;
    if (reading !== this.#readings) return;
    this.windows = usage?.windows ?? [];
    this.#onRead();
    if (!signedIn) return;
    const resets = this.windows.flatMap(({ resets_at }) => (resets_at ? Date.parse(resets_at) - Date.now() : []));
    this.readWithin(Math.max(MINUTE_MS, Math.min(usage ? LONGEST_WAIT_MS : RETRY_MS, ...resets)));
  }
}
