import type { Api } from './api.ts';
import { call } from './client.ts';

/** Well within the time for which the Bridge believes a report. */
const REPEAT_MS = 20_000;

/** Tells the Bridge while a chat is on screen, so that no phone rings about it. */
export class Viewing {
  readonly #id = Math.random().toString(36).slice(2);
  readonly #api: Api;
  readonly #chatId: string;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #stopped = false;
  #sent: Promise<unknown> = Promise.resolve();

  constructor(api: Api, chatId: string) {
    this.#api = api;
    this.#chatId = chatId;
    document.addEventListener('visibilitychange', this.report);
    this.report();
  }

  readonly report = (): void => {
    clearTimeout(this.#timer);
    const chat_id = this.#stopped || document.hidden ? null : this.#chatId;
    if (chat_id) this.#timer = setTimeout(this.report, REPEAT_MS);
    // In order. A lost report costs no more than a needless or a late notification.
    this.#sent = this.#sent
      .then(() => call(this.#api, 'PUT viewers/:id', { id: this.#id, body: { chat_id } }))
      .catch(() => {});
  };

  stop(): void {
    if (this.#stopped) return;
    this.#stopped = true;
    document.removeEventListener('visibilitychange', this.report);
    this.report();
  }
}
