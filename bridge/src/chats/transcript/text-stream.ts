import { appendFileSync, closeSync, openSync } from 'node:fs';

/** Deltas closer together than this are sent as one, so that Home Assistant's queue cannot overflow. */
const MIN_GAP_MS = 15;

interface Outlet {
  publish(offset: number, text: string): void;
  fail(error: unknown): void;
}

/** An item's text while it arrives. Text reaches the spool file before any client, so a crash loses none that was seen. */
export class TextStream {
  readonly #spool: number;
  readonly #outlet: Outlet;
  #published: string;
  #waiting = '';
  #cooling: NodeJS.Timeout | undefined;

  constructor(spoolFile: string, start: string, outlet: Outlet) {
    this.#spool = openSync(spoolFile, 'a', 0o600);
    this.#published = start;
    this.#outlet = outlet;
  }

  get published(): string {
    return this.#published;
  }

  append(text: string): void {
    this.#waiting += text;
    if (!this.#cooling) this.#flush();
  }

  /** Publishes what is left and returns the whole text. */
  close(): string {
    clearTimeout(this.#cooling);
    this.#flush();
    clearTimeout(this.#cooling);
    closeSync(this.#spool);
    return this.#published + this.#waiting;
  }

  #flush(): void {
    this.#cooling = undefined;
    const text = this.#waiting;
    if (!text) return;
    try {
      appendFileSync(this.#spool, text);
    } catch (error) {
      this.#outlet.fail(error);
      return;
    }
    const offset = this.#published.length;
    this.#published += text;
    this.#waiting = '';
    this.#cooling = setTimeout(() => this.#flush(), MIN_GAP_MS);
    this.#outlet.publish(offset, text);
  }
}
