export interface Draft {
  text: string;
  /** The idempotency key. It lasts as long as the text, so sending again after a lost answer starts no second turn. */
  key: string;
}

/** `crypto.randomUUID` is missing over plain HTTP. */
const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join('-');

/** Unsent messages by chat. Home Assistant destroys a hidden panel, so they are kept in the browser's storage. */
export class Drafts {
  readonly #storage: Storage;
  readonly #prefix: string;
  readonly #drafts = new Map<string, Draft>();

  constructor(storage: Storage, prefix: string) {
    this.#storage = storage;
    this.#prefix = prefix;
  }

  get(chat: string): Draft {
    const draft = this.#drafts.get(chat) ?? this.#read(chat);
    this.#drafts.set(chat, draft);
    return draft;
  }

  write(chat: string, text: string): void {
    this.#save(chat, { text, key: newKey() });
  }

  move(from: string, to: string): void {
    this.#save(to, this.get(from));
    this.write(from, '');
  }

  /** Drops what was sent, and keeps what was typed since. */
  sent(chat: string, sent: Draft): void {
    const { text } = this.get(chat);
    if (text.startsWith(sent.text)) this.write(chat, text.slice(sent.text.length));
  }

  #read(chat: string): Draft {
    const [, key = newKey(), text = ''] = /^(\S+) (.*)$/s.exec(this.#storage.getItem(this.#prefix + chat) ?? '') ?? [];
    return { key, text };
  }

  #save(chat: string, draft: Draft): void {
    this.#drafts.set(chat, draft);
    this.#storage.removeItem(this.#prefix + chat);
    try {
      if (draft.text) this.#storage.setItem(this.#prefix + chat, `${draft.key} ${draft.text}`);
    } catch {
      // The storage is full. The draft still lasts as long as the page.
    }
  }
}
