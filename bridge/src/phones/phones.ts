import type { Phone } from '../contract/phones.ts';
import type { Home } from '../link/home.ts';
import type { Args } from '../link/wire/requests.ts';
import { redact } from '../secrets/redact.ts';

const MAX_TITLE = 100;
export const MAX_MESSAGE = 500;
const TIMEOUT_MS = 20_000;

export type Notice = Omit<Args<'notify'>, 'phone'>;

/** Notices pass through Apple's or Google's push service, so they are short and hold no credential. */
function fit(text: string, max: number): string {
  const masked = redact(text);
  return (masked.length > max ? `${masked.slice(0, max - 1)}…` : masked).toWellFormed();
}

/** The Companion app's phones, reached through the integration. A failure is a `Refusal`. */
export class Phones {
  readonly #home: Home;

  constructor(home: Home) {
    this.#home = home;
  }

  list(): Promise<Phone[]> {
    return this.#home.phones({ action: 'list' }, TIMEOUT_MS);
  }

  async notify(phone: string, notice: Notice): Promise<void> {
    const texts = { title: fit(notice.title, MAX_TITLE), message: fit(notice.message, MAX_MESSAGE) };
    await this.#home.phones({ action: 'notify', phone, ...notice, ...texts }, TIMEOUT_MS);
  }

  async clear(phone: string, tag: string): Promise<void> {
    await this.#home.phones({ action: 'clear', phone, tag }, TIMEOUT_MS);
  }
}
